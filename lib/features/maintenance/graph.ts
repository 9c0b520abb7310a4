import type { Graph, Piece } from '../../cdk/private/graph';
import type { Locked } from '../../workflow/state';
import { MAINTENANCE } from './permissions';

export function followEarlierMaintenance(graph: Graph): Piece<Locked> | undefined {
  if (!graph.settings.maintenance) return undefined;
  return graph.work(MAINTENANCE, 'earlierMaintenance', {
    question: 'Earlier maintenance in flight?',
    title: 'Follow earlier maintenance',
    done: 'Earlier maintenance ended?',
    wait: 'Wait for earlier maintenance',
  });
}

export function maintain(graph: Graph): Piece<Locked> | undefined {
  if (!graph.settings.maintenance) return undefined;
  return graph.work(MAINTENANCE, 'maintenance', {
    question: 'Maintenance to do?',
    title: 'Resize, reboot or patch',
    done: 'Maintenance done?',
    wait: 'Wait for maintenance',
  });
}
