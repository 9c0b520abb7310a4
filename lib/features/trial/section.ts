import { facts, paragraphs, type Section, table } from '../../core/document/document';
import type { View } from '../../core/document/view';
import { duration, SECOND } from '../../core/time';

export function trialSection({ rollout: { trial } }: View): Section | undefined {
  if (!trial) return undefined;
  const { copy, restoredFrom, restoreSeconds, keepHours, upgrades } = trial;
  return {
    title: 'Trial',
    details: [
      ...paragraphs('Everything below happened on a copy. Production was not changed, so no way back is needed.'),
      ...facts({
        Copy: copy,
        'Made from': restoredFrom,
        'Making it took': restoreSeconds === undefined ? undefined : duration(restoreSeconds * SECOND),
        'Kept after the end for': keepHours > 0 ? `${keepHours} h` : undefined,
      }),
      ...table(
        ['From', 'To', 'Took'],
        upgrades.map(({ from, to, seconds }) => [from, to, duration(seconds * SECOND)]),
      ),
    ],
  };
}
