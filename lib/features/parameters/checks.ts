import type { CarriedGroup } from '../../core/databases/parameters';
import type { Finding } from '../../core/errors';
import type { GroupMove } from '../../core/plan/group-moves';
import type { Draft } from '../../workflow/planning/draft';

/** The settings travel in the execution's state, which has 256 KiB for everything. */
const MAX_GROUPS_KIB = 32;

export function tooManySettings(groups: readonly CarriedGroup[]): Finding[] {
  const kibibytes = Math.ceil(Buffer.byteLength(JSON.stringify(groups)) / 1024);
  if (kibibytes <= MAX_GROUPS_KIB) return [];
  return [
    {
      problem: `The settings to carry come to ${kibibytes} KiB, and one rollout can hold ${MAX_GROUPS_KIB}.`,
      fix: 'Go one major at a time, or make some of the groups yourself and map them in parameterGroups.',
    },
  ];
}

/** The default groups stand in, so that no later check adds that a replacement is missing. */
export function switchedOff(moves: readonly GroupMove[]): Partial<Draft> {
  const replacements = moves.map(({ database, steps }) => [
    database,
    Object.fromEntries(steps.map(({ major, family }) => [major, `default.${family}`])),
  ]);
  return {
    carried: { groups: [], unready: [], replacements: Object.fromEntries(replacements) },
    findings: [
      {
        problem: 'The request has carryParameters, and this deployment may not create parameter groups.',
        fix: 'Deploy it with carryParameters set to true, or make the groups yourself and map them in parameterGroups.',
      },
    ],
  };
}
