import { listDeployments } from '../../aws/blue-green';
import type { Aws } from '../../aws/clients';
import { describeClusters, describeDatabases, describeInstances } from '../../aws/rds-databases';
import { type Database, type DatabaseKey, refOf } from '../../core/databases/database';
import type { RollbackPlan } from '../../core/rollback';
import { madeKeyOf, Sides } from './sides';

/** Finds databases whatever their names are now. Each `key` tells only the kind. */
export async function describeByResourceId(
  aws: Aws,
  wanted: readonly { key: DatabaseKey; resourceId?: string }[],
): Promise<Database[]> {
  const { region } = aws.place;
  const idsOf = (kind: string): string[] =>
    wanted.flatMap(({ key, resourceId }) => (resourceId && refOf(key).kind === kind ? resourceId : []));
  const [instances, clusters] = [idsOf('instance'), idsOf('cluster')];
  return [
    ...(instances.length > 0 ? await describeInstances(aws, region, 'dbi-resource-id', instances) : []),
    ...(clusters.length > 0 ? await describeClusters(aws, region, 'db-cluster-resource-id', clusters) : []),
  ];
}

export async function readSides(aws: Aws, { moves, source }: RollbackPlan): Promise<Sides> {
  const byName = await describeDatabases(
    aws,
    moves.flatMap((move) => [move.key, madeKeyOf(move) ?? move.key]),
  );
  const byId = await describeByResourceId(
    aws,
    moves.flatMap(({ key, leaving, returning }) => [leaving, returning].map((resourceId) => ({ key, resourceId }))),
  );
  // A name can move between the two reads, so the later one counts.
  const databases = new Map([...byName.values(), ...byId].map((database) => [database.resourceId, database]));
  const deployments = source.is === 'old-blue' ? await listDeployments(aws, aws.place.region, source.deployment) : [];
  return new Sides([...databases.values()], deployments[0]);
}
