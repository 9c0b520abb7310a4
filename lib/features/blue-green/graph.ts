import type { Graph, Piece } from '../../cdk/private/graph';
import type { Locked } from '../../workflow/state';
import { BLUE_GREEN } from './permissions';

export function followEarlierSwitchover(graph: Graph): Piece<Locked> | undefined {
  if (!graph.settings.blueGreen) return undefined;
  return graph.work(BLUE_GREEN, 'earlierSwitchover', {
    question: 'Blue/green deployment open?',
    title: 'Follow earlier switchover',
    done: 'Earlier switchover ended?',
    wait: 'Wait for earlier switchover',
  });
}

export function createGreen(graph: Graph): Piece<Locked> | undefined {
  if (!graph.settings.blueGreen) return undefined;
  return graph.work(BLUE_GREEN, 'green', {
    question: 'Green to create?',
    title: 'Create green',
    done: 'Green ready?',
    wait: 'Wait for green',
  });
}

export function switchOver(graph: Graph): Piece<Locked> | undefined {
  if (!graph.settings.blueGreen) return undefined;
  return graph.work(BLUE_GREEN, 'switchover', {
    question: 'Time to switch over?',
    title: 'Switch over',
    done: 'Switched over?',
    wait: 'Wait for switchover',
  });
}
