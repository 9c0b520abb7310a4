import type { FunctionSpec } from '../../cdk/private/function-spec';
import type { Graph, Piece } from '../../cdk/private/graph';
import { PLAN } from '../../cdk/private/plan-permissions';
import type { Locked } from '../../workflow/state';
import type { bakeSteps } from './steps';

export function bake(graph: Graph): Piece<Locked> {
  return graph.work(PLAN as FunctionSpec as FunctionSpec<ReturnType<typeof bakeSteps>>, 'bake', {
    question: 'Change to bake?',
    title: 'Watch alarms',
    done: 'Baked?',
    wait: 'Let it bake',
  });
}
