import { setTimeout as sleep } from 'node:timers/promises';
import { listDeployments } from '../../aws/blue-green';
import { AwsCallError } from '../../aws/call-error';
import { Aws } from '../../aws/clients';
import { latestProgress, listRunning } from '../../aws/executions';
import { listDatabases } from '../../aws/rds-listing';
import { listSnapshots } from '../../aws/rds-snapshot-listing';
import { executionName } from '../../core/arn';
import { asTagValue } from '../../core/databases/tags';
import { digest } from '../../core/digest';
import { nearest } from '../../core/text';
import { SECOND } from '../../core/time';
import { type Deletion, deletionsOf } from '../../features/cleanup/deletions';
import { findLeftovers, type Leftover } from '../../features/cleanup/leftovers';
import { advance } from '../../features/cleanup/steps';
import { UsageError } from '../../files/usage-error';
import { type Deployment, findDeployment, notDeployed } from '../aws/deployment';
import { type AwsOptions, commandLine, openSession, type Session } from '../aws/session';
import { CommandError, EXIT, type ExitCode } from '../exit-codes';
import { confirm } from '../input/confirm';
import { cautionsOn, describeDeletion, describeLeftovers, rowOf } from '../output/cleanup';
import { type Line, narration, print, printJson, styled } from '../output/terminal';

export interface CleanupOptions extends AwsOptions {
  readonly yes?: boolean;
  readonly skipFinalSnapshot?: boolean;
  readonly interval: number;
}

const MAX_FAILED_POLLS = 20;
const NOTHING_DELETED = 'Nothing was deleted.';

/** With no names it only lists. It acts on the caller's own credentials: no role of the deployment can delete these. */
export async function cleanup(names: readonly string[], options: CleanupOptions): Promise<ExitCode> {
  if (names.length === 0 && options.yes)
    throw new UsageError('--yes needs the names of what to delete. Run "rds-rollout cleanup" to list them.');
  const session = await openSession(options);
  const deployment = await findDeployment(session);
  if (!deployment && options.stack) throw notDeployed(session);
  const { account, region } = session.home;
  const aws = new Aws(session.home, 'cleanup');
  const say = (...lines: Line[]): void => print(lines, narration(options));

  const leftovers = await readLeftovers(aws, deployment);
  const notes = deployment
    ? []
    : [`Nothing is deployed in ${region}, so it is not checked whether a rollout is using these.`];
  say(styled('bold', `Account ${account}, region ${region}`), ...notes.map((note) => styled('yellow', note)), '');
  if (names.length === 0) {
    if (options.json) printJson({ account, region, leftovers: leftovers.map(rowOf), notes });
    else say(...listing(session, leftovers));
    return EXIT.ok;
  }

  const settings = { now: Date.now(), skipFinalSnapshot: options.skipFinalSnapshot };
  const plan = (found: Leftover[]): Deletion[] => choose(names, found).flatMap((one) => deletionsOf(one, settings));
  const deletions = plan(leftovers);
  say(...deletions.map((deletion, index) => `${String(index + 1).padStart(3)}. ${describeDeletion(deletion)}`), '');
  say(...choose(names, leftovers).flatMap(cautionsOn));
  if (!options.yes) {
    await confirm(`Delete this in account ${account}, ${region}?`, NOTHING_DELETED);
    // The question may have waited hours for its answer, and a switchover moves names.
    if (digest(plan(await readLeftovers(aws, deployment)), 32) !== digest(deletions, 32))
      throw new CommandError(
        EXIT.failed,
        `Things have changed since they were shown. ${NOTHING_DELETED} Run this again.`,
      );
  }
  say(
    '',
    styled('dim', 'Each step waits for the one before. If this is interrupted, list again and go on from there.'),
  );
  for (const deletion of deletions) {
    say(describeDeletion(deletion));
    await complete(aws, deletion, options.interval);
  }
  say(styled('green', 'Done.'));
  if (options.json)
    printJson({ account, region, deleted: choose(names, leftovers).map(rowOf), steps: deletions, notes });
  return EXIT.ok;
}

function listing(session: Session, leftovers: Leftover[]): Line[] {
  if (leftovers.length === 0) return ['Rollouts have left nothing here.'];
  const how = `These are billed until they are deleted: ${commandLine(session, 'cleanup', 'NAME')}`;
  return [...describeLeftovers(leftovers), '', how];
}

async function readLeftovers(aws: Aws, deployment: Deployment | undefined): Promise<Leftover[]> {
  const { region } = aws.place;
  const running = [];
  for (const arn of deployment ? await listRunning(deployment.stateMachineArn) : []) {
    const rows = (await latestProgress(arn))?.databases ?? [];
    running.push({ name: asTagValue(executionName(arn)), databases: rows.map(({ id }) => id) });
  }
  return findLeftovers({
    running,
    deployments: await listDeployments(aws, region),
    databases: await listDatabases(aws, region),
    snapshots: [...(await listSnapshots(aws, region, 'instance')), ...(await listSnapshots(aws, region, 'cluster'))],
  });
}

/** Refuses all of them if one is unknown or has to stay. */
function choose(names: readonly string[], leftovers: Leftover[]): Leftover[] {
  const wanted = names.map((name) => name.toLowerCase());
  const known = leftovers.map(({ name }) => name);
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const whole = leftovers.find(({ databases }) => databases.some(({ id }) => id === unknown));
    const guess = nearest(unknown, known);
    const hint = whole
      ? `It goes with ${whole.name}: name that.`
      : guess
        ? `Did you mean ${guess}?`
        : 'Run "rds-rollout cleanup" for the list.';
    throw new UsageError(`${unknown} is not in the list of what rollouts have left here. ${hint} ${NOTHING_DELETED}`);
  }
  const chosen = leftovers.filter(({ name }) => wanted.includes(name));
  const obstacles = chosen.flatMap(({ name, obstacles }) => obstacles.map((obstacle) => `- ${name}: ${obstacle}`));
  if (obstacles.length === 0) return chosen;
  throw new CommandError(EXIT.failed, [`Refused. ${NOTHING_DELETED}`, ...obstacles].join('\n'));
}

async function complete(aws: Aws, deletion: Deletion, intervalSeconds: number): Promise<void> {
  for (let failedPolls = 0; ; await sleep(intervalSeconds * SECOND)) {
    try {
      if (await advance(aws, deletion)) return;
      failedPolls = 0;
    } catch (error) {
      failedPolls += 1;
      if (!(error instanceof AwsCallError && error.isTransient) || failedPolls >= MAX_FAILED_POLLS) throw error;
    }
  }
}
