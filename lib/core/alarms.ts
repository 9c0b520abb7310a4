// The CloudWatch alarms that a request names, and what a rollout remembers of them.
import { parseArn } from './arn';
import type { Place } from './request/place';

/** What an alarm read at every look from `at` to `lastAt`. */
export interface AlarmReading {
  /** Its name and region. */
  alarm: string;
  /** `OK`, `ALARM`, `INSUFFICIENT_DATA` or `UNREADABLE`. */
  state: string;
  at: string;
  lastAt: string;
  /** CloudWatch's own words, for any state but `OK`. */
  reason?: string;
}

/** The time for which the alarms are watched after the last change. */
export interface BakeResult {
  minutes: number;
  /** When every alarm first read `OK`. */
  startedAt?: string;
  passedAt?: string;
}

/** A change that no bake has passed yet. */
export interface OwedBake {
  /** The execution that made the change. */
  by: string;
  /** The version that its rollout led to. */
  version?: string;
}

/** An upgrade's bake is kept apart from a deploy's, so that a deploy neither waits for it nor stands in for it. */
export type OwedBakes = Partial<Record<'databases' | 'tasks', OwedBake>>;

/** An alarm that is given by name is taken to be in this place. */
export const alarmArnIn = ({ partition, account, region }: Place, alarm: string): string =>
  parseArn(alarm) ? alarm : `arn:${partition}:cloudwatch:${region}:${account}:alarm:${alarm}`;

export function alarmInArn(arn: string): { account: string; region: string; name: string } {
  const parsed = parseArn(arn);
  if (!parsed) throw new Error(`${arn} is not the ARN of an alarm`);
  return { account: parsed.account, region: parsed.region, name: parsed.resource.replace(/^alarm:/, '') };
}

/** "errors (us-east-2)" */
export function alarmLabel(arn: string): string {
  const { name, region } = alarmInArn(arn);
  return `${name} (${region})`;
}
