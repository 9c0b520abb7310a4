// The precheck's list of what each major removed, held against the catalogs of real servers.
import { moduleFile } from '../../../lib/files/sql-scripts';
import { startServer, stopServers } from './postgres';

afterEach(stopServers);

const CATALOG = `
  SELECT 'function ' || oid::regprocedure FROM pg_proc
  UNION SELECT 'operator ' || oid::regoperator FROM pg_operator
  UNION SELECT 'relation ' || oid::regclass FROM pg_class WHERE relnamespace::regnamespace::text <> 'pg_toast'
  UNION SELECT 'column ' || attrelid::regclass || '.' || attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE attnum > 0 AND relkind IN ('r', 'v')
  UNION SELECT 'type ' || oid::regtype FROM pg_type WHERE typtype <> 'c' AND typelem = 0
  UNION SELECT 'field ' || proname || '.' || name FROM pg_proc, unnest(proargnames, proargmodes) AS a(name, mode) WHERE mode = 'o'
  UNION SELECT 'setting ' || name FROM pg_settings WHERE context IN ('user', 'superuser')`;

/** Quotes come and go with keywords. */
const linesOf = (text) => text.replaceAll('"', '').split('\n');

test.each([
  [13, 17],
  [14, 18],
])('from %i to %i, the list has all that is gone and nothing that stays', async (from, to) => {
  const [source, target] = [await startServer(from), await startServer(to)];
  const stays = new Set(linesOf(await target.sql(CATALOG)));
  const gone = linesOf(await source.sql(CATALOG)).filter((name) => !stays.has(name));

  const listed = await source.sql(`\\set target ${to}\n\\set strategy in-place\n\\set stage before-upgrade
    ${['session', 'precheck-start', 'catalog-changes'].map((name) => moduleFile(`sql-task/postgres/${name}.sql`)).join('')}
    SELECT replace(kind, 'signature', 'function') || ' ' || name FROM (:changed) AS c
    WHERE kind IN ('function', 'signature', 'operator', 'relation', 'column', 'type', 'field')
    UNION SELECT 'setting ' || name FROM (SELECT name, name || '=' || boot_val AS setting FROM pg_settings) AS s, LATERAL (:why_setting_is_refused) AS why`);

  // || on arrays only moved to anycompatible, and nothing names an operator's exact arguments.
  // The fields of a function that is gone need no entry of their own.
  const expected = gone.filter((name) => !/^operator \|\|\(|^field (pg_stop_backup|pg_timezone_abbrevs)\./.test(name));
  expect(expected.length).toBeGreaterThan(40);
  expect(linesOf(listed).sort()).toEqual(expected.sort());
});
