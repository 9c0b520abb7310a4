import type { BlueGreenPlan } from '../../core/databases/blue-green';
import { type DatabaseKey, isDefaultGroup, refOf } from '../../core/databases/database';
import { awsCommand } from '../../core/shell';
import { swapNames, type WayBack, type WayBackStep } from '../../core/way-back';

/** A group of its own, since blue's may be green's too, or that of replicas which must stay read-only. */
function makeWritable(
  { engine, members: [{ key, blueParameterGroup = '' }] }: BlueGreenPlan,
  old: string,
): WayBackStep {
  const { region } = refOf(key);
  const group = `${old}-writable`;
  const description = `Lets ${old} take writes`;
  const parameter = engine === 'postgres' ? 'default_transaction_read_only' : 'read_only';
  const instance = { 'db-instance-identifier': old, region };
  return {
    text: `Give ${old} a parameter group in which ${parameter} is 0. The rename below reboots it, which applies the group.`,
    commands: [
      isDefaultGroup(blueParameterGroup)
        ? awsCommand('rds create-db-parameter-group', {
            'db-parameter-group-name': group,
            'db-parameter-group-family': blueParameterGroup.replace('default.', ''),
            description,
            region,
          })
        : awsCommand('rds copy-db-parameter-group', {
            'source-db-parameter-group-identifier': blueParameterGroup,
            'target-db-parameter-group-identifier': group,
            'target-db-parameter-group-description': description,
            region,
          }),
      awsCommand('rds modify-db-parameter-group', {
        'db-parameter-group-name': group,
        parameters: `ParameterName=${parameter},ParameterValue=0,ApplyMethod=pending-reboot`,
        region,
      }),
      awsCommand('rds modify-db-instance', { 'db-parameter-group-name': group, ...instance }),
    ],
  };
}

/** @param oldNames What each member's old blue is called now. RDS chooses the number in `-oldN`. */
export function wayBackToBlue(
  plan: BlueGreenPlan,
  deploymentId: string,
  oldNames: Readonly<Record<DatabaseKey, string>>,
): WayBack {
  const [primary, ...others] = plan.members.flatMap(({ key }) =>
    oldNames[key] ? { ...refOf(key), old: oldNames[key] } : [],
  );
  if (!primary || !oldNames[plan.members[0].key])
    return { summary: 'There is no switch back, and RDS no longer lists old blue.', steps: [], cautions: [] };
  const isAurora = primary.kind === 'cluster';
  const swaps = others.map((member) => swapNames(member, member.old));
  const renames = (text: string, index: number): WayBackStep => ({
    text,
    commands: swaps.flatMap((swap) => swap[index]?.commands ?? []),
  });
  const noun = isAurora ? 'instances' : 'replicas';
  return {
    summary: `There is no switch back. The way back to ${plan.from} is to give ${primary.old} its name again, which loses every write since the switchover.`,
    steps: [
      {
        text: `Delete the deployment. That deletes no database${isAurora ? `, and lets ${primary.old} take writes again` : ''}.`,
        commands: [
          awsCommand('rds delete-blue-green-deployment', {
            'blue-green-deployment-identifier': deploymentId,
            region: primary.region,
          }),
        ],
      },
      ...(isAurora ? [] : [makeWritable(plan, primary.old)]),
      ...swapNames(primary, primary.old),
      ...(others.length > 0
        ? [
            renames(`Move the new ${noun} aside.`, 0),
            renames(`When they are available, give the old ${noun} their names.`, 1),
          ]
        : []),
    ],
    cautions: [
      `${primary.old} has received nothing since the switchover, not even what the tasks after it changed.`,
      'Expect 15 to 20 minutes without the database. This works only until old blue is deleted.',
      'The resource ids become the old ones again, so Terraform and IAM policies must follow once more.',
    ],
  };
}
