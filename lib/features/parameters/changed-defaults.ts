import { isDefaultGroup } from '../../core/databases/database';
import type { Parameter, Parameters } from '../../core/databases/parameters';
import { isBelow } from '../../core/databases/versions';
import type { GroupMove } from '../../core/plan/group-moves';
import { judgeValue } from './allowed-values';

/** A group's rows, or a family's defaults. */
export interface Settings {
  family: string;
  parameters: Parameters;
}

interface Risk {
  /** The parameter that held this choice in earlier families. */
  formerly?: string;
  /** Higher where a client needs more. A parameter without a value counts as 0. */
  strictness: (value: string) => number;
  effect: string;
  /** Clients that work today go on working, so the new default is only warned of. */
  sparesExistingClients?: true;
  /** The first family of each engine in which AWS documents this switch as on by default. */
  onFrom?: readonly string[];
}

const TLS_REQUIRED: Risk = {
  strictness: (value) => Number(/^(1|on|true)$/i.test(value)),
  effect: 'Clients that connect without TLS are refused',
};

const OLD_TLS: Risk = {
  strictness: (value) => Math.min(...value.split(',').map((version) => Number(/1\.(\d)/.exec(version)?.[1] ?? 0))),
  effect: 'Clients that speak only an older TLS are refused',
};

/** The parameters whose default can lock clients out. RDS's own defaults say whether it changes. */
const RISKS: Readonly<Record<string, Risk>> = {
  'rds.force_ssl': { ...TLS_REQUIRED, onFrom: ['postgres15', 'aurora-postgresql17'] },
  require_secure_transport: { ...TLS_REQUIRED, onFrom: ['aurora-mysql8.4'] },
  ssl_min_protocol_version: OLD_TLS,
  tls_version: OLD_TLS,
  password_encryption: {
    strictness: (value) => Number(/scram/i.test(value)),
    effect: 'A password that is set from then on needs a client that knows SCRAM',
    sparesExistingClients: true,
  },
  authentication_policy: {
    formerly: 'default_authentication_plugin',
    strictness: (value) => Number(value.includes('caching_sha2_password')),
    effect: 'An account that is made from then on needs a client that knows caching_sha2_password',
    sparesExistingClients: true,
  },
};

export const LOCK_OUT_PARAMETERS = Object.entries(RISKS).flatMap(([name, { formerly }]) =>
  [name, formerly ?? []].flat(),
);

export const TLS_SWITCHES = Object.keys(RISKS).filter((name) => RISKS[name]?.onFrom);

const engineOf = (family: string): string => family.replace(/[\d.]+$/, '');

const isFrom = (family: string, first: string): boolean =>
  engineOf(family) === engineOf(first) && !isBelow(family, first);

/** The value that RDS lists, or else the one that AWS documents. */
function valueIn({ family, parameters }: Settings, name: string): string | undefined {
  const isOn = RISKS[name]?.onFrom?.some((first) => isFrom(family, first));
  return parameters.get(name)?.value ?? (isOn ? '1' : undefined);
}

interface StricterDefault {
  name: string;
  risk: Risk;
  row: Parameter;
  old?: string;
  value: string;
}

/** RDS may not list a value that equals the old default as the user's, so a deliberate `rds.force_ssl=0` shows only here. */
function stricterDefaults(before: Settings, after: Settings): StricterDefault[] {
  return Object.entries(RISKS).flatMap(([name, risk]) => {
    const row = after.parameters.get(name);
    const old = valueIn(before, name) ?? valueIn(before, risk.formerly ?? name);
    const value = valueIn(after, name);
    if (!row || row.isSetByUser || value === undefined) return [];
    return risk.strictness(value) > risk.strictness(old ?? '') ? { name, risk, row, old, value } : [];
  });
}

/** The old values that keep today's clients connecting, as far as the new family takes them whole. */
export function valuesThatClientsNeed(before: Settings, after: Settings): Record<string, string> {
  const needed = stricterDefaults(before, after).flatMap(({ name, risk, row, old }) => {
    if (risk.sparesExistingClients || !row.isModifiable) return [];
    // A switch without a value is off. Which TLS an engine takes by itself is not known.
    const off = risk.onFrom && (old === undefined || risk.strictness(old) === 0) ? ['0', 'OFF'] : [];
    const value = [old ?? [], off].flat().find((choice) => judgeValue(choice, row).refused.length === 0);
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(needed);
}

/** A sentence for each default that may lock clients out after a move from one group to another. */
export function lockOutWarnings(before: Settings, after: Settings): string[] {
  return stricterDefaults(before, after).map(
    ({ name, risk, old, value }) =>
      `${name} is ${value} by default in ${after.family}, and was ${old ?? 'not set'}. ${risk.effect}.`,
  );
}

/** An Aurora instance takes these choices from its cluster's group, which a value in its own group would override. */
export const followsClusterGroup = ({ type, current }: GroupMove): boolean =>
  type === 'parameter' && current.family.startsWith('aurora');

/** For a move to a default group whose values are not known: only `carryParameters` has the right to read them. */
export function knownLockOutWarnings(move: GroupMove): string[] {
  const { current, steps } = move;
  const last = steps.at(-1);
  if (followsClusterGroup(move) || !last) return [];
  if (last.named && !(isDefaultGroup(last.named) && isDefaultGroup(current.name))) return [];
  return Object.entries(RISKS).flatMap(([name, { onFrom = [], effect }]) =>
    onFrom
      .filter((first) => !isFrom(current.family, first) && isFrom(last.family, first))
      .map((first) => `${name} is 1 by default from ${first} on, and was 0 before. ${effect}.`),
  );
}
