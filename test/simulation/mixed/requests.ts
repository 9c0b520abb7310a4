// What a request asks for, and so what its success claims.
import { isAutoScaled, isProduction } from './calls';

export const changesDatabases = ({ targetVersion, instanceClass, applyPending }) =>
  Boolean(targetVersion || instanceClass || applyPending);

export const isInTree = (root) => (name) => name === root || name.startsWith(`${root}-`);

/** Tells by a database's name whether this success claims that the database has all that the request asks for. */
export function claimedBy({ request, result }) {
  // A fleet makes a tree's green in one execution, and switches over to it in another.
  if (request.trial || request.stopAtGreen || result.outcome === 'skipped') return () => false;
  const failed = result.rings?.flatMap(({ trees }) => trees.filter(({ status }) => status === 'failed')) ?? [];
  const isAsked = request.rings
    ? (name) => !failed.some(({ id }) => isInTree(id)(name))
    : isInTree(request.database.split(':').at(-1));
  return (name) => isProduction(name) && !isAutoScaled(name) && isAsked(name);
}
