import { digest } from '../../core/digest';
import { type Place, placeOf } from '../../core/request/place';
import type { RolloutRequest } from '../../core/request/schema';
import { windowOnTopOf } from '../../core/request/window-layers';
import type { AssumableRole } from '../../core/settings';
import { MINUTE } from '../../core/time';
import type { TreeRecord } from './records';

const DEFAULT_AT_ONCE = 5;

/** A ring of a request, with its defaults and whatever it inherits filled in. */
export interface Ring {
  index: number;
  name: string;
  tags?: Record<string, string>;
  patterns?: string[];
  exclude?: string[];
  engines?: string[];
  /** Its account and role. The region is the request's. */
  place: Place;
  regions: string[];
  atOnce: number;
  maxFailures: number;
  bakeMs: number;
  alarms: string[];
  approval?: RolloutRequest['approval'];
  /** The part of each tree's request that all of the ring's trees share. */
  upgrade: RolloutRequest;
}

/** Throws if a ring names a role that the deployment may not assume, or an account other than the request's. */
export function ringsOf(request: RolloutRequest, home: Place, roles: readonly AssumableRole[]): Ring[] {
  // What is left of the request after these applies to each tree.
  const { $schema, preset, rings = [], schedule, dryRun, tasks, force, ecs, ledgerScope, ...shared } = request;
  return rings.map((ring, index) => {
    const { name, tags, databases, exclude, engines, regions, atOnce, maxFailures, ...overrides } = ring;
    // The fleet bakes a ring as a whole, and gives each tree the alarms that it has found.
    const { approval, bakeMinutes, alarms, ...upgrade } = {
      ...shared,
      ...overrides,
      ...(ring.window && { window: windowOnTopOf(request.window, ring.window) }),
    };
    const place = placeOf(upgrade, home, roles);
    return {
      index,
      name,
      tags,
      patterns: databases,
      exclude,
      engines,
      place,
      regions: [...new Set(regions ?? [place.region])],
      atOnce: atOnce ?? DEFAULT_AT_ONCE,
      maxFailures: maxFailures ?? 0,
      bakeMs: (bakeMinutes ?? 0) * MINUTE,
      alarms: alarms ?? [],
      approval,
      upgrade,
    };
  });
}

/**
 * Requests that choose the same trees in the same order are one fleet, with one lock and one journal. So renaming a
 * ring, or changing its limits or gates, forgets nothing.
 */
export function lockIdOf(rings: readonly Ring[]): string {
  const choices = rings.map(({ place, regions, tags, patterns, exclude, engines }) => ({
    account: place.account,
    regions: regions.toSorted(),
    tags,
    patterns: patterns?.toSorted(),
    ...(exclude?.length && { exclude: exclude.toSorted() }),
    ...(engines && { engines: engines.toSorted() }),
  }));
  return `fleet#${digest(choices, 16)}`;
}

/** A tree's own request, with nothing left open. */
export function treeRequestOf(
  { upgrade }: Ring,
  { arn, region, to }: Pick<TreeRecord, 'arn' | 'region' | 'to'>,
  fleetExecution?: string,
): RolloutRequest {
  // A ring that upgrades nothing may inherit the groups meant for another ring, and its trees would be refused for them.
  const { parameterGroups, optionGroups, carryParameters, ...withoutGroups } = upgrade;
  const fields = upgrade.targetVersion ? { ...upgrade, targetVersion: to } : withoutGroups;
  return { ...fields, database: arn, region, fleetExecution };
}
