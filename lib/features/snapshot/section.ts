import { paragraphs, type Section } from '../../core/document/document';
import type { View } from '../../core/document/view';
import type { WayBack } from '../../core/way-back';
import { wayBackAfter, wayBackBefore } from './restore-point';

export function snapshotSection({ moment, rollout, hasStopped }: View): Section {
  const names = moment === 'plan' ? [] : paragraphs(...rollout.snapshots.map((name) => `Snapshot: ${name}`));
  // The cause of a failure names the snapshots already.
  return hasStopped ? { title: 'Snapshots', details: names } : { title: 'Snapshots', blocks: names };
}

export const wayBackByRestore = ({ moment, rollout }: View): WayBack | undefined =>
  moment === 'afterwards' ? wayBackAfter(rollout) : wayBackBefore(rollout);
