import type { Operation } from '../../core/plan/version-step';
import type { Roll, Running, Turn } from '../../workflow/rolling/roll';
import type { Watch } from './verdict';

/** The modify calls that take the replicas, or the primary, to one version. */
export interface UpgradesWork extends Roll<OperationProgress> {
  version: string;
}

export interface OperationProgress extends Operation, Pick<Turn, 'status' | 'heldSince' | 'failure'> {
  readonly version: string;
  readonly watch?: Watch;
  /** RDS has shown no sign of the upgrade, so it may yet begin. */
  readonly isSilent?: boolean;
  /** For a call of an earlier execution: how long it may show no sign, and whether a pending version is one. */
  readonly earlier?: { silenceMs: number; ignoresPending: boolean };
}

export type RunningOperation = Running<OperationProgress>;

/** What the journal keeps of an upgrade until a rollout has seen it end. */
export interface SentUpgrade extends Pick<OperationProgress, 'version' | 'region' | 'alsoChanges'> {
  /** The version was pending before the call, so a pending version says nothing about the call. */
  wasQueued?: boolean;
}
