// What the name of a variable, a secret or a key says about its value.

const oneOf = (words: string): RegExp => new RegExp(`(^| )(${words.trim().split(/\s+/).join('|')})( |$)`);

/** The end of a name whose value is a bare host, such as `DB_HOST`, `PGHOSTADDR` or `DB_HOST_RO`. */
const HOST =
  /(^| )(\w*host(s|name|names|addr)?|addr|address(es)?|servers?|endpoints?|ip|data ?source|pgservice)( (r[ow]|read( ?only)?|write|reader|writer|replica|primary))?$/;
const ADDRESS = oneOf(String.raw`
  \w*host(s|name|names|addr)? \w*ur[il]s? addr address(es)? servers? endpoints? ip dsn conn connstr(ing)? conninfo
  connections? connectionstrings? data.source$ datasource$ proxy pgservice(file)?`);
const DATABASE = oneOf(String.raw`
  db\w* databases? pg\w* postgres\w* mysql\w* mariadb mssql sqlserver oracle rds aurora sql\w* jdbc datasource flyway
  liquibase`);
const ROLE_IN_TREE = /(^| )(replicas?|readers?|writer|primary|standby)$/;
/** Products that are no RDS database, even in a name such as `MONGO_DB_URL`. */
const OTHER_PRODUCT = oneOf(String.raw`
  redis\w* valkey memcached? elasticache mongo\w* dynamo\w* influx\w* clickhouse elastic\w* opensearch solr kafka
  rabbit\w* amqp nats s3 sqs sns ses smtp ldap sentry statsd dogstatsd dd datadog otel otlp xray relic newrelic jaeger
  zipkin loki splunk slack stripe`);
/** Purposes that need no database, unless the name says otherwise, as `CACHE_DATABASE_URL` does. */
const OTHER_PURPOSE = oneOf(`
  cache queue broker mail mailer email webhook api web site public frontend cdn assets? allowed cors callback redirect
  oauth oidc logs? metrics tracing telemetry bind listen https? no`);
/** The last word of a name whose value is no address, such as `DB_CONNECTION_PASSWORD` or `SERVER_PORT`. */
const NO_ADDRESS =
  /(^| )(\w*pass(word|wd|phrase)?|pwd|\w*user(name)?|\w*port|key|token|salt|timeout|limit|size|mode|ca|cert|certificate|pem|version|driver|class name)$/;

/** Java's `-Dspring.readOnlyUrl` becomes `spring read only url`. */
function wordsOf(name: string): string {
  return name
    .replace(/^-D/, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, ' ')
    .replace(/ ?\d+ ?$/, '')
    .trim();
}

export function isForAnotherService(name: string): boolean {
  const words = wordsOf(name);
  return OTHER_PRODUCT.test(words) || (OTHER_PURPOSE.test(words) && !DATABASE.test(words));
}

const says = (name: string, pattern: RegExp): boolean =>
  pattern.test(wordsOf(name)) && !NO_ADDRESS.test(wordsOf(name)) && !isForAnotherService(name);

export const isNamedLikeHost = (name: string): boolean => says(name, HOST);

export const isNamedLikeAddress = (name: string): boolean => says(name, ADDRESS) || says(name, ROLE_IN_TREE);

export const isNamedForDatabase = (name: string): boolean => says(name, DATABASE);

/** A database's whole secret, as Secrets Manager makes it, holds the host beside the password. */
export const isNamedLikeDatabaseSecret = (name: string): boolean =>
  isNamedForDatabase(name) &&
  /(^db|^database|secrets?|credentials|creds|config|json)$/.test(wordsOf(name)) &&
  !/pass/i.test(name);

/** With such a value, a program can ask AWS where the database is. */
export const isNamedLikeLookUp = (name: string): boolean =>
  /^(aws )?secret (name|id)$/.test(wordsOf(name)) ||
  (isNamedForDatabase(name) &&
    /(secret (name|id)|(instance|cluster) (id|identifier)|(db|rds) identifier|(ssm|parameter) (path|name))$/.test(
      wordsOf(name),
    ));
