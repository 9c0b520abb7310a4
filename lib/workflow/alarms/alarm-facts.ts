// The one way in which alarms are read: for a plan, for the guard and for a bake, of one tree or of a ring.
import { type Alarm, alarmHistorySince, describeAlarms } from '../../aws/alarms';
import { AwsCallError, orRefusal } from '../../aws/call-error';
import { Aws, groupBy } from '../../aws/clients';
import { alarmArnIn, alarmInArn, alarmLabel } from '../../core/alarms';
import type { Finding } from '../../core/errors';
import type { Place } from '../../core/request/place';
import { formatList } from '../../core/text';
import { beforeStart, type Warning } from '../../core/warnings';
import type { AlarmObservation } from './observation';

/** An alarm and its history may date the same change a little differently. */
const CLOCK_TOLERANCE_MS = 1000;

/** An alarm outside the databases' account can only be in the deployment's, which needs no role. */
function reaching(aws: Aws, arn: string): Aws {
  const { account, region } = alarmInArn(arn);
  return account === aws.place.account ? aws : new Aws({ partition: aws.place.partition, account, region }, '');
}

/** One call for each account and region. An alarm that does not exist is undefined. */
async function describeEach(aws: Aws, arns: readonly string[]): Promise<Map<string, Alarm | AwsCallError | undefined>> {
  const described = new Map<string, Alarm | AwsCallError | undefined>();
  for (const alike of groupBy(new Set(arns), (arn) => arn.split(':', 5).join())) {
    const names = alike.map((arn) => alarmInArn(arn).name);
    const found = await orRefusal(describeAlarms(reaching(aws, alike[0]), alarmInArn(alike[0]).region, names));
    // By ARN, so that a namesake in the deployment's account cannot stand in for an alarm of a third account.
    for (const arn of alike)
      described.set(arn, found instanceof AwsCallError ? found : found.find((alarm) => alarm.arn === arn));
  }
  return described;
}

/**
 * Each alarm's state now. With `since`, also whether it has been raised at any moment since then, however briefly.
 *
 * @param mayClearUntil An `ALARM` from before `since` does not count if it ended by then.
 */
export async function observeAlarms(
  aws: Aws,
  arns: readonly string[],
  since?: number,
  mayClearUntil?: number,
): Promise<AlarmObservation[]> {
  const observations: AlarmObservation[] = [];
  for (const [arn, alarm] of await describeEach(aws, arns)) {
    const name = alarmLabel(arn);
    if (!alarm || alarm instanceof AwsCallError) {
      observations.push({ name, whyUnreadable: alarm?.message ?? 'it no longer exists' });
      continue;
    }
    const { state, reason, changedAt = 0 } = alarm;
    if (since === undefined || state === 'ALARM') {
      observations.push({ name, state, reason, changedAt });
      continue;
    }
    const history = await orRefusal(
      alarmHistorySince(reaching(aws, arn), alarmInArn(arn).region, alarm.name, since, mayClearUntil),
    );
    if (history instanceof AwsCallError) {
      observations.push({ name, whyUnreadable: history.message });
      continue;
    }
    const { raisedAt, clearedAt, lastChangeAt = since } = history;
    const isHistoryBehind = changedAt > lastChangeAt + CLOCK_TOLERANCE_MS;
    observations.push({
      name,
      state,
      reason: raisedAt ? history.reason : reason,
      raisedAt,
      clearedAt,
      isHistoryBehind,
    });
  }
  return observations;
}

export interface NamedAlarms {
  /** Who names them: "the request" or "ring dev". */
  owner: string;
  alarms: readonly string[];
  /** Where a name is looked for first. The region of the request comes last. */
  regions: readonly string[];
  /** Completes "The alarm is in ALARM now, ...". */
  effect: string;
  /** A bake will read their history, which needs a right of its own. */
  isBaked: boolean;
}

/** Finds the alarms for a plan. CloudWatch answers an unknown name with an empty list, which must not pass for quiet. */
export async function findAlarms(
  aws: Aws,
  { owner, alarms, regions, effect, isBaked }: NamedAlarms,
  place: Place = aws.place,
): Promise<{ arns: string[]; findings: Finding[]; warnings: Warning[] }> {
  const wanted = [...new Set(alarms)].map((alarm) => ({
    alarm,
    candidates: [...new Set([...regions, place.region].map((region) => alarmArnIn({ ...place, region }, alarm)))],
  }));
  const described = await describeEach(
    aws,
    wanted.flatMap(({ candidates }) => candidates),
  );
  const findings: Finding[] = [];
  const warnings: Warning[] = [];
  const arns = wanted.flatMap(({ alarm, candidates }) => {
    const existing = candidates.filter((arn) => described.get(arn));
    const nearest = existing.filter((arn) => regions.includes(alarmInArn(arn).region));
    if (existing.length === 0) {
      const where = formatList(candidates.map((arn) => alarmInArn(arn).region));
      findings.push({
        problem: `The alarms of ${owner} include ${alarm}, and there is no such metric or composite alarm in ${where}.`,
        fix: "Correct the name, in which letter case counts, or give an ARN in the databases' account or the deployment's.",
      });
    }
    return nearest.length > 0 ? nearest : existing;
  });
  for (const arn of arns) {
    const alarm = described.get(arn);
    const which = `The alarm ${alarmInArn(arn).name} of ${owner}`;
    if (alarm instanceof AwsCallError)
      findings.push({ problem: `${which} cannot be read: ${alarm.message}`, fix: 'Allow cloudwatch:DescribeAlarms.' });
    else if (alarm?.state === 'ALARM') warnings.push(beforeStart(`${which} is in ALARM now, ${effect}.`));
    else if (alarm?.state !== 'OK')
      warnings.push(beforeStart(`${which} is in ${alarm?.state} now, and no bake passes until it reads OK.`));
  }
  for (const arn of isBaked ? new Set(arns) : []) {
    if (described.get(arn) instanceof AwsCallError) continue;
    const { region, name } = alarmInArn(arn);
    const history = await orRefusal(alarmHistorySince(reaching(aws, arn), region, name, Date.now()));
    if (history instanceof AwsCallError)
      findings.push({
        problem: `A bake needs the history of the alarm ${name} of ${owner}, which cannot be read: ${history.message}`,
        fix: 'Allow cloudwatch:DescribeAlarmHistory.',
      });
  }
  return { arns: [...new Set(arns)], findings, warnings };
}
