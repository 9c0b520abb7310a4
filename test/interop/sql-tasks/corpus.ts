import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The schemas of a corpus file that can be made on the major `from`. Each begins with `--- title | key: value | ...`:
 * - `breaks`: the first major that it cannot be upgraded to, or `any`;
 * - `since`, `until`: the majors on which it can be made;
 * - `names`: what the precheck must say about it;
 * - `refusal`: the words of MySQL's error, where those do not name the database, or `none` if it gives no reason.
 */
export function corpus(file, from, to) {
  const [, ...schemas] = readFileSync(join(__dirname, 'corpus', `${file}.sql`), 'utf8').split(/^--- /m);
  return schemas.flatMap((text) => {
    const [heading, ...sql] = text.split('\n');
    const [title, ...pairs] = heading.split(' | ');
    const {
      breaks = 99,
      since = 0,
      until = 99,
      names,
      refusal,
    } = Object.fromEntries(pairs.map((pair) => pair.split(/: (.*)/)));
    if (from < Number(since) || from > Number(until) || from >= Number(breaks)) return [];
    return {
      title,
      names,
      refusal,
      sql: sql.join('\n'),
      since: Number(since),
      isBad: breaks === 'any' || Number(breaks) <= to,
    };
  });
}
