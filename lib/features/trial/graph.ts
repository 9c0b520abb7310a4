import { Condition } from 'aws-cdk-lib/aws-stepfunctions';
import type { FunctionSpec } from '../../cdk/private/function-spec';
import { type Graph, Piece } from '../../cdk/private/graph';
import { PLAN } from '../../cdk/private/plan-permissions';
import type { Discovered, Requested } from '../../workflow/state';
import { TRIAL } from './permissions';
import type { TrialPlanSteps } from './plan-step';

/** After this piece a trial goes through the same states as any rollout, with its copy for the database. */
export function makeTrialCopy(
  graph: Graph,
  finish: Piece<Requested, unknown>,
  checkProduction: () => Piece<never, unknown> | undefined,
): Piece<Discovered> | undefined {
  if (!graph.settings.trials) return undefined;
  const checks = checkProduction();
  const trial = graph
    .step(PLAN as FunctionSpec as FunctionSpec<TrialPlanSteps>, 'planTrial', 'Plan trial')
    .next(graph.leaveIf('Nothing to try?', Condition.not(Condition.isPresent('$.work.copy')), finish))
    .next(checks && new Piece<Discovered>(checks.chain))
    .next(graph.poll(TRIAL, 'restoreCopy', { title: 'Restore copy', done: 'Copy ready?', wait: 'Wait for copy' }));
  return graph.onlyIf('Trial?', Condition.isPresent('$.request.trial'), new Piece<Discovered>(trial.chain));
}
