import { requireDeployment } from '../aws/deployment';
import { openSession } from '../aws/session';
import type { ExitCode } from '../exit-codes';
import { type StartOptions, startRequest } from './start';

export interface RollbackOptions extends StartOptions {
  readonly roleArn?: string;
  readonly dryRun?: boolean;
}

/** Without `--accept lose-writes` the plan is shown, and refused with the writes that would be lost. */
export async function rollback(database: string, options: RollbackOptions): Promise<ExitCode> {
  const { accept, roleArn, dryRun, lockTimeout: lockTimeoutMinutes } = options;
  const session = await openSession(options);
  const deployment = await requireDeployment(session);
  const fields = Object.entries({ database, rollBack: true, accept, roleArn, dryRun, lockTimeoutMinutes });
  const request = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  return startRequest({ session, deployment, options }, request);
}
