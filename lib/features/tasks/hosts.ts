// Finds host names in a task's variables and commands, and replaces those of production.

const RDS_ENDPOINT = /[a-z0-9][a-z0-9.-]{0,200}\.rds\.(?:[a-z0-9-]+\.)?amazonaws\.com(?:\.cn)?(?![\w-]|\.\w)/gi;
const HOST_AND_PORT = /^([a-z0-9](?:[\w.-]*[a-z0-9])?)\.?(?::\d+)?$/i;
/** Where every RDS endpoint has become a NUL: a list of hosts that also has one of another kind. */
const MIXED_HOST_LIST = /\0(?::\d+)?,\s*(?:[a-z]|\d+\.)|[\w.-]*[a-z.][\w.-]*(?::\d+)?,\s*\0/i;

/** A name begins after a separator, which may be escaped, after a shell's `:-`, or directly after a client's `-h`. */
const NAME_BEGINS = String.raw`(?<=^|[^\w.-]|:-|%(?:25)?(?!2[de]|5f)[0-9a-f]{2}|\\[nrt]|\\u[0-9a-f]{4}|(?:^|\s)-h)`;
const NAME_ENDS = String.raw`(?![\w-]|(?:\.|%2e)\w|%2d)`;
/** What comes before a host in a URL, a connection string or a client's arguments. The web's URLs lead to no database. */
const HOST_BEGINS = String.raw`(?<=(?:@|%40|(?<!https?:)//|(?:host|hostaddr|server|source)["']?\s{0,3}[=:]\s{0,3}["']?|(?:^|\s)(?:-h\s?|--host\s)))`;
/** A URL's user comes after `//` too, but is followed by `@`. */
const IS_NO_USER = String.raw`(?!(?::[^\s/@"]*)?@)`;

/** Each host of production that a task knows, in lower case, with the host that stands in for it. */
export type Replacements = ReadonlyMap<string, string>;

export const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|0\.0\.0\.0)$/i.test(host);

/** Text with the escapes of URLs and JSON undone. */
export function unescaped(text: string): string {
  return text
    .replace(/(?:%(?:25)?|\\u00)([2-7][0-9a-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/%0[9ad]|\\[nrt]/gi, '\n')
    .replace(/\\+(["/])/g, '$1');
}

/** The text that a value holds in Base64, or undefined if the value is not such text. */
export function fromBase64(value: string): string | undefined {
  const text = Buffer.from(value, 'base64').toString();
  return /^[\s -~]{12,}$/.test(text) && Buffer.from(text).toString('base64') === value ? text : undefined;
}

/** The endpoints of databases and of RDS Proxy in some text, in lower case. */
export function rdsEndpointsIn(text: string): string[] {
  const words = unescaped(text).toLowerCase();
  // The search is slow on long text, most of which names no endpoint.
  return (words.includes('.rds.') && words.replace(/(^|\s)-h/g, ' ').match(RDS_ENDPOINT)) || [];
}

/** The hosts that the value of a `hostVariable` leads to. Undefined if they cannot all be told. */
export function hostsHeldBy(value: string): string[] | undefined {
  const [, name] = HOST_AND_PORT.exec(value.trim()) ?? [];
  if (name) return [name.toLowerCase()];
  const endpoints = rdsEndpointsIn(value);
  return endpoints.length > 0 && !MIXED_HOST_LIST.test(unescaped(value).replace(RDS_ENDPOINT, '\0'))
    ? endpoints
    : undefined;
}

/** A name such as `db` or `localhost` may also be a user, a database or a sidecar, so it counts only where a host stands. */
export const isAmbiguous = (host: string): boolean => !host.includes('.') || isLoopback(host);

function patternOf(host: string): RegExp {
  const characters = [...host].map((character) => {
    const code = character.charCodeAt(0).toString(16);
    return String.raw`(?:[${character}]|(?:%(?:25)?|\\u00)${code})`;
  });
  const name = `${characters.join('')}${NAME_ENDS}`;
  return new RegExp(isAmbiguous(host) ? `${HOST_BEGINS}${name}${IS_NO_USER}` : `${NAME_BEGINS}${name}`, 'gi');
}

export const namesHost = (text: string, host: string): boolean => patternOf(host).test(text);

/** The text with each host of production replaced, in whatever case or escapes it is written. */
export function replaceHosts(text: string, replacements: Replacements): string {
  const decoded = fromBase64(text);
  if (decoded) return Buffer.from(replaceHosts(decoded, replacements)).toString('base64');
  return [...replacements].reduce((moved, [host, standIn]) => moved.replace(patternOf(host), () => standIn), text);
}
