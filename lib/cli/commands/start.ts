import { randomBytes } from 'node:crypto';
import { findRunning, startOrJoin } from '../../aws/executions';
import { executionLink, executionName } from '../../core/arn';
import { digest, isRecord } from '../../core/digest';
import { iso } from '../../core/time';
import { firstState } from '../../workflow/state';
import { type Deployment, findDeployment, notDeployed, settingsOf } from '../aws/deployment';
import { type AwsOptions, openSession, type Session } from '../aws/session';
import { EXIT, type ExitCode } from '../exit-codes';
import { confirm } from '../input/confirm';
import { type RequestOptions, requiredRequest } from '../input/request-options';
import { describePlan } from '../output/plan';
import { narration, print, printJson, styled } from '../output/terminal';
import { namesPreset, openSettings } from '../rollout/context';
import { executionReport, follow, howToWatch } from '../rollout/follow';
import { makePlan, type Plan, pinnedRequest } from '../rollout/make-plan';

export interface StartOptions extends AwsOptions, RequestOptions {
  readonly yes?: boolean;
  readonly wait: boolean;
  readonly interval: number;
}

export async function start(options: StartOptions): Promise<ExitCode> {
  const request = await requiredRequest(options);
  const session = await openSession(options);
  const deployment = await findDeployment(session);
  if (!deployment) {
    // With the wrong account's credentials, "deploy it here" would be bad advice.
    if (!namesPreset(request)) firstState(request, openSettings(request), session.home);
    throw notDeployed(session);
  }
  return startRequest({ session, deployment, options }, request);
}

/** Shows the plan, asks, starts and watches. */
export async function startRequest(
  { session, deployment, options }: { session: Session; deployment: Deployment; options: StartOptions },
  request: unknown,
  retry?: { retryOf: string; writtenAt: string },
): Promise<ExitCode> {
  const running = await findRunning(deployment.stateMachineArn, request);
  if (running) return attach(session, options, { executionArn: running, isJoined: true });

  const context = { session, deployment, settings: await settingsOf(deployment), unchecked: [] };
  const origin = { by: session.caller, ...retry };
  let plan = await makePlan(context, isRecord(request) ? { ...request, origin } : request);
  for (;;) {
    print(describePlan(plan, session.caller), narration(options));
    if (plan.error || plan.request?.dryRun) {
      if (options.json) printJson({ ...plan, request: undefined });
      return plan.error ? EXIT.failed : EXIT.ok;
    }
    if (options.yes) break;
    const question = `Start it in account ${plan.account}, ${plan.region}?`;
    await confirm(question, 'Nothing was started.', options.file === '-');
    // The question may have waited hours for its answer.
    const now = await makePlan(context, pinnedRequest(plan));
    if (digestOfPlan(now) === digestOfPlan(plan)) break;
    print(['', styled('yellow', 'The plan has changed since it was shown.'), ''], narration(options));
    plan = now;
  }

  const unique = `${iso(Date.now()).replace(/[-:]|\..*/g, '')}-${randomBytes(2).toString('hex')}`;
  return attach(session, options, await startOrJoin(deployment.stateMachineArn, request, unique, pinnedRequest(plan)));
}

const digestOfPlan = ({ plan, databases, rings, error }: Plan): string => digest({ plan, databases, rings, error }, 32);

async function attach(
  session: Session,
  options: StartOptions,
  { executionArn, isJoined }: { executionArn: string; isJoined: boolean },
): Promise<ExitCode> {
  const name = executionName(executionArn);
  const { account, region } = session.home;
  const opening = isJoined
    ? [styled('bold', `The same request is running in account ${account}, ${region}. Joined ${name}.`)]
    : ['', styled('bold', `Started ${name}.`)];
  print([...opening, styled('dim', executionLink(executionArn)), ''], narration(options));
  if (options.wait) return follow(session, executionArn, options.interval, { joined: isJoined });
  print([howToWatch(session, executionArn)], narration(options));
  if (options.json) printJson({ ...executionReport(executionArn, { status: 'RUNNING' }), joined: isJoined });
  return EXIT.ok;
}
