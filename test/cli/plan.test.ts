import { planAsMarkdown } from '../../lib/cli/output/plan';
import { scratch } from '../files/scratch';
import { estateOf, PAIR, rdsArn, WITH_TASKS } from '../support/estates';
import { templateOf } from '../support/synth';
import { cli, served } from './harness';

const MINOR = ['--database', 'app', '--to', '16.15'];
const namesIn = ({ plan }) => plan.map(({ name }) => name);

test('with nothing deployed it plans by reading alone, and says what is unchecked', async () => {
  const { stage, json } = await served(estateOf(PAIR));
  const request = { database: rdsArn('db', 'app'), targetVersion: '16.15', ...WITH_TASKS };
  const plan = await json(['plan', '--region', 'eu-west-1'], { request });
  expect(plan).toMatchObject({ code: 0, outcome: 'planned', region: 'us-east-2' });
  expect(namesIn(plan)).toEqual(['read', 'app', 'bootstrap', 'migrate']);
  expect(plan.notes).toEqual([expect.stringMatching(/Nothing is deployed in eu-west-1.*allow-lists/)]);
  expect(stage.model.calls.filter(({ action }) => !/:(Describe|GetCallerIdentity)/.test(action))).toEqual([]);
});

test("it takes a deployment's presets, and keeps to its allow-lists", async () => {
  const template = templateOf({ databases: ['app'], presets: { prod: { database: 'app' } } });
  const { json } = await served(estateOf(PAIR), { template });
  const plan = await json(['plan', '--preset', 'prod', '--to', '16.15']);
  expect(plan).toMatchObject({ code: 1, outcome: 'refused', error: 'PreflightFailed', notes: [] });
  expect(plan.cause).toMatch(/read.*databases/);
  expect((await json(['plan', '--preset', 'prd'])).cause).toContain('Did you mean "prod"?');
});

test('it announces only the pauses that a real run would meet', async () => {
  const { run } = await served(estateOf(PAIR));
  const gated = {
    database: 'app',
    approval: { before: 'primary' },
    window: { weekly: 'sun:02:00-sun:05:00', timeZone: 'UTC' },
  };
  const lastLines = async (fields) =>
    (await run(['plan'], { request: { ...gated, ...fields } })).stdout
      .split('A real run would')[1]
      .split('\n')
      .slice(1, -1);
  expect(await lastLines({ targetVersion: '16.15' })).toEqual([
    "It waits for approval before the primary's upgrade.",
    'Upgrades start only in sun:02:00-sun:05:00 (UTC).',
    expect.stringMatching(/^The replicas go first, from \S+Z\.$/),
    expect.stringMatching(/^The writer can go down between \S+Z and \S+T04:55:00.000Z\.$/),
  ]);
  expect(await lastLines({ targetVersion: '16.13', ...WITH_TASKS })).toEqual([
    'It asks for no approval, since the primary does not go down.',
  ]);
  expect(await lastLines({ targetVersion: '16.13' })).toEqual([]);
});

test('flags replace the fields of a file', async () => {
  const { json } = await served(estateOf(PAIR));
  const request = { database: 'app', targetVersion: '16.15' };
  expect((await json(['plan', '--to', '17'], { request })).cause).toContain('allowMajor');
  expect(await json(['plan', '--to', '17', '--allow-major'], { request })).toMatchObject({
    code: 0,
    targetVersion: '17.11',
  });
});

test('a database that may be missing is skipped, and any other is refused', async () => {
  const { json } = await served(estateOf(PAIR));
  const request = { database: 'new', targetVersion: '16.15' };
  expect(await json(['plan'], { request })).toMatchObject({ code: 1, error: 'DatabaseNotFound' });
  expect(await json(['plan'], { request: { ...request, ifMissing: 'skip' } })).toMatchObject({
    code: 0,
    outcome: 'skipped',
  });
});

test('someone who may read only RDS still gets a plan', async () => {
  const { json, deny } = await served(estateOf(PAIR));
  for (const denied of [/^(cloudformation|states|dynamodb):/, /^(dynamodb:|states:(Start|List))/]) {
    deny(denied);
    const plan = await json(['plan', ...MINOR]);
    expect(namesIn(plan)).toEqual(['read', 'app']);
    expect(plan.notes).toEqual([expect.stringMatching(/You may not call.*ledger are not checked/)]);
  }
});

test('markdown has the steps in a table', async () => {
  const { run } = await served(estateOf(PAIR));
  const { stdout } = await run(['plan', ...MINOR, '--format', 'markdown']);
  expect(stdout).toContain('| 1 | Upgrade read from 16.13 to 16.15. | reads from this replica |');
});

test('markdown keeps outside text from becoming markup or a mention', () => {
  const blank = { account: '1', region: 'r', databases: [], snapshots: [], tasks: [], notes: [], summary: 'No.' };
  const warnings = ['<img src=x> [a](b) | @team'];
  const text = planAsMarkdown({ ...blank, outcome: 'refused', warnings, error: 'E', cause: '```\n# big' }).join('\n');
  expect(text).toContain('\\<img src=x\\> \\[a\\](b) \\| @\u200bteam');
  expect(text).toContain('````text\n```\n# big\n````');
});

describe('when AWS cannot be used, one line says why', () => {
  const expectLine = ({ code, stdout, stderr }, pattern) => {
    expect({ code, stdout }).toEqual({ code: 3, stdout: '' });
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(pattern)]);
  };

  test.each([
    ['no region', {}, /No AWS region is set/],
    ['no credentials', { AWS_REGION: 'us-east-2', AWS_ACCESS_KEY_ID: undefined }, /No AWS credentials were found/],
    ['no such profile', { AWS_PROFILE: 'prod' }, /no AWS profile named prod/],
  ])('%s', async (_, env, pattern) => {
    expectLine(await cli(['status'], { env }), pattern);
  });

  test('expired credentials, no stack, no rights and no answer', async () => {
    const { stage, run, deny } = await served(estateOf(PAIR));
    expectLine(await run(['status', '--stack', 'Other']), /no stack Other in us-east-2 of account 111122223333/);
    expectLine(await run(['plan', ...MINOR, '--stack', 'Other']), /no stack Other/);
    deny(/^sts:/, 'ExpiredToken');
    expectLine(await run(['plan', ...MINOR]), /credentials have expired/);
    deny(/^(rds|states):/);
    expectLine(await run(['plan', ...MINOR]), /not authorized to perform: rds:Describe/);
    stage.model.intercept = () => ({ loseReply: true });
    expectLine(await run(['status']), /did not answer.*AWS_ENDPOINT_URL/);
  });
});

test('--profile gives the keys and the region, whatever keys the environment has', async () => {
  const { stage, run } = await served(estateOf(PAIR));
  const { accessKeyId } = stage.model.credentialsFor('arn:aws:iam::111122223333:user/on-call');
  const config = `[profile prod]\nregion = us-east-2\naws_access_key_id = ${accessKeyId}\naws_secret_access_key = x\n`;
  const env = { AWS_CONFIG_FILE: `${scratch({ config })}/config`, AWS_REGION: undefined };
  const { stdout, stderr } = await run(['plan', ...MINOR, '--profile', 'prod'], { env });
  expect(stderr).toBe('');
  expect(stdout).toMatch(/region us-east-2\nYou are .*user\/on-call/);
});
