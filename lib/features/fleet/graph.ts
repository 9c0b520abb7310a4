import { Condition } from 'aws-cdk-lib/aws-stepfunctions';
import type { FunctionSpec } from '../../cdk/private/function-spec';
import { type Graph, Piece } from '../../cdk/private/graph';
import { PLAN } from '../../cdk/private/plan-permissions';
import { askedFor, askForApproval } from '../../cdk/private/shared-graph';
import type { Requested } from '../../workflow/state';
import { FLEET } from './permissions';
import type { Chosen } from './state';
import type { TreeCheckSteps } from './tree-check-step';

/** A request with `rings` leaves the main graph here, and comes back to it once for each tree, as a new execution. */
export function rollOutFleet(graph: Graph): Piece<Requested, unknown> | undefined {
  if (!graph.settings.fleets) return undefined;
  const lockNames = { title: 'Take fleet lock', done: 'Fleet lock taken?', wait: 'Wait for fleet lock' };
  const gateNames = { title: 'Check earlier rings', done: 'Earlier rings baked?', wait: 'Let them bake' };
  const ringNames = { title: 'Roll out ring', done: 'Ring done?', wait: 'Wait for trees' };
  const bakeNames = { title: 'Watch last ring', done: 'Last ring baked?', wait: 'Let last ring bake' };
  const approvalNames = { ask: 'Ask for approval of ring', record: 'Record decision on ring' };

  const gate = graph.poll(FLEET, 'waitForRing', gateNames);
  const ringLeft = graph.leaveIf<Chosen>('Another ring?', Condition.isPresent('$.fleet.ring'), gate);
  const approval = new Piece<Chosen>(askForApproval(graph, approvalNames).chain).next(gate);
  gate
    .next(graph.leaveIf('Ring needs approval?', Condition.isPresent('$.progress.pause'), approval))
    .next(graph.poll(FLEET, 'rollOutRing', ringNames))
    .next(ringLeft);

  const checker = PLAN as FunctionSpec as FunctionSpec<TreeCheckSteps>;
  const checkNames = { title: 'Check trees', done: 'Trees checked?', wait: 'Wait to check more trees' };
  const dryNames = { title: 'Check trees only', done: 'Trees checked for the plan?', wait: 'Wait to plan more trees' };
  const dryRun = graph
    .poll(checker, 'checkTrees', dryNames)
    .next(graph.step(FLEET, 'planFleetOnly', 'Plan fleet only'));

  const fleet = graph
    .step(FLEET, 'readRings', 'Read rings')
    .next(graph.leaveIf('Dry run of fleet?', askedFor('dryRun'), dryRun))
    .next(graph.poll(PLAN, 'takeLock', lockNames))
    .next(graph.poll(checker, 'checkTrees', checkNames))
    .next(graph.step(FLEET, 'chooseTrees', 'Choose trees'))
    .next(ringLeft)
    .next(graph.poll(FLEET, 'bakeLastRing', bakeNames))
    // A redrive during the bake chooses the trees anew.
    .next(graph.leaveIf<Chosen>('Work in a ring again?', Condition.isPresent('$.fleet.ring'), gate))
    .next(graph.step(FLEET, 'finishFleet', 'Finish fleet'));
  return graph.leaveIf('Fleet?', Condition.isPresent('$.request.rings'), fleet);
}
