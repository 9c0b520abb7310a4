import { type DatabaseRef, isDefaultGroup } from '../../core/databases/database';
import { awsCommand } from '../../core/shell';
import { formatList } from '../../core/text';
import { RECEIVED_NOTHING, swapNames, type WayBack, type WayBackStep, waitUntilAvailable } from '../../core/way-back';

/** A production name that blue has lost. */
export interface MovedName extends DatabaseRef {
  /** What blue is called now. RDS chooses the number in `-oldN`. */
  old: string;
  /** No database took the name, so none has to be moved aside. */
  isFree?: boolean;
}

/** What a switchover did to the production names. */
export interface Switched {
  deploymentId: string;
  engine: string;
  /** Old blue's version, and the parameter group of its primary. */
  from: string;
  parameterGroup?: string;
  primary: MovedName;
  others: MovedName[];
  /** The replicas or readers that kept their names, and so still follow old blue. */
  stayed: string[];
}

/** Old blue gets a new group, since its present one may be green's too, or that of replicas which must stay read-only. */
function makeWritable({ engine, parameterGroup: blueParameterGroup, primary: { old, region } }: Switched): WayBackStep {
  if (!blueParameterGroup) throw new Error(`${old} has no parameter group`);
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
      waitUntilAvailable({ kind: 'instance', id: old, region }),
    ],
  };
}

/** The steps that move green aside from some names, and then give those names to blue. */
export function renameBack(names: readonly MovedName[], noun: string): WayBackStep[] {
  const aside = names.filter(({ isFree }) => !isFree).flatMap((name) => swapNames(name, name.old)[0].commands);
  const back = names.flatMap((name) => swapNames(name, name.old)[1].commands);
  return [
    { text: `Move the new ${noun} aside.`, commands: aside },
    { text: `Give the names to the old ${noun}.`, commands: back },
  ].filter(({ commands }) => commands.length > 0);
}

export function wayBackToBlue(switched: Switched): WayBack {
  const { deploymentId, from, primary, others, stayed } = switched;
  const isAurora = primary.kind === 'cluster';
  const deployment = { 'blue-green-deployment-identifier': deploymentId, region: primary.region };
  return {
    summary: `There is no switch back. The way back to ${from} is to give ${primary.old} its name again, which loses every write since the switchover.`,
    steps: [
      {
        text: `Delete the deployment. That deletes no database${isAurora ? `, and lets ${primary.old} take writes again` : ''}.`,
        commands: [
          awsCommand('rds delete-blue-green-deployment', deployment),
          `while ${awsCommand('rds describe-blue-green-deployments', deployment)} >/dev/null 2>&1; do sleep 10; done`,
        ],
      },
      ...(isAurora ? [] : [makeWritable(switched)]),
      ...swapNames(primary, primary.old).slice(primary.isFree ? 1 : 0),
      ...renameBack(others, isAurora ? 'instances' : 'replicas'),
    ],
    cautions: [
      `${primary.old} ${RECEIVED_NOTHING}, not even what the tasks after it changed.`,
      ...(stayed.length > 0 ? [`No rename is needed for ${formatList(stayed)}, which stayed on old blue.`] : []),
      'Expect 15 to 20 minutes without the database. This works only until old blue is deleted.',
      'The resource ids become the old ones again, so Terraform and IAM policies must follow once more.',
    ],
  };
}
