import type { Aws } from '../aws/clients';
import { describeDatabases } from '../aws/rds-databases';
import { type Discovery, discoverTree, findRoot } from '../aws/rds-tree';
import type { Database } from '../core/databases/database';
import { RolloutError, refusal } from '../core/errors';
import type { Progress } from '../core/progress/progress';
import { changesDatabases } from '../core/request/changes-databases';
import { taskSpecs } from '../core/tasks/task-spec';
import type { Discovered, Requested, Subject } from './state';

/** With no database to go by, tasks that share an ECS cluster are taken to share one. */
export function clusterLockId({ place, request }: Requested, cluster: string): string {
  return [place.account, place.region, 'ecs', cluster, request.ledgerScope].filter(Boolean).join('/');
}

/** What a request is about, and so which locks and journals are its own. */
export async function subjectOf(aws: Aws, state: Requested, named: Database | undefined): Promise<Subject> {
  if (named) {
    // A trial never locks production.
    const lockIds = state.request.trial ? [] : [`${state.place.account}/${await findRoot(aws, named)}`];
    return { named: { key: named.key, resourceId: named.resourceId }, lockIds };
  }
  // Taken in one order by everyone, so that two rollouts never wait for each other.
  return { lockIds: [...new Set(taskSpecs(state.request).map(({ cluster }) => clusterLockId(state, cluster)))].sort() };
}

export function databaseNotFound({ request, place }: Requested): RolloutError {
  return new RolloutError(
    'DatabaseNotFound',
    `There is no instance, cluster or global cluster ${request.database} in ${place.region} of account ${place.account}. ` +
      'Correct database or region. If it may not exist yet, set "ifMissing": "skip".',
  );
}

function copyIsGone({ request }: Requested): RolloutError {
  return new RolloutError(
    'DatabaseNotFound',
    `The trial's copy ${request.database} is gone. A copy is deleted once its trial ends, so start a new trial rather than redrive one.`,
  );
}

/** How a request ends whose database does not exist. Throws unless the request allows that. */
export function skipMissing(state: Requested): Pick<Progress, 'outcome' | 'summary'> {
  const { database, ifMissing } = state.request;
  if (ifMissing !== 'skip') throw databaseNotFound(state);
  return { outcome: 'skipped', summary: `${database} does not exist yet, so there is nothing to do.` };
}

/** The tree as it is now. Replicas are left out unless the request changes databases. */
export async function rediscover(aws: Aws, state: Discovered): Promise<Discovery | undefined> {
  if (!state.subject.named) return undefined;
  const { key, resourceId } = state.subject.named;
  const named = (await describeDatabases(aws, [key])).get(key);
  if (!named) throw state.subject.copy ? copyIsGone(state) : databaseNotFound(state);
  if (named.resourceId !== resourceId) {
    const problem = `${named.id} has been replaced by another database of that name since this rollout began.`;
    throw refusal('PreflightFailed', [{ problem, fix: 'If the request is meant for the new one, start it again.' }]);
  }
  return discoverTree(aws, named, changesDatabases(state.request));
}
