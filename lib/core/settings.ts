import { parseArn } from './arn';
import type { Database } from './databases/database';

/** What a deployment may touch. Each entry is a name or an ARN, and `*` matches any run of characters. */
export interface AllowLists {
  /**
   * Instances, clusters, cluster members and global clusters that may be upgraded, snapshotted and rebooted.
   * A bare name holds in every region.
   * @default none
   */
  readonly databases?: readonly string[];
  /**
   * ECS clusters that tasks may run in.
   * @default none
   */
  readonly ecsClusters?: readonly string[];
  /**
   * Task definition families that may run.
   * @default none
   */
  readonly taskFamilies?: readonly string[];
  /**
   * The task and execution roles of those tasks. A bare name includes the role's path, if it has one.
   * @default none
   */
  readonly passableRoles?: readonly string[];
}

export interface AllowedTags {
  /**
   * Allows, besides `databases`, every database that has all of these tags. Each replica and member needs them too.
   * Whoever may set these tags on a database can thereby let the deployment upgrade it.
   * @default none
   */
  readonly databaseTags?: Readonly<Record<string, string>>;
}

/** A role, usually in another account, that a request may name in `roleArn`. */
export interface AssumableRole {
  readonly roleArn: string;
  /** @default no external id is sent */
  readonly externalId?: string;
}

/** Capabilities that add functions and permissions to a deployment, and so are off unless it asks for them. */
export interface Switches {
  /**
   * Whether a request may replace a task's command or add to its environment. Whoever can start an execution can
   * then run any command with that task's role and secrets.
   * @default false
   */
  readonly allowTaskOverrides?: boolean;
  /**
   * Whether a request may be a trial, which restores a copy of one of `databases`, upgrades that and deletes it.
   * @default false
   */
  readonly trials?: boolean;
  /**
   * Whether a request may have `carryParameters`. The workflow may then create and fill groups named `rds-rollout-*`.
   * @default false
   */
  readonly carryParameters?: boolean;
  /**
   * Whether a request may have `rings`. It adds a function that lists databases, reads alarms and starts executions.
   * @default false
   */
  readonly fleets?: boolean;
  /**
   * Whether a request may have `"strategy": "blue-green"`. It adds one function, which RDS requires to have the right
   * to create, modify and promote any database in the account. It can delete none.
   * @default false
   */
  readonly blueGreen?: boolean;
  /**
   * Whether a request may have `rollBack`. It adds one function, which restores and renames `databases`, and can delete
   * no database.
   * @default false
   */
  readonly rollbacks?: boolean;
  /**
   * Whether a request may have `instanceClass` or `applyPending`. It adds one function, which resizes, fails over,
   * reboots and patches `databases`.
   * @default false
   */
  readonly maintenance?: boolean;
}

/** Every switch, with its default. */
export function switchesIn(given: Switches): Required<Switches> {
  return {
    blueGreen: given.blueGreen ?? false,
    allowTaskOverrides: given.allowTaskOverrides ?? false,
    trials: given.trials ?? false,
    carryParameters: given.carryParameters ?? false,
    fleets: given.fleets ?? false,
    maintenance: given.maintenance ?? false,
    rollbacks: given.rollbacks ?? false,
  };
}

/** What the construct tells the workflow. It is part of the definition, so a redeploy leaves a running one alone. */
export interface Settings extends AllowLists, AllowedTags, Switches {
  readonly roles: readonly AssumableRole[];
  readonly showTaskLogs: boolean;
  /** Whether `databaseAccess` has any entry. The workflow finds each by its task definitions. */
  readonly hasDatabaseAccess?: boolean;
  /** Whether the functions' roles have a permissions boundary, which a plan then checks. */
  readonly hasBoundary?: boolean;
}

/** Matches as IAM does, so that what it would deny halfway is refused at the start. */
export function isAllowed(patterns: readonly string[] | undefined, arn: string): boolean {
  const name = parseArn(arn)?.resource.replace(/^[^:/]+[:/]/, '') ?? arn;
  return (patterns ?? []).some((pattern) => {
    const expression = pattern
      .replace(/[.+^${}()|[\]\\]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
    return new RegExp(`^${expression}$`).test(pattern.startsWith('arn:') ? arn : name);
  });
}

/** Whether `tags` has every one of `wanted`. Wanting none matches nothing. */
export function hasTags(tags: Database['tags'], wanted: Database['tags'] = {}): boolean {
  const entries = Object.entries(wanted);
  return entries.length > 0 && entries.every(([key, value]) => tags[key] === value);
}

export function isDatabaseAllowed(
  { databases, databaseTags }: AllowLists & AllowedTags,
  { arn, tags }: Database,
): boolean {
  return isAllowed(databases, arn) || hasTags(tags, databaseTags);
}
