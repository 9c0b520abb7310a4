import type { BlueGreenDeployment, Event, SwitchoverDetail } from '@aws-sdk/client-rds';
import { arnOf, type Place, parseArn } from '../../arn';
import type { Cluster, Instance } from '../database';
import type { Rds } from '../rds';
import { isAurora, majorOf } from '../versions';

export type Member = Instance | Cluster;

/** One entry of `SwitchoverDetails`, with the databases that it is about. They keep their row when they are renamed. */
export interface Row {
  detail: SwitchoverDetail;
  blue?: Member;
  green?: Member;
}

export function usesLogicalReplication({ engine, version }: Member, targetVersion: string): boolean {
  if (!engine.includes('postgres')) return false;
  return isAurora(engine) || majorOf(engine, version) !== majorOf(engine, targetVersion);
}

export class Deployment implements Place {
  /** The class that the create call named. */
  targetClass?: string;
  readonly region: string;
  readonly account: string;
  readonly events: Event[] = [];
  /** The first is the source's. */
  readonly rows: Row[];
  /** From when green replicates, and until when it is far behind, in epoch milliseconds. */
  replication?: { from: number; behindUntil: number };
  /** RDS knows this, and refuses a switchover, whether or not a describe shows it. */
  isDegraded = false;

  constructor(
    private readonly rds: Rds,
    readonly data: BlueGreenDeployment,
  ) {
    const { region, account } = arnOf(data.Source);
    this.region = region;
    this.account = account;
    const details = data.SwitchoverDetails ?? [];
    const own = details.find(({ SourceMember }) => SourceMember === data.Source);
    const first = own ?? { SourceMember: data.Source, TargetMember: data.Target };
    this.rows = [first, ...details.filter((detail) => detail !== own)].map((detail) => ({
      detail,
      blue: this.#find(detail.SourceMember),
      green: this.#find(detail.TargetMember),
    }));
  }

  get blue(): Member | undefined {
    return this.rows[0]?.blue;
  }

  get green(): Member | undefined {
    return this.rows[0]?.green;
  }

  get greens(): Member[] {
    return this.rows.flatMap(({ green }) => (green && this.#exists(green) ? green : []));
  }

  get members(): Member[] {
    return [...this.rows.flatMap(({ blue }) => blue ?? []), ...this.greens];
  }

  get isLogical(): boolean {
    return Boolean(this.blue && this.green && usesLogicalReplication(this.blue, this.green.version));
  }

  /** Whether green still takes blue's changes, which it may do without being listed as a replica. */
  get isFollowing(): boolean {
    if (this.green?.source) return this.green.source === this.blue;
    const isOpen = !['SWITCHOVER_COMPLETED', 'DELETING'].includes(this.data.Status ?? '');
    return isOpen && this.rds.world.follows('logical-green-is-no-replica');
  }

  /** What a describe shows now. */
  get description(): BlueGreenDeployment {
    const SwitchoverDetails = this.rows.map((row) => ({
      SourceMember: row.blue?.arn ?? row.detail.SourceMember,
      TargetMember: row.green?.arn ?? row.detail.TargetMember,
      Status: this.#missingFrom(row) ?? row.detail.Status,
    }));
    const [first] = SwitchoverDetails;
    return { ...this.data, Source: first?.SourceMember, Target: first?.TargetMember, SwitchoverDetails };
  }

  setRows(Status: string, rows = this.rows): void {
    for (const { detail } of rows) detail.Status = Status;
  }

  emit(Message: string): void {
    const { BlueGreenDeploymentIdentifier: SourceIdentifier } = this.data;
    this.events.push({ SourceIdentifier, SourceType: 'blue-green-deployment', Date: this.rds.world.date, Message });
  }

  #missingFrom({ blue, green }: Row): string | undefined {
    if (blue && !this.#exists(blue)) return 'MISSING_SOURCE';
    return green && !this.#exists(green) ? 'MISSING_TARGET' : undefined;
  }

  #exists(member: Member): boolean {
    return this.#find(member.arn) === member;
  }

  #find(arn = ''): Member | undefined {
    const type = parseArn(arn)?.type;
    if (type === 'db') return this.rds.instances.get(arn, this);
    return type === 'cluster' ? this.rds.clusters.get(arn, this) : undefined;
  }
}
