import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ERROR_NAMES } from '../../lib/core/errors';
import { LIMITS } from '../../lib/core/limits';
import { parseRequest } from '../../lib/core/request/parse';
import { requestJsonSchema } from '../../lib/core/request/schema';
import { mergeEstates } from '../../lib/rehearsal/model';
import { READINGS } from '../../lib/rehearsal/model/estate/readings';
import { GENERATED_PAGES, withTables } from '../../scripts/reference-tables';
import { CLI, cli } from '../cli/harness';
import { workflowStates } from '../support/definition';
import { estateOf, PAIR, WITH_TASKS } from '../support/estates';
import { projectRoot } from '../support/programs';
import { templateOf } from '../support/synth';
import { rollout } from '../support/workflow';
import { blocks, commands, PAGES, read } from './manual';

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every fenced block is of a kind that some test checks', () => {
  const kinds = PAGES.flatMap((page) => [...read(page).matchAll(/^ *```(.+)$/gm)].map(([, info]) => info));

  expect(new Set(kinds)).toEqual(new Set(['json', 'json request', 'sh', 'ts', 'hcl', 'mermaid', 'text']));
});

test.each(blocks('json request'))('a request in %s is valid', (_page, text) => {
  const { database, rings, tasks } = parseRequest(JSON.parse(text), { prod: { database: 'shop' } });

  expect(database ?? rings ?? tasks).toBeDefined();
});

test.each(blocks('json'))('an estate or config in %s is valid', (page, text) => {
  const content = JSON.parse(text);
  const loaded = page.endsWith('estate.md')
    ? mergeEstates([{ name: page, content }]).simulate
    : templateOf(content).Resources;

  expect(Object.keys(loaded).length).toBeGreaterThan(0);
});

const helps = {};
test.each(commands('rds-rollout'))(
  '%s: rds-rollout %j has that command and those options',
  async (_page, [command, ...args]) => {
    helps[command] ??= cli([command, '--help']);
    const { stdout } = await helps[command];

    expect(stdout).toContain(`Usage: rds-rollout ${command}`);
    for (const flag of args.filter((word) => word.startsWith('--')))
      expect(stdout).toMatch(new RegExp(`^ .*${flag}[ ,]`, 'm'));
  },
);

test('every npm command names a script, and every path that the manual gives exists', () => {
  const { scripts } = JSON.parse(read('package.json'));
  const all = PAGES.map(read).join('\n');
  const named = [...all.matchAll(/npm (?:run ([\w:]+)|(start|test)\b)/g)].map(
    ([, script, builtIn]) => script ?? builtIn,
  );
  const paths = [...all.matchAll(/`((?:lib|lambdas|test|scripts|bench|examples|\.ci)\/[\w./-]+)`/g)].map(
    ([, path]) => path,
  );

  expect(named.filter((script) => !scripts[script])).toEqual([]);
  expect([CLI, ...paths.map((path) => join(projectRoot, path))].filter((path) => !existsSync(path))).toEqual([]);
});

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(projectRoot, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });

  expect(broken.map(([link]) => link)).toEqual([]);
});

test.each(GENERATED_PAGES)('the tables in %s are what `npm run docs` writes', (page) => {
  expect(read(page)).toContain('<!-- generated: ');
  expect(read(page)).toBe(withTables(read(page)));
});

test('the runbook has an entry for every error name and alarm', () => {
  const entries = anchorsOf('docs/runbook.md');

  expect(
    [...ERROR_NAMES, 'ExecutionsFailed', 'ScheduleUndelivered', 'TrialCopyRemains'].filter(
      (name) => !entries.includes(name.toLowerCase()),
    ),
  ).toEqual([]);
});

test('the reference has every field of a request and of a result, and the limits', async () => {
  const reference = read('docs/requests.md');
  const fieldsOf = ({ properties = {}, items, anyOf = [] }) => [
    ...Object.keys(properties),
    ...[...Object.values(properties), items ?? [], anyOf].flat().flatMap(fieldsOf),
  ];
  const { schedule: _writtenBySchedules, origin: _writtenByTheCli, ...properties } = requestJsonSchema().properties;
  const { result } = await rollout(estateOf(PAIR), { database: 'app', targetVersion: '16.15', ...WITH_TASKS });
  const fields = [...fieldsOf({ properties }), ...[result, result.databases[0], result.tasks[0]].flatMap(Object.keys)];

  expect(fields.filter((field) => !reference.includes(`\`${field}\``) && !reference.includes(`.${field}\``))).toEqual(
    [],
  );
  for (const limit of [LIMITS.databases, LIMITS.upgrades, LIMITS.tasks, `${LIMITS.requestBytes / 1024} KiB`])
    expect(reference).toContain(`| ${limit} |`);
});

describe('the README', () => {
  test("shows the demo's real output", async () => {
    expect(blocks('text')).toEqual([['README.md', (await cli(['demo'])).stdout]]);
  });

  test('draws a dozen of the real states, and only arrows that the state machine has', () => {
    const States = workflowStates();
    const [, picture] = blocks('mermaid').find(([page]) => page === 'README.md');
    const boxes = new Map([...picture.matchAll(/(\w+)[[{]"(.+?)"/g)].map(([, id, title]) => [id, title]));
    const arrows = [...picture.replace(/[[{]".+?"[\]}]|\|.+?\|/g, '').matchAll(/(\w+) --> ?(?=(\w+))/g)];
    const laterThan = (start) => {
      const found = new Set([start]);
      for (const name of found) {
        const { Next, Default, Choices = [] } = States[name];
        if (name === start || !['More to do?', 'Run outage tasks'].includes(name))
          for (const next of [Next, Default, ...Choices.map((choice) => choice.Next)]) if (next) found.add(next);
      }
      return found;
    };

    expect([boxes.size, arrows.length >= 12]).toEqual([12, true]);
    expect(
      arrows.filter(([, from, to]) => !laterThan(boxes.get(from)).has(boxes.get(to))).map(([arrow]) => arrow),
    ).toEqual([]);
  });

  test('lists every page', () => {
    expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
  });
});

test("the verification page has one row for each of the model's readings, and for no other", () => {
  const [, table] = /^## Readings$(.*?)^## /ms.exec(read('docs/verification.md'));
  const names = [...table.matchAll(/^\| (`[^|]+) \|/gm)].flatMap(([, cell]) => cell.match(/[\w-]+/g));

  expect(names.sort()).toEqual([...READINGS].sort());
});
