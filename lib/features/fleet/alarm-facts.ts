import { type Alarm, alarmHistorySince, describeAlarms } from '../../aws/alarms';
import { AwsCallError, orRefusal } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import type { Finding } from '../../core/errors';
import { formatList } from '../../core/text';
import { beforeStart, type Warning } from '../../core/warnings';
import type { AlarmObservation, BakePeriod } from './bake';
import type { Reach } from './reach-facts';
import type { AlarmRef } from './records';
import { alarmInArn, type Ring } from './rings';

type Described = Map<AlarmRef, Alarm | AwsCallError | undefined>;

const awsFor = (reach: Reach, ring: Ring, { isAtHome }: AlarmRef): Aws => reach(isAtHome ? undefined : ring);

/** One call for each account and region. An alarm that does not exist is undefined. */
async function describeEach(reach: Reach, ring: Ring, refs: readonly AlarmRef[]): Promise<Described> {
  const described: Described = new Map();
  for (const first of refs) {
    if (described.has(first)) continue;
    const alike = refs.filter(({ region, isAtHome }) => region === first.region && isAtHome === first.isAtHome);
    const names = [...new Set(alike.map(({ name }) => name))];
    const found = await orRefusal(describeAlarms(awsFor(reach, ring, first), first.region, names));
    for (const ref of alike)
      described.set(ref, found instanceof AwsCallError ? found : found.find(({ name }) => name === ref.name));
  }
  return described;
}

/** Where an alarm may be: where its ARN says, or else in the ring's regions and the request's. */
function candidatesFor(alarm: string, ring: Ring, homeAccount: string): AlarmRef[] {
  const { account, region, name } = alarmInArn(alarm) ?? {};
  if (!region || !name)
    return [...new Set([...ring.regions, ring.place.region])].map((one) => ({ name: alarm, region: one }));
  if (account === ring.place.account) return [{ name, region }];
  return account === homeAccount ? [{ name, region, isAtHome: true }] : [];
}

/** Finds each ring's alarms. CloudWatch answers an unknown name with an empty list, which must not pass for quiet. */
export async function findAlarms(
  reach: Reach,
  rings: readonly Ring[],
): Promise<{ found: AlarmRef[][]; findings: Finding[]; warnings: Warning[] }> {
  const findings: Finding[] = [];
  const warnings: Warning[] = [];
  const found: AlarmRef[][] = [];
  for (const ring of rings) {
    const wanted = ring.alarms.map((alarm) => ({ alarm, refs: candidatesFor(alarm, ring, reach().place.account) }));
    const described = await describeEach(
      reach,
      ring,
      wanted.flatMap(({ refs }) => refs),
    );
    const own = wanted.flatMap(({ alarm, refs }) => {
      const existing = refs.filter((ref) => described.get(ref));
      const inRing = existing.filter(({ region }) => ring.regions.includes(region));
      if (existing.length === 0) findings.push(missingAlarm(alarm, ring, refs));
      return inRing.length > 0 ? inRing : existing;
    });
    for (const ref of own) {
      const alarm = described.get(ref);
      const which = `The alarm ${ref.name} of ring ${ring.name}`;
      if (alarm instanceof AwsCallError)
        findings.push({
          problem: `${which} cannot be read: ${alarm.message}`,
          fix: 'Allow cloudwatch:DescribeAlarms.',
        });
      else if (alarm?.state !== 'OK')
        warnings.push(beforeStart(`${which} is in ${alarm?.state} now, which would stop the fleet.`));
    }
    found.push(own);
  }
  return { found, findings, warnings };
}

function missingAlarm(alarm: string, ring: Ring, refs: readonly AlarmRef[]): Finding {
  const where =
    refs.length > 0 ? `in ${formatList(refs.map(({ region }) => region))}` : "in its account or the deployment's";
  return {
    problem: `Ring ${ring.name} names the alarm ${alarm}, and there is no such metric or composite alarm ${where}.`,
    fix: 'Correct the name, in which letter case counts, or give the ARN.',
  };
}

/** An alarm and its history may date the same change a little differently. */
const CLOCK_TOLERANCE_MS = 1000;

/** Each alarm's state now, and whether it has been raised at any moment of the bake, however briefly. */
export async function observeAlarms(
  reach: Reach,
  ring: Ring,
  refs: readonly AlarmRef[],
  { from, hasPassed }: BakePeriod,
): Promise<AlarmObservation[]> {
  const observations: AlarmObservation[] = [];
  for (const [ref, alarm] of await describeEach(reach, ring, refs)) {
    const name = `${ref.name} (${ref.region})`;
    if (!alarm || alarm instanceof AwsCallError) {
      observations.push({ name, whyUnreadable: alarm?.message ?? 'it no longer exists' });
      continue;
    }
    const history = hasPassed
      ? undefined
      : await orRefusal(alarmHistorySince(awsFor(reach, ring, ref), ref.region, ref.name, from));
    if (history instanceof AwsCallError) {
      observations.push({ name, whyUnreadable: history.message });
      continue;
    }
    const isHistoryBehind = history && (alarm.changedAt ?? 0) > (history.lastChangeAt ?? from) + CLOCK_TOLERANCE_MS;
    observations.push({ name, state: alarm.state, raisedAt: history?.raisedAt, isHistoryBehind });
  }
  return observations;
}
