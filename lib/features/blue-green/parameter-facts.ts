// What a blue/green plan needs to know of the parameter groups on each side.
import type { Aws } from '../../aws/clients';
import { describeParameters } from '../../aws/parameter-groups';
import { describeGroup } from '../../aws/rds-facts';
import type { BlueGreenPlan } from '../../core/databases/blue-green';
import { type Database, isDefaultGroup, refOf } from '../../core/databases/database';
import { groupKey } from '../../core/plan/group-context';
import { SECOND } from '../../core/time';
import type { Draft } from '../../workflow/planning/draft';
import { fetchEach } from '../../workflow/planning/upgrade-facts';
import { createSettings } from './decisions';
import type { Parameters } from './parameter-checks';

/** Only a PostgreSQL replica's delay is in a parameter. MySQL's is set in SQL. */
export async function withApplyDelays(aws: Aws, plan: BlueGreenPlan): Promise<BlueGreenPlan> {
  if (plan.engine !== 'postgres') return plan;
  const [primary, ...replicas] = plan.members;
  const { region } = refOf(primary.key);
  const names = replicas.flatMap(({ blueParameterGroup: name }) => (name && !isDefaultGroup(name) ? name : []));
  const groups = await fetchEach(names, String, (name) => describeParameters(aws, { type: 'parameter', region, name }));
  const withDelay = replicas.map((member) => {
    const delay = member.blueParameterGroup && groups.get(member.blueParameterGroup)?.get('recovery_min_apply_delay');
    return delay && Number(delay.value) > 0 ? { ...member, applyDelaySeconds: Number(delay.value) / SECOND } : member;
  });
  return { ...plan, members: [primary, ...withDelay] };
}

export async function findMissingDefaultGroups(aws: Aws, plan: BlueGreenPlan): Promise<string[] | undefined> {
  const { parameterGroup, clusterParameterGroup } = createSettings(plan);
  const { region } = refOf(plan.members[0].key);
  const missing: string[] = [];
  for (const [type, name] of [
    ['parameter', parameterGroup],
    ['cluster parameter', clusterParameterGroup],
  ] as const)
    if (name && isDefaultGroup(name) && !(await describeGroup(aws, { type, region, name }))) missing.push(name);
  return missing.length > 0 ? missing : undefined;
}

export async function readParameters(
  aws: Aws,
  { replication, members: [{ blueParameterGroup, greenGroups }] }: BlueGreenPlan,
  { kind, region }: Database,
  { carried }: Draft,
): Promise<Parameters> {
  const valuesIn = async (name: string | undefined): Promise<Parameters['blue'] | undefined> => {
    // Physical replication depends on no parameter.
    if (!name || isDefaultGroup(name) || replication === 'physical') return {};
    const group = { type: kind === 'cluster' ? 'cluster parameter' : 'parameter', region, name } as const;
    // A carried group may not exist yet, or be only half made.
    const toCarry = carried?.groups.find((other) => groupKey(other) === groupKey(group));
    if (toCarry) return toCarry.settings;
    const found = await describeParameters(aws, group);
    return found && Object.fromEntries([...found].map(([parameter, { value }]) => [parameter, value]));
  };
  const blue = (await valuesIn(blueParameterGroup)) ?? {};
  const green = greenGroups.parameter === blueParameterGroup ? blue : await valuesIn(greenGroups.parameter);
  // Another check reports a group that is missing.
  return { blue, green: green ?? blue };
}
