// One launch of a built-in script. Its host always comes from what RDS describes, and never from the request.
import { type Database, primaryOf, type Tree } from '../../../core/databases/database';
import { upgradeTimeout } from '../../../core/request/defaults';
import type { RolloutRequest } from '../../../core/request/schema';
import { CLIENT_VARIABLES, type ScriptAccess } from '../../../core/tasks/built-in-scripts';
import type { Fingerprint, Launch } from '../../../core/tasks/ledger';
import type { SqlTaskName } from '../../../core/tasks/sql-task-names';
import type { TaskSpec } from '../../../core/tasks/task-spec';
import { MINUTE } from '../../../core/time';

/** Each launch that a rollout can have: its script, whether it changes anything, and why it runs. */
export const RUNS = {
  'built-in check for jobs': {
    script: 'precheck',
    onlyReads: true,
    stage: 'before-trial',
    why: 'it looks in production for subscriptions and scheduled jobs that the copy would run',
  },
  'built-in precheck': {
    script: 'precheck',
    onlyReads: true,
    stage: 'before-upgrade',
    why: 'it looks inside the database for what would fail the major',
  },
  'built-in analyze': { script: 'analyze', why: "a major loses the planner's statistics" },
  'built-in check-queries': {
    script: 'check-queries',
    onlyReads: true,
    why: "it plans production's statements on the new version",
  },
  'built-in precheck before switchover': {
    script: 'precheck',
    onlyReads: true,
    stage: 'before-switchover',
    why: 'it looks again for what logical replication would not carry',
  },
  'built-in update-extensions': { script: 'update-extensions', why: 'a major leaves extensions on their old versions' },
} as const satisfies Record<string, RunKind>;

export type RunName = keyof typeof RUNS;

export interface RunKind {
  script: SqlTaskName;
  /** It changes nothing, so its launch does not count as a change. */
  onlyReads?: true;
  stage?: string;
  why: string;
}

/** The server that a script connects to, and what the ledger records of it. */
export interface Server extends Pick<Fingerprint, 'resourceId' | 'engineVersion'> {
  host: string;
  port?: number;
}

export interface ScriptRun extends RunKind {
  spec: TaskSpec;
  against: Pick<Fingerprint, 'resourceId' | 'engineVersion'>;
  /** The task definition has certificates of its own. */
  hasCertificate: boolean;
}

/** Scripts that run one after another. */
export interface ScriptsWork {
  /** Those that have not succeeded yet. */
  runs: ScriptRun[];
  /** A success that ended before this does not count. */
  notBefore: number;
  /** The script that is being watched. */
  running?: Launch;
}

/** The endpoint that takes a tree's writes. Undefined while RDS shows none. */
export function serverOf(tree: Tree): Server | undefined {
  const { endpoints, configuration, version }: Database = primaryOf(tree);
  const [host] = endpoints;
  return host
    ? { host, port: configuration?.port, resourceId: tree.named.resourceId, engineVersion: version }
    : undefined;
}

export function scriptRun(
  name: string,
  kind: RunKind,
  { host, port, ...against }: Server,
  { dialect, launch, hasCertificate }: ScriptAccess,
  request: RolloutRequest,
  variables: Record<string, string> = {},
): ScriptRun {
  const client = CLIENT_VARIABLES[dialect];
  const environment = {
    ...variables,
    ROLLOUT_SCRIPT: kind.script,
    ...(kind.stage && { ROLLOUT_STAGE: kind.stage }),
    [client.host]: host,
    ...(port && { [client.port]: String(port) }),
  };
  const spec = { ...launch, name, environment, timeoutMinutes: upgradeTimeout(request) / MINUTE };
  return { ...kind, spec, against, hasCertificate };
}
