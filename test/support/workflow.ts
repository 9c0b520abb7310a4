// Runs the synthesized definition and the bundled handlers, so these helpers need a build.
import { unwrapCause } from '../../lib/core/errors';
import { mergeEstates } from '../../lib/rehearsal/model';
import { Stage } from '../../lib/rehearsal/stage';

export function stageOf(estate, options = {}) {
  return Stage.create(mergeEstates([{ name: 'estate', content: JSON.parse(JSON.stringify(estate)) }]), options);
}

export function endingOf({ status, error, cause, output, startedAt, stoppedAt }) {
  return {
    status,
    error,
    cause: cause && unwrapCause(cause),
    result: output && JSON.parse(output),
    seconds: (stoppedAt - startedAt) / 1000,
  };
}

export async function runOn(stage, request) {
  return endingOf(await stage.finish(stage.start(request)));
}

/** One request on a fresh estate. */
export async function rollout(estate, request, options = {}) {
  const stage = await stageOf(estate, options);
  return { stage, ...(await runOn(stage, request)) };
}

const nameIn = (input) => input.DBInstanceIdentifier ?? input.DBClusterIdentifier ?? input.GlobalClusterIdentifier;

/** Every call that changed a database or launched a task, in order, as `app@17.11`, `reboot app` or `run migrate:1`. */
export function changes(stage) {
  return stage.model.calls.flatMap(({ action, input, error }) => {
    if (error) return [];
    if (action === 'ecs:RunTask') return [`run ${input.taskDefinition.split('/').at(-1)}`];
    if (action === 'rds:ApplyPendingMaintenanceAction') return [`patch ${input.ResourceIdentifier.split(':').at(-1)}`];
    if (action.endsWith('BlueGreenDeployment')) return [`${/^rds:([A-Z][a-z]+)/.exec(action)[1].toLowerCase()} green`];
    if (action.endsWith('ParameterGroup')) return [`${/^rds:([A-Z][a-z]+)/.exec(action)[1].toLowerCase()} group`];
    if (input.EngineVersion && action.startsWith('rds:Modify')) return [`${nameIn(input)}@${input.EngineVersion}`];
    if (input.DBInstanceClass && action === 'rds:ModifyDBInstance') return [`resize ${nameIn(input)}`];
    if (action === 'rds:FailoverDBCluster') return [`fail over to ${input.TargetDBInstanceIdentifier}`];
    const verb = { Modify: 'attach', Create: 'snapshot', Reboot: 'reboot' }[
      /^rds:(Modify|Create|Reboot)/.exec(action)?.[1]
    ];
    return verb ? [`${verb} ${nameIn(input)}`] : [];
  });
}

export const callsOf = (stage, action) => stage.model.calls.filter((call) => call.action === action);

/** Each instance's and cluster's version, by identifier. */
export function versionsIn(stage) {
  const { DBInstances, DBClusters } = stage.model.describeEstate();
  return Object.fromEntries(
    [...DBClusters, ...DBInstances].map((database) => [
      database.DBInstanceIdentifier ?? database.DBClusterIdentifier,
      database.EngineVersion,
    ]),
  );
}

/** Each database's parameter group and its status, as `app-17 in-sync`. */
export function groupsIn(stage) {
  const { DBInstances, DBClusters } = stage.model.describeEstate();
  const statusOf = (members) =>
    members.find((member) => member.DBClusterParameterGroupStatus !== 'in-sync')?.DBClusterParameterGroupStatus ??
    'in-sync';
  return Object.fromEntries([
    ...DBClusters.map((cluster) => [
      cluster.DBClusterIdentifier,
      `${cluster.DBClusterParameterGroup} ${statusOf(cluster.DBClusterMembers)}`,
    ]),
    ...DBInstances.map(({ DBInstanceIdentifier: id, DBParameterGroups: [group] }) => [
      id,
      `${group.DBParameterGroupName} ${group.ParameterApplyStatus}`,
    ]),
  ]);
}

/** Calls the deployment's table from outside the workflow. */
export async function callTable(stage, operation, input) {
  const { name: TableName } = stage.deployment.resources('AWS::DynamoDB::Table')[0];
  const authorization = `AWS4-HMAC-SHA256 Credential=x/1/${stage.deployment.home.region}/dynamodb/aws4_request`;
  const headers = { authorization, 'x-amz-target': `DynamoDB_20120810.${operation}` };
  const body = JSON.stringify({ TableName, ...input });
  return JSON.parse((await stage.model.handle({ method: 'POST', path: '/', headers, body })).body);
}

export const putItem = (stage, Item) => callTable(stage, 'PutItem', { Item });

/** A fresh estate, on which a request has been aborted after so many seconds. */
export async function abortedAt(seconds, estate, request) {
  const stage = await stageOf(estate);
  const execution = stage.start(request);
  await stage.time.runFor(seconds);
  stage.engine.stop(execution);
  return stage;
}
