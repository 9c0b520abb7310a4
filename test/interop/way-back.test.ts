import { served } from '../cli/harness';
import { estateOf, groups } from '../support/estates';
import { program, run } from '../support/programs';
import { runOn } from '../support/workflow';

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

    const aws = 'aws() { "$AWS" --endpoint-url "$AWS_ENDPOINT_URL" "$@"; }';
    const [restore, ...renames] = wayBack.steps;
    const steps = [source.endsWith('snapshot') ? wayBack.alternative : restore, ...renames];
    for (const command of steps.flatMap(({ commands }) => commands)) {
      await stage.time.runFor(1800);
      const env = { ...environment, AWS: program('aws'), AWS_PAGER: '' };
      const { code, stderr } = await run('sh', ['-c', `${aws}; ${command}`], { env });
      expect({ command, code, stderr }).toEqual({ command, code: 0, stderr: '' });
    }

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
