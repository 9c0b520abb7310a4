import { type Alarm, describeAlarms } from '../../aws/alarms';
import { type Aws, groupBy } from '../../aws/clients';
import { describeMajors } from '../../aws/rds-listing';
import type { Database } from '../../core/databases/database';
import { familyOf } from '../../core/plan/order-rules';
import { unlessDenied } from './denied';

/** The support dates of these databases' engines, and the name and state of each alarm in `alarmRegions`. */
export async function captureFleetFacts(
  aws: Aws,
  databases: readonly Database[],
  alarmRegions: readonly string[],
): Promise<{ estate: object; notes: string[] }> {
  const notes = new Set<string>();
  const supported = databases.filter((database) => database.region && familyOf(database));
  const DBMajorEngineVersions: object[] = [];
  for (const [{ region, engine }] of groupBy(supported, ({ engine }) => engine)) {
    const majors = await unlessDenied(describeMajors(aws, region, engine), 'the file has no support dates', notes);
    DBMajorEngineVersions.push(...(majors ?? []));
  }

  const alarms: Alarm[] = [];
  for (const region of alarmRegions)
    alarms.push(...((await unlessDenied(describeAlarms(aws, region), 'the file has no alarms', notes)) ?? []));
  const described = (wantsComposite: boolean): object[] =>
    alarms
      .filter(({ isComposite }) => isComposite === wantsComposite)
      .map(({ name, arn, state }) => ({ AlarmName: name, AlarmArn: arn, StateValue: state }));
  return {
    estate: { DBMajorEngineVersions, MetricAlarms: described(false), CompositeAlarms: described(true) },
    notes: [...notes],
  };
}
