import fc from 'fast-check';
import { logExcerpt } from '../../lib/core/log-excerpt';

const times = (count, line) => Array.from({ length: count }, (_, index) => `${line} ${index}`);
const NOISE = times(200, 'INFO applied change');
const precheck = {
  checksPerformed: [
    { status: 'OK', detectedProblems: times(80, 'old').map((dbObject) => ({ level: 'Warning', dbObject })) },
    { status: 'OK', detectedProblems: [{ level: 'Error', dbObject: 'shop.orders', description: 'Old temporal type' }] },
  ],
  errorCount: 1,
};
const passed = times(30, 'Check').flatMap((title, index) => [`${index + 1}) ${title}`, '\tNo issues found.', '']);
const warned = ['32) Character sets', '\tWarning: These use utf8mb3', ...times(50, '\tshop.notes - utf8mb3')];
const mysqlPrecheck = (...found) => [...passed, '31) Old types', ...found, ...warned, ...passed, 'Errors: 1'];

test.each([
  [
    'a Java trace',
    ['ERROR: column exists', ...times(60, '    at org.example.ErrorHandler.fail(Error.java)')],
    ['column exists'],
  ],
  [
    'a chain of causes',
    [...times(30, 'ERROR retrying'), 'Caused by: x.PSQLException: no such role', ...times(60, '  at x')],
    ['retrying 0', 'no such role'],
  ],
  [
    'a Python traceback',
    [...NOISE, 'psycopg.errors.UndefinedTable: no orders', ...times(40, 'cleaning up')],
    ['no orders'],
  ],
  ['a coloured log', ['\u001b[31mERROR\u001b[0m deadlock', ...NOISE], ['ERROR deadlock']],
  [
    'lines of JSON',
    [JSON.stringify({ context: 'x'.repeat(900), level: 'error', msg: 'disk full' }), ...NOISE],
    ['disk full'],
  ],
  [
    'a log with only a word for it',
    ['0 errors so far', ...NOISE, 'connection refused', ...NOISE],
    ['connection refused'],
  ],
  [
    'a MySQL precheck',
    [
      ...NOISE,
      '\tError: These tables use old types',
      '\tMore information: ...',
      '',
      '\tshop.orders - datetime',
      ...times(90, 'No issues found.'),
      'Errors: 1',
      'Warnings: 0',
    ],
    ['old types', 'shop.orders', 'Errors: 1'],
  ],
  [
    'a MySQL precheck with long descriptions',
    mysqlPrecheck('\tError: These tables use old types', ...times(6, '\tand so on'), '', '\tshop.orders - datetime'),
    ['31) Old types', 'use old types', 'shop.orders', 'Errors: 1'],
  ],
  [
    'a MySQL precheck that grades nothing',
    mysqlPrecheck('\tThese tables use old types', '', '\tshop.orders - datetime'),
    ['31) Old types', 'shop.orders'],
  ],
  ['a log that only looks like one', ['FATAL no role', ...NOISE, '1) Step', 'skipped', 'Errors: 1'], ['no role']],
  ['a null that is an error', [...NOISE, 'ERROR:  null value in column "total"', ...NOISE], ['column "total"']],
  [
    'a line that also counts no failures',
    [...times(30, '{"error":null} step'), '{"level":"error","msg":"no lock","failures":0}', ...times(30, 'error=null')],
    ['no lock'],
  ],
  ['a Ruby trace', ['PG::DuplicateTable: orders', ...times(60, "/gems/migration.rb:12:in 'exec'")], ['orders']],
  ['a PHP trace', [...NOISE, 'SQLSTATE[42S01]: orders exists', ...times(60, '#1 /app/Error.php')], ['orders']],
  ['a .NET exception', ['Npgsql.PostgresException (0x80004005): orders exists', ...NOISE], ['orders']],
  [
    'a log that begins with a harmless error',
    ['ERROR StatusLogger has no configuration', ...NOISE, 'Migration failed for orders', ...NOISE],
    ['failed for orders'],
  ],
  ['an Aurora MySQL precheck on one line', [JSON.stringify(precheck)], ['shop.orders: Old temporal type']],
  [
    'an Aurora MySQL precheck on many',
    JSON.stringify(precheck, null, 2).split('\n'),
    ['shop.orders: Old temporal type'],
  ],
  [
    'a pg_upgrade log',
    [...NOISE, 'Checking for reg* data types   fatal', 'Your installation contains regproc', ...NOISE],
    ['contains regproc'],
  ],
  [
    'a ready-made task, after its warnings',
    [...times(25, 'Warning: it may fail'), ...times(8, 'Blocks: view'), 'The precheck found 8 problem(s)'],
    times(8, 'Blocks: view'),
  ],
])('the error is quoted from %s', (_name, log, wanted) => {
  for (const words of wanted) expect(logExcerpt(log)).toContain(words);
});

test('with no error in sight, the last twenty lines are quoted', () => {
  expect(logExcerpt(NOISE).split('\n')).toEqual(NOISE.slice(-20).map((line) => `  | ${line}`));
  expect(logExcerpt([])).toBe('');
});

test('only a line feed begins a line', () => {
  expect(logExcerpt(['a\rb\u0085c\u2028d\u2029e\nf'])).toBe('  | abcde\n  | f');
});

test('a gap is marked, and the end is kept', () => {
  expect(logExcerpt(['ERROR first', ...NOISE])).toMatch(/^ {2}\| ERROR first\n.*\| \.\.\.\n.*change 199$/s);
});

test('any log gives a short excerpt, of which every line is quoted', () => {
  const line = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 400 }),
    fc.constantFrom('ERROR x', 'a\n::error::b', 'y'.repeat(999)),
  );
  const holds = (log) => {
    const lines = logExcerpt(['start', ...log]).split('\n');
    return lines.length < 40 && lines.every((shown) => shown.startsWith('  | ') && shown.length <= 304);
  };

  expect(
    fc.check(fc.property(fc.array(line, { maxLength: 120, size: 'max' }), holds), { seed: 1, numRuns: 60 })
      .counterexample,
  ).toBeNull();
});
