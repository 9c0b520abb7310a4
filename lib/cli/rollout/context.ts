import { isRecord } from '../../core/digest';
import { type DeployedSettings, type Deployment, findDeployment, notDeployed, settingsOf } from '../aws/deployment';
import type { Session } from '../aws/session';
import { isDenied } from '../failure';

/** What a request is checked against. */
export interface Context {
  session: Session;
  deployment?: Deployment;
  settings: DeployedSettings;
  /** What could not be checked, as sentences. */
  unchecked: string[];
}

const ALL = ['*'];

/** Stands in for a deployment that allows whatever the request needs. */
export function openSettings(request: unknown): DeployedSettings {
  const rings: unknown[] = isRecord(request) && Array.isArray(request.rings) ? request.rings : [];
  const roleArns = [request, ...rings].map((part) => (isRecord(part) ? part.roleArn : undefined));
  return {
    databases: ALL,
    ecsClusters: ALL,
    taskFamilies: ALL,
    passableRoles: ALL,
    roles: roleArns.flatMap((roleArn) => (typeof roleArn === 'string' ? { roleArn: roleArn.trim() } : [])),
    allowTaskOverrides: true,
    blueGreen: true,
    trials: true,
    carryParameters: true,
    fleets: true,
    maintenance: true,
    rollbacks: true,
    showTaskLogs: false,
  };
}

export const namesPreset = (request: unknown): boolean => isRecord(request) && typeof request.preset === 'string';

/** For the commands that only read: they do without a deployment, unless a stack or a preset is named. */
export async function readingContext(session: Session, request: unknown): Promise<Context> {
  const isNeeded = session.options.stack !== undefined || namesPreset(request);
  let why = `Nothing is deployed in ${session.home.region}`;
  try {
    const deployment = await findDeployment(session);
    if (deployment) return { session, deployment, settings: await settingsOf(deployment), unchecked: [] };
  } catch (error) {
    if (isNeeded || !isDenied(error)) throw error;
    why = `You may not call ${error.action}`;
  }
  if (isNeeded) throw notDeployed(session);
  const unchecked = `${why}, so allow-lists, locks and the ledger are not checked, and every task counts as never run.`;
  return { session, settings: openSettings(request), unchecked: [unchecked] };
}
