import { Chain, Condition } from 'aws-cdk-lib/aws-stepfunctions';
import { type Graph, Piece } from '../../../cdk/private/graph';
import type { Locked } from '../../../workflow/state';
import { TASKS } from '../permissions';

/**
 * A plan and its work, with the way to an outage's tasks before and after them. A step that needs those tasks sets its
 * work aside, so every Choice answers no. The tasks' step puts the work back, and leads to the first Choice again.
 */
export function withOutageTasks(graph: Graph, plan: Piece<Locked>, plannedWork: Piece<Locked>): Piece<Locked> {
  const names = { title: 'Run outage tasks', done: 'Outage tasks done?', wait: 'Wait for outage task' };
  const { chain } = graph.poll(TASKS, 'outageTasks', names);
  const tasks = new Piece<Locked>(chain.next(Chain.start(plannedWork.chain.startState)));
  const leaveIfDue = (question: string): Piece<Locked> =>
    new Piece(graph.leaveIf(question, Condition.isPresent('$.work.outageTasks'), tasks).chain);
  return leaveIfDue('Earlier outage unfinished?').next(plan).next(plannedWork).next(leaveIfDue('Outage tasks due?'));
}
