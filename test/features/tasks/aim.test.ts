import { aimFindings, containerOverrides, otherHostFindings } from '../../../lib/features/tasks/aim';
import { standInVariables } from '../../../lib/features/tasks/stand-ins';

const [WRITER, READER] = ['app', 'read'].map((name) => `${name}.c1.us-east-2.rds.amazonaws.com`);
const [COPY, COPY_READER] = ['copy', 'copy-read'].map((name) => `${name}.c1.us-east-2.rds.amazonaws.com`);
const aim = { host: COPY, endpoints: { [WRITER]: COPY, [READER]: COPY_READER } };
const spec = { name: 'migrate', hostVariable: 'HOST' };
const container = (fields) => ({
  name: 'app',
  isEssential: true,
  command: [],
  environment: {},
  secretVariables: [],
  dependsOn: [],
  ...fields,
});
const definitionOf = (...containers) => ({ arn: 'migrate:1', containers: containers.map(container) });
const environments = (definition, task = spec) =>
  Object.fromEntries(
    containerOverrides(task, definition, { aim }).map(({ name, environment }) => [
      name,
      Object.fromEntries(environment.map((v) => [v.name, v.value])),
    ]),
  );

test.each([
  [WRITER, COPY],
  [READER.toUpperCase(), COPY_READER],
  ['db.internal', COPY],
  ['db.internal:5432', `${COPY}:5432`],
  ['DB', COPY],
  ['10.0.0.7', COPY],
  ['localhost', COPY],
  [`postgres%3A%2F%2Fapp%40${WRITER}%2Fshop`, `postgres%3A%2F%2Fapp%40${COPY}%2Fshop`],
  [`${WRITER}:5432`, `${COPY}:5432`],
  [`postgres://app:$&@${WRITER}:5432/shop?sslmode=require`, `postgres://app:$&@${COPY}:5432/shop?sslmode=require`],
  [`jdbc:postgresql://${WRITER}:5432,${READER}:5432/shop`, `jdbc:postgresql://${COPY}:5432,${COPY_READER}:5432/shop`],
  [`Server=${WRITER},1433;Database=shop`, `Server=${COPY},1433;Database=shop`],
  ['postgres://shop.proxy-c1.us-east-2.rds.amazonaws.com/shop', `postgres://${COPY}/shop`],
])('%s is aimed as %s', (HOST, aimed) => {
  const definition = definitionOf({ environment: { HOST } });

  expect([[...aimFindings(spec, definition, aim)], environments(definition)]).toEqual([[], { app: { HOST: aimed } }]);
});

test.each([
  ['a secret', { secretVariables: ['HOST'] }, 'comes from a secret'],
  ['both plain and a secret', { environment: { HOST: WRITER }, secretVariables: ['HOST'] }, 'comes from a secret'],
  ['absent', { environment: { PGHOST: WRITER } }, 'is not in the environment'],
  ['empty', { environment: { HOST: '' } }, 'neither a host name'],
  ['an alias inside a URL', { environment: { HOST: 'postgres://db.internal/shop' } }, 'neither a host name'],
  ['a list that ends in an alias', { environment: { HOST: `${WRITER}:5432,db.internal:5432` } }, 'neither a host name'],
  ['a list that begins with an address', { environment: { HOST: `10.0.0.7,${WRITER}` } }, 'neither a host name'],
  [
    'outdone by the command',
    { environment: { HOST: WRITER }, command: ['migrate', `--host=${WRITER}`] },
    'which is production',
  ],
])('a host variable that is %s is a finding', (_, fields, words) => {
  expect([...aimFindings(spec, definitionOf(fields), aim)].map(({ problem }) => problem)).toEqual([
    expect.stringContaining(words),
  ]);
});

test('production is replaced in every container and variable, and other databases are left alone', () => {
  const other = 'audit.c1.us-east-2.rds.amazonaws.com';
  const definition = definitionOf(
    { environment: { HOST: WRITER, READ_URL: `postgres://${READER}/shop`, AUDIT: other } },
    { name: 'liquibase', isEssential: false, environment: { HOST: 'db.internal' } },
  );

  expect(environments(definition)).toEqual({
    app: { HOST: COPY, READ_URL: `postgres://${COPY_READER}/shop` },
    liquibase: { HOST: COPY },
  });
});

test("the request's own override of the host is aimed too", () => {
  expect(environments(definitionOf({}), { ...spec, environment: { HOST: WRITER, MODE: 'up' } })).toEqual({
    app: { HOST: COPY, MODE: 'up' },
  });
});

const ALIAS = 'db.prod.internal';
const problemsOf = (definition, task = spec) =>
  [...aimFindings(task, definition, aim), ...otherHostFindings(task, definition, aim)].map(({ problem }) => problem);
const withVariables = (environment, fields = {}) =>
  definitionOf({ environment: { HOST: ALIAS, ...environment }, ...fields });
const base64 = (text) => Buffer.from(text).toString('base64');

describe.each([ALIAS, ALIAS.toUpperCase(), WRITER])('%s', (host) => {
  test.each(
    [
      (at) => `postgres://app:p%40ss@${at}:5432/shop`,
      (at) => `jdbc:postgresql://${at}/shop?ssl=true`,
      (at) => `jdbc:oracle:thin:@${at}:1521/shop`,
      (at) => `host=${at} dbname=shop`,
      (at) => `Server=tcp:${at},1433;Database=shop`,
      (at) => `app:pw@tcp(${at}:3306)/shop`,
      (at) => `postgres%3A%2F%2Fapp%40${at}%3A5432%2Fshop`,
      (at) => `{"db":{"url":"postgres:\\/\\/${at}\\/shop"},"redis":{"host":"cache.internal"}}`,
      (at) => `{"hosts":"\\n${at}"}`,
      (at) => `-Xmx1g -Ddb.host=${at} -Dredis.host=cache.internal`,
      (at) => `-h${at} -uapp`,
      (at) => `${at}.`,
      (at) => base64(`host=${at} dbname=shop`),
    ].map((written) => [written(host), written(COPY)]),
  )('is moved in %s', (SETTING, moved) => {
    const definition = withVariables({ SETTING });

    expect([problemsOf(definition), environments(definition)]).toEqual([[], { app: { HOST: COPY, SETTING: moved } }]);
  });
});

test('a host whose dots are escaped is moved', () => {
  expect(environments(withVariables({ A: 'db%2Eprod%2einternal' })).app.A).toBe(COPY);
});

test('a short name is moved only where a host stands, and a longer name is left alone', () => {
  const environment = {
    HOST: 'postgres',
    PGHOST: 'postgres',
    PGUSER: 'postgres',
    URL: 'postgres://postgres:postgres@postgres/postgres',
  };

  expect(environments(definitionOf({ environment }))).toEqual({
    app: { HOST: COPY, PGHOST: COPY, URL: `postgres://postgres:postgres@${COPY}/postgres` },
  });
  expect(environments(withVariables({ A: `my${ALIAS}`, B: `${ALIAS}.example.com` }))).toEqual({ app: { HOST: COPY } });
});

test('a host that the request overrides is still production', () => {
  const task = { ...spec, environment: { HOST: WRITER } };

  expect(environments(withVariables({ URL: `mysql://${ALIAS}/shop` }), task).app.URL).toBe(`mysql://${COPY}/shop`);
});

test.each([
  [{ command: ['flyway', `-url=jdbc:postgresql://${ALIAS.toUpperCase()}/app`] }, {}],
  [{ entryPoint: ['wait-for', `${ALIAS}:5432`], command: ['a'] }, { command: ['b'] }],
  [{}, { command: ['mysql', `-h${ALIAS}`] }],
])('production in the command %j, overridden by %j, is refused', (fields, overrides) => {
  expect(problemsOf(withVariables({}, fields), { ...spec, ...overrides })).toEqual([
    expect.stringContaining(`names ${ALIAS}, which is production`),
  ]);
});

test('a command that the request replaces does not count', () => {
  expect(problemsOf(withVariables({}, { command: ['psql', '-h', ALIAS] }), { ...spec, command: ['up'] })).toEqual([]);
});

test.each([
  ['AUDIT', 'audit.c1.us-east-2.rds.amazonaws.com'],
  ['POOL', 'postgres%3A%2F%2Fapp.proxy-c1.us-east-2.RDS.amazonaws.com'],
  ['PGHOSTADDR', '10.0.0.7'],
  ['DB_READ_HOST', `replica.${ALIAS}`],
  ['DB_HOST', 'pgbouncer'],
  ['READ_REPLICA', 'replica.example.com'],
  ['DATABASE_URL', 'unheard-of://app:hunter2@pool.example.com/shop'],
  ['SERVER', 'tcp://pool.example.com'],
  ['PGSERVICE', 'production'],
  ['READ_DB', 'replica.example.com'],
  ['DB_HOST_RO', 'replica'],
  ['DB_HOST', 'fd00::7'],
  ['ANY', 'postgres://app:hunter2@[fd00::7]:5432/shop'],
  ['DB_CREDENTIALS', 'postgres://app:hunter2@pool.internal/shop'],
  ['SECRET_ID', 'production/shop'],
  ['CACHE_DATABASE_URL', 'postgres://app:hunter2@pool/cache'],
  ['ANY', 'jdbc:mysql:aurora://pool.internal/shop'],
  ['ANY', `postgresql+psycopg://${ALIAS}:5432,standby.internal/shop`],
  ['ANY', `host=${ALIAS} hostaddr=10.0.0.7 password=hunter2`],
  ['ANY', 'Data Source=pool.internal;Password=hunter2'],
  ['ANY', 'app:hunter2@tcp(pool.internal)/shop'],
  ['ANY', 'pool.internal:5432'],
  ['ANY', '{"database":{"host":"pool.internal"}}'],
  ['ANY', base64('postgres://pool.internal/shop')],
  ['ANY', 'arn:aws:rds:us-east-2:111122223333:cluster:app'],
  ['DB_SECRET', 'arn:aws:secretsmanager:us-east-2:111122223333:secret:app-AbCdEf'],
  ['DB_SECRET_NAME', 'prod/app'],
  ['DB_INSTANCE_IDENTIFIER', 'app'],
])('the variable %s=%s is another way to a database', (name, value) => {
  const problems = problemsOf(withVariables({ [name]: value }));

  expect(problems).toEqual([expect.stringContaining(`its variable ${name} `)]);
  expect(problems.join()).not.toContain('hunter2');
});

test.each([
  [{ secretVariables: ['DATABASE_URL'] }, 'secret DATABASE_URL'],
  [{ secretVariables: ['PGHOST'] }, 'secret PGHOST'],
  [{ secretVariables: ['ConnectionStrings__Default'] }, 'secret ConnectionStrings__Default'],
  [{ secretVariables: ['DB_CREDENTIALS'] }, 'secret DB_CREDENTIALS'],
  [{ secretVariables: ['TARGET'], secretKeys: { TARGET: 'host' } }, 'secret TARGET'],
  [{ hasEnvironmentFiles: true }, 'environment file'],
  [{ command: ['psql', '-h', 'pool.internal'] }, 'command names pool.internal'],
  [{ command: ['migrate', '--secret=arn:aws:secretsmanager:us-east-2:1:secret:a'] }, 'command names a secret'],
])('%j is another way, in a sidecar too', (fields, words) => {
  const sidecar = definitionOf({ environment: { HOST: ALIAS } }, { name: 'side', isEssential: false, ...fields });

  for (const definition of [withVariables({}, fields), sidecar])
    expect(problemsOf(definition)).toEqual([expect.stringContaining(words)]);
});

test("passwords, other services' addresses and a log router are no way to a database", () => {
  const environment = {
    HOST: ALIAS,
    DB_PASSWORD: 'a.b:5432',
    DB_PORT: '5432',
    DB_CONNECTION: 'pgsql',
    DB_ENGINE: 'django.db.backends.postgresql',
    DATABASE_URL: 'postgres://app@$HOST:5432/shop',
    SPRING_DATASOURCE_DRIVER_CLASS_NAME: 'org.postgresql.Driver',
    REDIS_URL: 'redis://cache.internal:6379',
    CACHE_HOST: 'cache.internal',
    SESSIONS_HOST: 'a.b.use2.cache.amazonaws.com',
    PAYMENTS_URL: 'https://pay.example.com/v1',
    SMTP_HOST: 'mail.example.com',
    ALLOWED_HOSTS: 'example.com,www.example.com',
    SERVER_ADDRESS: '0.0.0.0',
    FLYWAY_LOCATIONS: 'filesystem:/flyway/sql',
    DB_PATH: '/var/db',
    BUCKET: 'arn:aws:s3:::assets',
  };
  const definition = definitionOf(
    {
      environment,
      command: ['sh', '-c', 'psql -h "$HOST" -f up.sql'],
      secretVariables: [
        'PGPASSWORD',
        'DB_USER',
        'POSTGRES_DB',
        'DB_DATABASE',
        'DB_SECRET',
        'DB_CONNECTION_PASSWORD',
        'REDIS_URL',
        'SENTRY_DSN',
      ],
      secretKeys: { DB_SECRET: 'password' },
    },
    { name: 'logs', isLogRouter: true, environment: { HOST: 'logs.example.com' }, secretVariables: ['OUT_URL'] },
    { name: 'agent', isEssential: false, secretVariables: ['DD_API_KEY'] },
  );

  expect([problemsOf(definition), environments(definition)]).toEqual([[], { app: { HOST: COPY } }]);
});

test.each([
  [{}, [expect.stringContaining('init container')]],
  [{ HOST: ALIAS }, []],
  [{ FLYWAY_URL: `jdbc:postgresql://${ALIAS}/shop` }, []],
])('an init container with the variables %j must be aimed', (environment, problems) => {
  const definition = definitionOf(
    { environment: { HOST: ALIAS }, dependsOn: [{ name: 'flyway', runsToEnd: true }] },
    { name: 'flyway', isEssential: false, environment },
  );

  expect(problemsOf(definition)).toEqual(problems);
});

test('only the check of queries keeps its way to production', () => {
  const aimedIn = (name) => environments(withVariables({ ROLLOUT_SOURCE_HOST: ALIAS }, { name }))[name];

  expect(aimedIn('check-queries')).toEqual({ HOST: COPY });
  expect(aimedIn('app')).toEqual({ HOST: COPY, ROLLOUT_SOURCE_HOST: COPY });
});

test("a captured task's stand-ins hold no value, and are judged as the real variables are", () => {
  const real = withVariables({ A: `mysql://a:hunter2@${ALIAS}/b`, B: 'mysql://a:hunter2@pool/b', C: 'hunter2' });
  const [environment] = standInVariables(spec, real);

  expect(JSON.stringify(environment)).not.toMatch(/hunter2|prod|pool/);
  expect(problemsOf(definitionOf({ environment }))).toEqual([expect.stringMatching(/: its variable B names \S+$/)]);
});
