import { served } from '../cli/harness';
import { familyWith } from '../features/parameters/estates';
import { blueGreenCase } from '../support/blue-green';
import { estateOf, groups } from '../support/estates';
import { program, run } from '../support/programs';
import { callsOf, runOn, versionsIn } from '../support/workflow';

const VpcSecurityGroups = ['sg-1', 'sg-2'].map((VpcSecurityGroupId) => ({ VpcSecurityGroupId, Status: 'active' }));
const INSTANCE = {
  id: 'app',
  group: 'app-16',
  fields: {
    DBSubnetGroup: { DBSubnetGroupName: 'private subnets' },
    VpcSecurityGroups,
    MultiAZ: true,
    DeletionProtection: true,
    PubliclyAccessible: false,
  },
};
const CLUSTER = {
  id: 'app',
  engine: 'aurora-mysql',
  version: '5.7.mysql_aurora.2.11.2',
  members: 2,
  fields: { DBSubnetGroup: 'private', VpcSecurityGroups, Port: 3307 },
};
const MAJOR = { allowMajor: true, accept: ['default-parameters'] };

async function carryOut(steps, stage, environment) {
  const aws = 'aws() { "$AWS" --endpoint-url "$AWS_ENDPOINT_URL" "$@"; }';
  for (const command of steps.flatMap(({ commands }) => commands)) {
    await stage.time.runFor(1800);
    const env = { ...environment, AWS: program('aws'), AWS_PAGER: '' };
    const { code, stderr } = await run('sh', ['-c', `${aws}; ${command}`], { env });
    expect({ command, code, stderr }).toEqual({ command, code: 0, stderr: '' });
  }
}

test.each([
  ['an instance, from its snapshot', INSTANCE, { targetVersion: '17', ...MAJOR }, '16.13'],
  ['an instance, from its backups', INSTANCE, { targetVersion: '17', ...MAJOR }, '16.13'],
  ['a cluster, from its snapshot', CLUSTER, { targetVersion: '8.0', ...MAJOR }, CLUSTER.version],
  ['a cluster, from its backups', CLUSTER, { targetVersion: '8.0', ...MAJOR, snapshot: false }, CLUSTER.version],
])(
  'the report’s commands, run by a shell and the AWS CLI, bring back %s',
  async (source, node, request, EngineVersion) => {
    const { stage, json, environment } = await served(estateOf(node, {}, groups({ 'app-16': 'postgres16' })));
    expect((await runOn(stage, { database: 'app', ...request })).status).toBe('SUCCEEDED');
    const { wayBack } = await json(['report', [...stage.engine.executions.keys()][0]]);

    const [restore, ...renames] = wayBack.steps;
    await carryOut([source.endsWith('snapshot') ? wayBack.alternative : restore, ...renames], stage, environment);

    const { DBInstances, DBClusters } = stage.model.describeEstate();
    const restored = [...DBClusters, ...DBInstances].find(
      (found) => (found.DBInstanceIdentifier ?? found.DBClusterIdentifier) === 'app',
    );
    const rest = node.members
      ? { DBClusterMembers: [{}, {}] }
      : { DBParameterGroups: [{ DBParameterGroupName: 'app-16' }] };
    expect(restored).toMatchObject({ EngineVersion, ...node.fields, ...rest });
  },
);

const PAIR = { id: 'app', replicas: [{ id: 'read', group: 'own' }] };
const AURORA = { id: 'app', engine: 'aurora-postgresql', members: 2 };

test.each([
  ['a partial switchover of instances', PAIR, 'partial'],
  ['a partial switchover of a cluster', AURORA, 'partial'],
  ['an abort during the switchover', PAIR, 'succeeds'],
])('after %s, the report has the new version, and its commands bring back old blue', async (_, root, outcome) => {
  const { estate, request } = blueGreenCase(root, { switchovers: [{ outcome }] });
  const EngineDefaults = familyWith('postgres16', { default_transaction_read_only: null });
  const { stage, json, environment } = await served({ ...estate, EngineDefaults });
  const before = versionsIn(stage);
  const execution = stage.start(request);
  await stage.time.runUntil(() => callsOf(stage, 'rds:SwitchoverBlueGreenDeployment').length > 0);
  if (outcome === 'succeeds') stage.engine.stop(execution, {});
  await stage.time.runFor(1800);

  const { status, rollout, wayBack } = await json(['report', execution.name]);
  expect([status, rollout.databases[0].to]).toEqual([
    outcome === 'partial' ? 'FAILED' : 'ABORTED',
    request.targetVersion,
  ]);
  await carryOut(wayBack.steps, stage, environment);
  await stage.time.runFor(1800);
  expect(versionsIn(stage)).toMatchObject({ ...before, 'app-upgraded': request.targetVersion });
});
