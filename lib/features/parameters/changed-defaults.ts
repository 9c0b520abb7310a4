import { isDefaultGroup } from '../../core/databases/database';
import type { Parameters } from '../../core/databases/parameters';
import { isBelow } from '../../core/databases/versions';
import type { GroupMove } from '../../core/plan/group-moves';

interface Risk {
  /** The parameter that held this choice in earlier families. */
  formerly?: string;
  isRisky: (value: string) => boolean;
  effect: string;
}

const TLS_REQUIRED: Risk = {
  isRisky: (value) => /^(1|on|true)$/i.test(value),
  effect: 'Clients that connect without TLS are refused',
};
const OLD_TLS = 'Clients that speak only an older TLS are refused';

/** The parameters whose default can lock clients out. RDS's own defaults say whether it changes. */
const RISKS: Readonly<Record<string, Risk>> = {
  'rds.force_ssl': TLS_REQUIRED,
  require_secure_transport: TLS_REQUIRED,
  ssl_min_protocol_version: { isRisky: (value) => /1\.[23]$/.test(value), effect: OLD_TLS },
  tls_version: { isRisky: (value) => !/TLSv1(,|$)/.test(value), effect: OLD_TLS },
  password_encryption: {
    isRisky: (value) => /scram/i.test(value),
    effect: 'A password that is set from then on needs a client that knows SCRAM',
  },
  authentication_policy: {
    formerly: 'default_authentication_plugin',
    isRisky: (value) => value.includes('caching_sha2_password'),
    effect: 'An account that is made from then on needs a client that knows caching_sha2_password',
  },
};

export const LOCK_OUT_PARAMETERS = Object.entries(RISKS).flatMap(([name, { formerly }]) =>
  [name, formerly ?? []].flat(),
);

/**
 * A sentence for each default that may lock clients out after a move from one group to another. RDS does not list
 * a value that equals the old default as the user's, so a deliberate `rds.force_ssl=0` shows only in this way.
 */
export function lockOutWarnings(before: Parameters, after: Parameters, family: string): string[] {
  return Object.entries(RISKS).flatMap(([name, { formerly = name, isRisky, effect }]) => {
    const old = (before.get(name) ?? before.get(formerly))?.value;
    const { value, isSetByUser } = after.get(name) ?? {};
    if (value === undefined || isSetByUser || !isRisky(value) || (old !== undefined && isRisky(old))) return [];
    return `${name} is ${value} by default in ${family}, and was ${old ?? 'not set'}. ${effect}.`;
  });
}

/** The first family of each engine in which AWS documents `rds.force_ssl` as 1 by default. */
const FIRST_TO_REQUIRE_TLS = ['postgres15', 'aurora-postgresql17'];

/** For a move to a default group whose values were not read, since only `carryParameters` has the permission to. */
export function knownLockOutWarnings({ type, current, steps }: GroupMove): string[] {
  // Aurora has the parameter only in the cluster's group.
  if (type === 'parameter' && current.family.startsWith('aurora')) return [];
  const last = steps.at(-1);
  if (!last || (last.named && !(isDefaultGroup(last.named) && isDefaultGroup(current.name)))) return [];
  return FIRST_TO_REQUIRE_TLS.filter((first) => isBelow(current.family, first) && !isBelow(last.family, first)).map(
    (first) => `rds.force_ssl is 1 by default from ${first} on, and was 0 before. ${TLS_REQUIRED.effect}.`,
  );
}
