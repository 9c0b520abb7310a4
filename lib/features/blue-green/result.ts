// What a blue/green rollout tells people: in its result, and after a failure.
import {
  type BlueGreenDeployment,
  type BlueGreenPlan,
  endpointsOnBlue,
  keyOfMember,
} from '../../core/databases/blue-green';
import { type DatabaseKey, refOf } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import type { BlueGreenResult } from '../../core/result';
import { terraformCommands } from '../../core/terraform-state';
import { formatList } from '../../core/text';
import { type WayBack, withoutSteps } from '../../core/way-back';
import { wayBackToBlue } from './way-back';

/** Old blue's names, by production name. They come from the rows, because RDS chooses the number in `-oldN`. */
function oldNamesIn({ rows }: BlueGreenDeployment): Record<DatabaseKey, string> {
  return Object.fromEntries(
    rows.flatMap((row) => {
      const [old, production] = [keyOfMember(row.blue), keyOfMember(row.green)];
      return old && production && row.status !== 'MISSING_SOURCE' ? [[production, refOf(old).id]] : [];
    }),
  );
}

/** @param earlier What the execution has recorded so far, which may be about an earlier rollout's deployment. */
export function resultInPhase(
  { name, replication }: BlueGreenPlan,
  phase: BlueGreenResult['phase'],
  earlier?: BlueGreenResult,
): BlueGreenResult {
  return { ...(earlier?.deployment === name && earlier), deployment: name, replication, phase };
}

const describeKept = (kept: readonly string[]): string | undefined =>
  kept.length > 0 ? `Kept, and billed until \`rds-rollout cleanup\` deletes them: ${formatList(kept)}.` : undefined;

function wayBackAfterSwitchover(
  { engine, from, members }: BlueGreenPlan,
  deployment: BlueGreenDeployment | undefined,
  oldNames: Readonly<Record<DatabaseKey, string>>,
): WayBack {
  const [primary, ...others] = members.flatMap(({ key }) =>
    oldNames[key] ? { ...refOf(key), old: oldNames[key] } : [],
  );
  if (!deployment || !primary || !oldNames[members[0].key])
    return withoutSteps('There is no switch back, and RDS no longer lists old blue.');
  const parameterGroup = members[0].blueParameterGroup;
  return wayBackToBlue({ deploymentId: deployment.id, engine, from, parameterGroup, primary, others, stayed: [] });
}

/** @param deployment Undefined if it has been deleted since. */
export function resultAfter(
  plan: BlueGreenPlan,
  deployment: BlueGreenDeployment | undefined,
  switchoverSeconds: number | undefined,
): BlueGreenResult {
  const oldNames = deployment ? oldNamesIn(deployment) : {};
  const kept = plan.members.flatMap(({ key }) => oldNames[key] ?? []);
  const instances = plan.engine.startsWith('aurora') ? [] : plan.members;
  return {
    ...resultInPhase(plan, 'switched'),
    switchoverSeconds,
    kept,
    billing: describeKept(kept),
    terraform: terraformCommands(
      instances.map(({ key, blueResourceId }) => ({ name: refOf(key).id, oldResourceId: blueResourceId })),
    ),
    wayBack: wayBackAfterSwitchover(plan, deployment, oldNames),
  };
}

export const greenStays = ({ name }: BlueGreenPlan): string =>
  `The blue/green deployment ${name} and its green databases stay. They are billed, and blue keeps its logs for them, which can fill its disk. ` +
  'Starting the same request again adopts them; `rds-rollout cleanup` deletes them.';

export function oldBlueStays({ kept = [], terraform = [] }: BlueGreenResult): string {
  const state = terraform.length > 0 ? " Terraform's state follows them until it is corrected." : '';
  return `The switchover is done. The old databases (${formatList(kept, 5) || 'NAME-oldN'}) are kept and billed until \`rds-rollout cleanup\` deletes them.${state}`;
}

export const bothSidesStay = ({ name }: BlueGreenPlan): string =>
  `Every database of the blue/green deployment ${name} is kept and billed. \`rds-rollout cleanup\` lists them, and deletes none that has a production name.`;

/**
 * Undefined if nothing was left behind.
 *
 * @param stayed The production names that have not passed to green.
 */
export function describePartialSwitchover(
  plan: BlueGreenPlan,
  stayed: readonly DatabaseKey[],
  deployment: BlueGreenDeployment | undefined,
): Finding | undefined {
  const withTwin = (key: DatabaseKey): string => {
    const twin = keyOfMember(deployment?.rows.find(({ blue }) => keyOfMember(blue) === key)?.green);
    return twin ? `${refOf(key).id} (its twin is ${refOf(twin).id})` : refOf(key).id;
  };
  const endpoints = endpointsOnBlue(deployment).map((name) => `the custom endpoint ${name}`);
  if (stayed.length + endpoints.length === 0) return undefined;
  const fixes = [
    ...(stayed.length > 0 ? ['Rename each such database aside and give its twin the name, or delete it.'] : []),
    ...(endpoints.length > 0
      ? [
          'Move each such endpoint to the new cluster, and delete the deployment. `rds-rollout cleanup` then no longer lists old blue, so delete that yourself.',
        ]
      : []),
  ];
  return {
    problem: `The switchover of ${plan.name} was partial: ${formatList([...stayed.map(withTwin), ...endpoints])} stayed on old blue, which gets no more writes, so its readers see stale data.`,
    fix: `${fixes.join(' ')} Then start the same request again.`,
  };
}
