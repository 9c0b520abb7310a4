import type { BlueGreenPlan } from '../../core/databases/blue-green';
import { type Database, isDefaultGroup } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import { accepts } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import { beforeStart, type Warning } from '../../core/warnings';

/** The values that are set in the primary's parameter group, or Aurora's cluster parameter group, on each side. */
export interface Parameters {
  blue: Readonly<Record<string, string | undefined>>;
  green: Readonly<Record<string, string | undefined>>;
}

const isOn = (value: string | undefined): boolean => /^(1|on|true)$/i.test(value ?? '');
const preloads = (values: Parameters['blue'], library: string): boolean =>
  (values.shared_preload_libraries ?? '').split(/[\s,'"]+/).includes(library);

export function* parameterFindings(plan: BlueGreenPlan, blue: Database, parameters: Parameters): Generator<Finding> {
  yield* replicationFindings(plan, blue, parameters.blue);
  const greenGroup = plan.members[0].greenGroups.parameter;
  const inGreen = (problem: string, change: string): Finding => ({
    problem,
    fix: `${change} in ${greenGroup}, or map blue's group to one that has that.`,
  });
  if (plan.replication === 'logical') {
    if (parameters.green.max_logical_replication_workers === '0')
      yield inGreen(
        'Green needs a logical replication worker for each database, and would have none.',
        'Raise max_logical_replication_workers',
      );
    if (preloads(parameters.blue, 'pgaudit') && !preloads(parameters.green, 'pgaudit'))
      yield inGreen(
        `${blue.id} preloads pgaudit, and RDS needs green to do so too.`,
        'Add pgaudit to shared_preload_libraries',
      );
  } else if (plan.replication === 'binlog') {
    const [before, after] = [parameters.blue, parameters.green].map((side) => side.lower_case_table_names || '0');
    if (before !== after)
      yield inGreen(
        `lower_case_table_names is ${before} on ${blue.id}, and would be ${after} on green.`,
        `Set it to ${before}`,
      );
    if (isOn(parameters.green.event_scheduler))
      yield inGreen(
        'event_scheduler would be on in green, where events would write beside replication.',
        'Set it to OFF until after the switchover',
      );
    if (plan.upgradesAfterCreate && isOn(parameters.blue.event_scheduler)) {
      yield {
        problem: `event_scheduler is on in ${plan.members[0].blueParameterGroup}, which green would have until it is upgraded, so events would write beside replication.`,
        fix: 'Set it to OFF there until green is ready, or set "strategy": "in-place".',
      };
    }
  }
}

/** These take a reboot of blue, which is its owner's to time. */
function* replicationFindings(plan: BlueGreenPlan, blue: Database, values: Parameters['blue']): Generator<Finding> {
  const isLogical = plan.replication === 'logical';
  if (!isLogical && plan.engine !== 'aurora-mysql') return;
  const { name: group = 'default.', status = 'in-sync' } = blue.groups.parameter ?? {};
  const noun = blue.kind === 'cluster' ? 'cluster parameter group' : 'parameter group';
  const reboot = `Put it in force with a request of its own, {"database": "${blue.id}", "applyPending": ["parameters"]}, or reboot ${blue.kind === 'cluster' ? `the writer of ${blue.id}` : blue.id} yourself.`;
  const where = isDefaultGroup(group) ? `in a custom ${noun}, and attach that` : `in the ${noun} ${group}`;
  const needs = (name: string, value: string): Finding => ({
    problem: `RDS needs ${name} to be ${value} on ${blue.id} to make green, and it is ${values[name] || 'not set'}.`,
    fix: `Set it ${where}. ${reboot}`,
  });

  if (!isLogical && /^(off)?$/i.test(values.binlog_format ?? '')) yield needs('binlog_format', 'ROW');
  if (isLogical && !isOn(values['rds.logical_replication'])) yield needs('rds.logical_replication', '1');
  if (isLogical && blue.kind === 'cluster' && !isOn(values.synchronous_commit || 'on'))
    yield needs('synchronous_commit', 'on');
  for (const name of isLogical ? ['max_replication_slots', 'max_wal_senders'] : [])
    if (values[name] === '0') yield needs(name, 'at least the number of its databases');
  const isWriterInSync =
    blue.kind === 'cluster' && status === 'pending-reboot' && !blue.partsPendingReboot?.includes(blue.writer ?? '');
  if (status !== 'in-sync' && !isWriterInSync)
    yield {
      problem: `The ${noun} ${group} is ${status} on ${blue.id}, and RDS makes green only when it is in-sync.`,
      fix: reboot,
    };
}

/** A library that is preloaded may still be unused, which only SQL can tell. */
export function* parameterWarnings({ replication }: BlueGreenPlan, { blue }: Parameters): Generator<Warning> {
  if (replication !== 'logical') return;
  for (const library of ['pglogical', 'pgactive', 'pg_partman_bgw'].filter((name) => preloads(blue, name)))
    yield beforeStart(`Blue preloads ${library}, which must not be in use while green replicates.`);
}

/** pg_cron's workers write even where green is read-only, and what they write there becomes production's data. */
export function* jobFindings(plan: BlueGreenPlan, { green }: Parameters, request: RolloutRequest): Generator<Finding> {
  if (plan.replication !== 'logical' || !preloads(green, 'pg_cron') || accepts(request, 'copy-runs-jobs')) return;
  if (/^(0|off|false)$/i.test(green['cron.launch_active_jobs'] ?? 'on')) return;
  yield {
    problem:
      "Green would load pg_cron, and run production's jobs a second time. What they write can break replication, and stays after the switchover.",
    fix: `Give green a group without pg_cron in shared_preload_libraries, or with cron.launch_active_jobs off, until the switchover. If there are no jobs, add "copy-runs-jobs" to accept.`,
  };
}
