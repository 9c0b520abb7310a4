// The ways to a database that a container still has after production's hosts have been replaced.
import { isCredentialName } from '../../core/credentials';
import type { ContainerDefinition } from '../../core/tasks/task-spec';
import { fromBase64, isLoopback, rdsEndpointsIn, unescaped } from './hosts';
import {
  isForAnotherService,
  isNamedForDatabase,
  isNamedLikeAddress,
  isNamedLikeDatabaseSecret,
  isNamedLikeHost,
  isNamedLikeLookUp,
} from './setting-names';

/** What stands for green or the copy in the text that is judged here. */
export const AIMED = 'aimed.invalid';

const ARN =
  /arn:[\w-]+:(?:rds:[^:\s]*:\d*:(?:db|cluster|global-cluster|db-proxy)|(secretsmanager|ssm)):|(rds!(?:db|cluster)-)/i;
const URL_USER = /\/\/[^\s/"]*@/g;
const DATABASE_URL =
  /\b(?:(?:jdbc|r2dbc):[\w:-]{1,40}|(?:postg|pg|psql|mysql|maria|mssql|sqlserver|oracle|db2|ecto|trilogy|cockroach)[\w+]{0,30}:)\/\/([^\s/?;"']*)/gi;
/** Go's MySQL driver, Oracle's thin driver, and any host that is written with a database's usual port. */
const DATABASE_ADDRESS =
  /@tcp\(([^)]+)\)|jdbc:oracle:\w+:[^\s@]*@\/*([\w.-]+)|(?<![\w.%-])([\w.-]{1,253})[:,](?:5432|6432|3306|1433|1521)(?![\w.])/gi;
/** `host=db`, `-Ddb.host=db`, `"host": "db"`, `Data Source=db`, `--db-host db` and `-h db`. */
const SETTING =
  /(?<![\w.-])(?:((?:data )?[\w.-]{1,80})["']?(?: ?= ?|: |(?<=["']):)|(--[\w-]+|-h) )["']?([^\s"';&?)]+)/gi;
const SCHEME = /^[a-z][\w+.:-]*:\/\//i;
const NO_DATABASE_SCHEME = /^(https?|rediss?|mongodb|amqps?|s3|file|sqlite|classpath)/i;
const DOTTED_HOST = /^(?:[\w-]+\.)+[a-z][a-z0-9-]+\.?$|^\d{1,3}(?:\.\d{1,3}){3}$/i;
/** A dotted name that cannot be a file's or a schema's. */
const UNMISTAKABLE_HOST =
  /\.(?:internal|local|lan|corp|private|[\w-]+\.(?:com|net|org|io|co|cloud))\.?$|^\d{1,3}(?:\.\d{1,3}){3}$/i;
const IPV6_ADDRESS = /(?<=^|[/,[])(?:fd[0-9a-f]{2}|2[0-9a-f]{3}):[0-9a-f]{0,4}:[0-9a-f:]{1,30}(?=$|[\],])/i;
const SINGLE_LABEL = /^(?!(?:true|false|yes|no|on|off|none|null)$)[a-z][\w-]*$/i;
const REFERENCE = /\$[({]?(\w+)[)}]?/g;

/** The hosts in a list such as `tcp:a:5432,b`. */
function hostsIn(list: string): string[] {
  return list
    .split(',')
    .map((entry) => entry.replace(/^\s*(tcp:)?|(:[^:/]*)?(\/.*)?\s*$/gi, ''))
    .filter((host) => !/^\d*$/.test(host) && host.replace(/\.$/, '') !== AIMED);
}

/** A host that a setting of this name would lead a database's client to. */
function hostInSetting(name: string, value: string): string | undefined {
  const [scheme = ''] = SCHEME.exec(value) ?? [];
  if (NO_DATABASE_SCHEME.test(scheme) || (scheme && !/^tcp:/i.test(scheme) && !isNamedForDatabase(name)))
    return undefined;
  return hostsIn(value.slice(scheme.length)).find((host) => {
    if (isLoopback(host)) return isNamedForDatabase(name) && isNamedLikeHost(name);
    // AWS's other services, such as ElastiCache. RDS's endpoints are found apart, and EC2's may be a pooler's.
    if (/(?<!compute(-1)?|\.elb(\.[\w-]+)?)\.amazonaws\.com$/i.test(host)) return false;
    if (DOTTED_HOST.test(host))
      return isNamedLikeAddress(name) || (isNamedForDatabase(name) && UNMISTAKABLE_HOST.test(host));
    return isNamedLikeHost(name) && SINGLE_LABEL.test(host);
  });
}

/** Each value in a JSON document, named by its path. Undefined if the text is no such document. */
function valuesInJson(name: string, text: string): [string, string][] | undefined {
  const flatten = (path: string, value: unknown): [string, string][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, inner]) => flatten(`${path}.${key}`, inner))
      : [[path, String(value)]];
  try {
    return /^\s*[{[]/.test(text) ? flatten(name, JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

/** Completes "Its variable X ..." for the first way to a database in some text. It quotes hosts, and nothing else. */
export function wayIn(name: string, value: string): string | undefined {
  const plain = fromBase64(value) ?? value;
  const inJson = valuesInJson(name, plain);
  if (inJson) return inJson.map(([path, inner]) => wayIn(path, inner)).find(Boolean);

  // A URL's password may hold anything, and must never be taken for a host and quoted.
  const text = unescaped(plain.replace(URL_USER, '//')).replace(URL_USER, '//');
  const [endpoint] = rdsEndpointsIn(text);
  if (endpoint) return `names ${endpoint}`;
  const [arn, store, managedSecret] = ARN.exec(text) ?? [];
  if (arn) return `names a ${store || managedSecret ? 'secret, which can hold a host' : 'database by its ARN'}`;
  if (text && isNamedLikeLookUp(name)) return 'lets it look a database up';

  const hostsBy = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)]
      .flatMap(([, ...lists]) => IPV6_ADDRESS.exec(lists.join(''))?.[0] ?? hostsIn(lists.join('')))
      .filter((host) => [DOTTED_HOST, SINGLE_LABEL, IPV6_ADDRESS].some((form) => form.test(host)));
  // A password may look like a host, so in a credential only a database's URL counts.
  const [inUrl] = hostsBy(DATABASE_URL);
  if (inUrl || isCredentialName(name)) return inUrl && `names ${inUrl}`;

  const inAddresses = [...hostsBy(DATABASE_ADDRESS), isNamedLikeHost(name) ? IPV6_ADDRESS.exec(text)?.[0] : undefined];
  const inSettings = [...text.matchAll(SETTING)].map(([, key, flag, inner = '']) =>
    // Within a longer text, a single word is more often code than a host.
    isForAnotherService(name) || !(inner.includes('.') || /^(host|server)$/i.test(key ?? ''))
      ? undefined
      : hostInSetting(key ?? (flag === '-h' ? 'host' : (flag ?? '')), inner),
  );
  const host = [...inAddresses, hostInSetting(name, text), ...inSettings].find(Boolean);
  return host && `names ${host}`;
}

/**
 * Each way to a database that a container has, or may have, as a phrase such as "its variable PGHOSTADDR names 10.0.0.7".
 *
 * @param container With production's hosts replaced by `AIMED`, and with the request's overrides.
 */
export function* otherWaysOf(container: ContainerDefinition): Generator<string> {
  const { environment, secretVariables, secretKeys = {}, entryPoint = [], command } = container;
  // A shell or a framework fills in references to other variables.
  const expanded = (text: string): string => text.replace(REFERENCE, (all, name: string) => environment[name] ?? all);
  for (const [name, value] of Object.entries(environment)) {
    const way = wayIn(name, expanded(value));
    if (way) yield `its variable ${name} ${way}`;
  }
  const inCommand = wayIn('command', expanded([...entryPoint, ...command].join(' ')));
  if (inCommand) yield `its command ${inCommand}`;
  for (const name of secretVariables) {
    const key = secretKeys[name];
    const isHostByKey = key ? isNamedLikeAddress(key) && !isForAnotherService(name) : isNamedLikeDatabaseSecret(name);
    const mayHoldHost = isNamedLikeAddress(name) || isHostByKey;
    if (mayHoldHost) yield `its secret ${name} may hold a host`;
  }
  if (container.hasEnvironmentFiles) yield 'its environment file may hold a host';
}
