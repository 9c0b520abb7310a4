import type { Graph, Piece } from '../../cdk/private/graph';
import type { Locked } from '../../workflow/state';
import { IN_PLACE } from './permissions';

export function followEarlierUpgrades(graph: Graph): Piece<Locked> {
  return graph.work(IN_PLACE, 'earlierUpgrades', {
    question: 'Earlier upgrades in flight?',
    title: 'Follow earlier upgrades',
    done: 'Earlier upgrades ended?',
    wait: 'Wait for earlier upgrades',
  });
}

export function upgradeReplicas(graph: Graph): Piece<Locked> {
  return graph.work(IN_PLACE, 'replicas', {
    question: 'Replicas to upgrade?',
    title: 'Upgrade replicas',
    done: 'Replicas done?',
    wait: 'Wait for replicas',
  });
}

export function upgradePrimary(graph: Graph): Piece<Locked> {
  return graph.work(IN_PLACE, 'primary', {
    question: 'Primary to upgrade?',
    title: 'Upgrade primary',
    done: 'Primary done?',
    wait: 'Wait for primary',
  });
}

export function applyGroups(graph: Graph): Piece<Locked> {
  return graph.work(IN_PLACE, 'groups', {
    question: 'Groups to apply?',
    title: 'Apply parameter groups',
    done: 'Groups in force?',
    wait: 'Wait for groups',
  });
}
