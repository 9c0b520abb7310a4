import { estateOf } from '../../support/estates';
import { start } from './harness';

const BIG = 'db.r6g.2xlarge';
const AURORA = { id: 'app', engine: 'aurora-postgresql', version: '15.4', members: 3 };

const resize = (aws, id, DBInstanceClass = BIG) =>
  aws.rds.modifyDBInstance({ DBInstanceIdentifier: id, DBInstanceClass, ApplyImmediately: true });
const failOver = (aws, TargetDBInstanceIdentifier) =>
  aws.rds.failoverDBCluster({ DBClusterIdentifier: 'app', TargetDBInstanceIdentifier });

function seenAt(aws, seconds) {
  aws.at(seconds);
  const { DBInstanceStatus, Status, DBInstanceClass, PendingModifiedValues, DBClusterMembers } = aws.find('app');
  const writer = DBClusterMembers?.find(({ IsClusterWriter }) => IsClusterWriter).DBInstanceIdentifier;
  return [DBInstanceStatus ?? Status, writer ?? DBInstanceClass === BIG, PendingModifiedValues?.DBInstanceClass];
}

describe('a change of class', () => {
  test('is pending, then modifying, then done', async () => {
    const aws = await start(estateOf({ id: 'app' }));
    await resize(aws, 'app');
    expect([4, 30, 424, 425].map((seconds) => seenAt(aws, seconds))).toEqual([
      ['available', false, BIG],
      ['modifying', false, BIG],
      ['modifying', false, BIG],
      ['available', true, undefined],
    ]);
  });

  test('is refused while there is no capacity', async () => {
    const aws = await start(estateOf({ id: 'app' }, { databases: { app: { noCapacitySeconds: 100 } } }));
    expect(await aws.refusal(() => resize(aws, 'app'))).toMatch(/^InsufficientDBInstanceCapacity/);
    aws.at(100);
    await resize(aws, 'app');
    expect(seenAt(aws, 540)).toEqual(['available', true, undefined]);
  });

  test.each([
    ['zone', { AvailabilityZones: [{ Name: 'us-east-2b' }] }],
    ['storage', { StorageType: 'io1' }],
    ['Multi-AZ', { MultiAZCapable: false }],
  ])('is refused if the offer does not suit its %s', async (_, offer) => {
    const fields = { AvailabilityZone: 'us-east-2a', StorageType: 'gp3', MultiAZ: true };
    const OrderableDBInstanceOptions = [{ Engine: 'postgres', EngineVersion: '16.13', DBInstanceClass: BIG, ...offer }];
    const aws = await start(estateOf({ id: 'app', fields }, {}, { OrderableDBInstanceOptions }));
    expect(await aws.refusal(() => resize(aws, 'app'))).toMatch(/^InvalidParameterCombination/);
  });

  test('is not taken by an Aurora cluster, nor Serverless v2 by one that has no capacity range', async () => {
    const aws = await start(estateOf(AURORA));
    const asWhole = () => aws.rds.modifyDBCluster({ DBClusterIdentifier: 'app', DBClusterInstanceClass: BIG });
    expect(await aws.refusal(asWhole)).toMatch(/DBClusterInstanceClass/);
    expect(await aws.refusal(() => resize(aws, 'app-2', 'db.serverless'))).toMatch(/scaling configuration/);
  });
});

describe('a failover', () => {
  test.each([
    [[], ['failing-over', 'app-1']],
    [['failover-shows-no-status'], ['available', 'app-1']],
    [['failover-shows-writer-early'], ['failing-over', 'app-3']],
  ])('shows nothing for ten seconds, and then under %j shows %j', async (readings, midway) => {
    const aws = await start(estateOf(AURORA, { aws: readings }));
    await failOver(aws, 'app-3');
    const seen = [9, 20, 40].map((seconds) => seenAt(aws, seconds).slice(0, 2));
    expect(seen).toEqual([['available', 'app-1'], midway, ['available', 'app-3']]);
  });

  test('happens twice if it is asked for twice', async () => {
    const aws = await start(estateOf(AURORA));
    await failOver(aws, 'app-2');
    await failOver(aws, 'app-2');
    expect(aws.model.activity().map(({ kind }) => kind)).toEqual(['failover', 'failover']);
  });

  test('needs an idle reader', async () => {
    const aws = await start(estateOf(AURORA));
    await resize(aws, 'app-2');
    expect(await aws.refusal(() => failOver(aws, 'app-2'))).toMatch(/^InvalidDBInstanceState/);
    expect(await aws.refusal(() => failOver(aws, 'app-1'))).toMatch(/writer already/);
  });
});
