// The Terraform modules of the ready-made tasks, applied on moto and compared with the constructs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ContainerImage } from 'aws-cdk-lib/aws-ecs';
import {
  MysqlPrecheckTask,
  PostgresAnalyzeTask,
  PostgresCheckQueriesTask,
  PostgresPrecheckTask,
  PostgresUpdateExtensionsTask,
} from '../../lib';
import { secretArn, synthesizeBootstrap, synthesizeTask } from '../cdk/bootstrap-container';
import { program } from '../support/programs';
import { freePort, startServer } from './loopback-server';
import { copyReleasedModules, folderAt, succeeded } from './terraform-workspace';

const connection = { host: 'db.example.com', master_secret_arn: secretArn };
const bootstrap = { ...connection, family: 'app-bootstrap', database_name: 'app', username: 'app' };
let env: Record<string, string>;
let stopMoto: () => Promise<void>;

async function moduleWith(name, values, provider = 6) {
  const folder = await folderAt(`modules/${name}`, {}, { provider, env });
  folder.set(values);
  return folder;
}

/** Applies a module, and gives its container and its role's statements. Moto keeps what was made, so families differ. */
async function apply(name, values, provider = 6) {
  const folder = await moduleWith(name, values, provider);
  succeeded(await folder.apply());
  const { resources } = folder.state();
  const valuesOf = (type) => resources.find((resource) => resource.type === type).instances[0].attributes;
  return {
    container: JSON.parse(valuesOf('aws_ecs_task_definition').container_definitions)[0],
    statements: JSON.parse(valuesOf('aws_iam_role_policy').policy).Statement,
  };
}

function expectSameContainer(actual, { container, environment, secrets }) {
  const { Name: name, Image: image, User: user, EntryPoint: entryPoint, Command: command } = container;
  expect(actual).toMatchObject({ name, image, user, entryPoint, command });
  expect(Object.fromEntries(actual.environment.map(({ name, value }) => [name, value]))).toEqual(environment);
  expect(Object.fromEntries(actual.secrets.map(({ name, valueFrom }) => [name, valueFrom]))).toEqual(secrets);
}

beforeAll(async () => {
  const port = await freePort();
  stopMoto = await startServer(program('moto_server'), ['-H', '127.0.0.1', '-p', `${port}`], 'Running on');
  env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`, AWS_REGION: 'us-east-1' };
});

afterAll(() => stopMoto?.());

test("by default the bootstrap module makes the construct's container, with rights to its secret and its log alone", async () => {
  const { container, statements } = await apply('postgres-bootstrap', bootstrap);
  expectSameContainer(container, synthesizeBootstrap());
  expect(container.logConfiguration.options['awslogs-region']).toBe('us-east-1');
  expect(statements.map(({ Resource }) => Resource)).toEqual([
    'arn:aws:logs:us-east-1:123456789012:log-group:/ecs/app-bootstrap:*',
    secretArn,
  ]);
});

test("with every option it makes the construct's container, and may use the key and the repository", async () => {
  const username = `O'B"\\${'é'.repeat(29)}`;
  const pem = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
  const key = 'arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab';
  const image = '123456789012.dkr.ecr.us-east-1.amazonaws.com/mirror/postgres:18';
  const { container, statements } = await apply(
    'postgres-bootstrap',
    {
      ...bootstrap,
      family: 'options',
      username,
      image,
      port: 6432,
      schema_name: 'Billing',
      master_username: 'root',
      password_key: 'db',
      ca_certificate: pem,
      master_secret_kms_key_arn: key,
    },
    5,
  );
  expectSameContainer(
    container,
    synthesizeBootstrap({
      username,
      image: ContainerImage.fromRegistry(image),
      port: 6432,
      schemaName: 'Billing',
      masterUsername: 'root',
      passwordKey: 'db',
      caCertificate: pem,
    }),
  );
  expect(statements.map(({ Resource }) => Resource)).toEqual(
    expect.arrayContaining([key, 'arn:aws:ecr:us-east-1:123456789012:repository/mirror/postgres']),
  );
});

test('each bad variable is refused by name', async () => {
  const bad = {
    family: 'a b',
    host: 'db.example.com:5432',
    port: 1.5,
    database_name: '',
    username: 'é'.repeat(32),
    schema_name: 'pg_catalog',
    master_secret_arn: `${secretArn}:password::`,
    master_secret_kms_key_arn: 'alias/app',
    password_key: 'a:b',
    master_username: '',
    ca_certificate: 'bundle.pem',
    image: '',
    log_retention_days: 10,
  };
  const { terraform } = await moduleWith('postgres-bootstrap', bad);
  const { code, stderr } = await terraform('plan');
  expect(code).toBe(1);
  for (const name of Object.keys(bad)) expect(stderr).toMatch(new RegExp(` ${name} (must|is|cannot) `));
});

test.each([
  ['precheck', 'postgres', 6, PostgresPrecheckTask],
  ['analyze', 'aurora-postgresql', 5, PostgresAnalyzeTask],
  ['update-extensions', 'postgres', 6, PostgresUpdateExtensionsTask],
  ['precheck', 'aurora-mysql', 5, MysqlPrecheckTask],
])("sql-task makes the construct's %s for %s, on provider %i", async (name, engine, provider, Task) => {
  const { container } = await apply('sql-task', { ...connection, name, engine, family: `${engine}-${name}` }, provider);
  expectSameContainer(container, synthesizeTask(Task));
});

test("sql-task makes the construct's check-queries, for a host that the certificates do not name", async () => {
  const values = { ...connection, name: 'check-queries', engine: 'postgres', family: 'queries' };
  const { container } = await apply('sql-task', { ...values, verify_host_name: false, excused_queries: ['-1', '2'] });
  expectSameContainer(
    container,
    synthesizeTask(PostgresCheckQueriesTask, { verifyHostName: false, excusedQueries: ['-1', '2'] }),
  );
});

test('a region without certificates asks for ca_certificate', async () => {
  const { terraform } = await moduleWith('postgres-bootstrap', {
    ...bootstrap,
    host: 'app.c1a2.us-gov-west-1.rds.amazonaws.com',
  });
  expect(await terraform('plan')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/us-gov-west-1\.\s+Set\s+ca_certificate/),
  });
});

test('sql-task refuses a task that the engine lacks', async () => {
  const { terraform } = await moduleWith('sql-task', { ...connection, name: 'analyze', engine: 'mysql', family: 'a' });
  expect(await terraform('plan')).toMatchObject({ code: 1, stderr: expect.stringContaining('name must be precheck') });
});

test('the state of release 0.1 moves to the shared module, and no resource is made again', async () => {
  const calls = (modules) => ({
    module: {
      bootstrap: { source: `${modules}/postgres-bootstrap`, ...bootstrap, family: 'moved-bootstrap' },
      analyze: { source: `${modules}/sql-task`, ...connection, name: 'analyze', engine: 'postgres', family: 'moved' },
    },
  });
  const files = { 'main.tf.json': JSON.stringify(calls('../../modules')) };
  const { folder, terraform, apply } = await folderAt('examples/test', files, { provider: 5, env });
  const switchTo = async (modules) => {
    writeFileSync(join(folder, 'main.tf.json'), JSON.stringify(calls(modules)));
    succeeded(await terraform('get'));
  };
  await switchTo(`${copyReleasedModules('8f97dfc', folder)}/modules`);
  succeeded(await apply());

  await switchTo('../../modules');
  succeeded(await terraform('plan', '-out=plan'));
  const { resource_changes: changes } = JSON.parse(succeeded(await terraform('show', '-json', 'plan')));
  expect(changes.map(({ previous_address: from }) => Boolean(from))).toEqual(Array(8).fill(true));
  // A release that changes a script makes a new revision, whatever the address.
  const remade = changes.filter(({ change }) => change.actions.includes('create'));
  expect(remade.filter(({ change }) => String(change.replace_paths) !== 'container_definitions')).toEqual([]);
});
