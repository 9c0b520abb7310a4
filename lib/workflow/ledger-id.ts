import type { Discovered } from './state';

/** Environments that share task names are told apart by account, region and database, and then by cluster. */
export function ledgerIdOf({ place, subject, request }: Discovered): string {
  const scope = request.ledgerScope ? `#${request.ledgerScope}` : '';
  return `${place.account}/${subject.named?.key ?? `${place.region}/no-database`}${scope}`;
}

/** Whether a plan needs the ledger: for the request's tasks, or for built-in scripts, which a target role may have. */
export const mayLaunchTasks = ({ request, settings, place }: Discovered): boolean =>
  Boolean(request.tasks?.length || settings.hasDatabaseAccess || place.roleArn);
