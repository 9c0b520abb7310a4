import type * as sdk from '@aws-sdk/client-cloudwatch';
import { arnOf, isSamePlace, type Place } from './arn';
import { AwsError } from './wire/aws-error';
import { pageOf } from './wire/paging';
import type { Context, Operation } from './wire/service';
import type { World } from './world';

const MAX_NAMES = 100;
const MAX_RECORDS = 100;
const DEFAULT_RECORDS = 50;
const HISTORY_KEPT_MS = 30 * 24 * 3600 * 1000;
const HISTORY_LAG_MS = 5 * 60 * 1000;

interface Alarm extends Place {
  type: sdk.AlarmType;
  data: sdk.MetricAlarm & sdk.CompositeAlarm;
  history: sdk.AlarmHistoryItem[];
  /** CloudWatch keeps the history of an alarm that is deleted. */
  isDeleted?: boolean;
}

const invalid = (message: string): AwsError => new AwsError('ValidationError', message);

function page<T>(
  all: readonly T[],
  { NextToken, MaxRecords = DEFAULT_RECORDS }: { NextToken?: string; MaxRecords?: number },
): { items: T[]; next?: string } {
  if (MaxRecords < 1 || MaxRecords > MAX_RECORDS) throw invalid(`MaxRecords must be from 1 to ${MAX_RECORDS}.`);
  return pageOf(all, NextToken, MaxRecords, (message) => new AwsError('InvalidNextToken', message));
}

function changeState(
  world: World,
  { type, data, history }: Alarm,
  stateValue: sdk.StateValue,
  stateReason: string,
): void {
  if (data.StateValue === stateValue) return;
  const states = { oldState: { stateValue: data.StateValue }, newState: { stateValue, stateReason } };
  history.push({
    AlarmName: data.AlarmName,
    AlarmType: type,
    Timestamp: world.date,
    HistoryItemType: 'StateUpdate',
    HistorySummary: `Alarm updated from ${data.StateValue} to ${stateValue}`,
    HistoryData: JSON.stringify({ version: '1.0', ...(!world.follows('alarm-history-has-no-states') && states) }),
  });
  Object.assign(data, {
    StateValue: stateValue,
    StateReason: stateReason,
    StateUpdatedTimestamp: world.date,
    StateTransitionedTimestamp: world.date,
  });
}

function loadAlarm(world: World, type: sdk.AlarmType, listed: Alarm['data']): Alarm {
  const { region, account, name } = arnOf(listed.AlarmArn);
  const since = listed.StateUpdatedTimestamp ?? new Date(world.startedAt - HISTORY_KEPT_MS);
  const defaults = { StateUpdatedTimestamp: since, StateTransitionedTimestamp: since, StateValue: 'OK' } as const;
  const alarm: Alarm = { region, account, type, data: { AlarmName: name, ...defaults, ...listed }, history: [] };
  const {
    raisedAt,
    noDataAt,
    clearedAt,
    deletedAt,
    reason = listed.StateReason,
  } = world.estate.simulate.alarms[name] ?? {};
  const changes = { ALARM: raisedAt, INSUFFICIENT_DATA: noDataAt, OK: clearedAt };
  for (const [state, seconds] of Object.entries(changes)) {
    const why = (state === 'ALARM' && reason) || `simulate.alarms set it to ${state}.`;
    if (seconds !== undefined) world.after(seconds, () => changeState(world, alarm, state as sdk.StateValue, why));
  }
  if (deletedAt !== undefined) world.after(deletedAt, () => Object.assign(alarm, { isDeleted: true }));
  return alarm;
}

/** Alarms and their history. They evaluate no metric and no rule: only `simulate.alarms` changes their state. */
export function alarmOperations(world: World): Record<string, Operation> {
  const alarms = [
    ...world.estate.MetricAlarms.map((listed) => loadAlarm(world, 'MetricAlarm', listed)),
    ...world.estate.CompositeAlarms.map((listed) => loadAlarm(world, 'CompositeAlarm', listed)),
  ];
  // As on AWS, composite alarms are left out unless they are asked for, and an unknown name is no error.
  const visibleTo = (caller: Context, types: sdk.AlarmType[] = ['MetricAlarm']): Alarm[] =>
    alarms.filter((alarm) => isSamePlace(alarm, caller) && types.includes(alarm.type));

  return {
    DescribeAlarms(input: sdk.DescribeAlarmsInput, caller: Context): sdk.DescribeAlarmsOutput {
      const { AlarmNames, AlarmNamePrefix = '', StateValue } = input;
      if (AlarmNames && AlarmNamePrefix) throw invalid('AlarmNames and AlarmNamePrefix cannot be used together.');
      if ((AlarmNames?.length ?? 0) > MAX_NAMES) throw invalid(`AlarmNames must have at most ${MAX_NAMES} members.`);
      const matches = visibleTo(caller, input.AlarmTypes).filter(
        ({ isDeleted, data: { AlarmName = '', StateValue: state } }) =>
          !isDeleted &&
          (!AlarmNames?.length || AlarmNames.includes(AlarmName)) &&
          AlarmName.startsWith(AlarmNamePrefix) &&
          state === (StateValue ?? state),
      );
      const { items, next } = page(matches, input);
      const ofType = (wanted: sdk.AlarmType): Alarm['data'][] =>
        items.filter(({ type }) => type === wanted).map(({ data }) => data);
      return { MetricAlarms: ofType('MetricAlarm'), CompositeAlarms: ofType('CompositeAlarm'), NextToken: next };
    },

    DescribeAlarmHistory(input: sdk.DescribeAlarmHistoryInput, caller: Context): sdk.DescribeAlarmHistoryOutput {
      const from = Math.max(Number(input.StartDate ?? 0), world.now - HISTORY_KEPT_MS);
      const lagMs = world.follows('alarm-history-lags') ? HISTORY_LAG_MS : 0;
      const to = Math.min(Number(input.EndDate ?? world.now), world.now - lagMs);
      const oldestFirst = visibleTo(caller, input.AlarmTypes)
        .filter(({ data }) => data.AlarmName === (input.AlarmName ?? data.AlarmName))
        .flatMap(({ history }) => history)
        .filter(({ HistoryItemType }) => HistoryItemType === (input.HistoryItemType ?? HistoryItemType))
        .filter(({ Timestamp }) => from <= Number(Timestamp) && Number(Timestamp) <= to)
        .sort((a, b) => Number(a.Timestamp) - Number(b.Timestamp));
      const { items, next } = page(input.ScanBy === 'TimestampAscending' ? oldestFirst : oldestFirst.reverse(), input);
      return { AlarmHistoryItems: items, NextToken: next };
    },
  };
}
