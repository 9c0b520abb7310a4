import type { RolloutRequest } from './request/schema';

/** When people read about a rollout: before it starts, when it asks for approval, and once it has ended. */
export type Moment = 'plan' | 'approval' | 'afterwards';

/** A warning that is said only at the moment when its reader can act on it. */
export interface Advice {
  text: string;
  moment: Moment;
  needsSwitchover?: boolean;
}

/** A plain sentence is a fact that holds before and after the rollout, such as a broken replica. It is always said. */
export type Warning = string | Advice;

/** Something to do or decide before the rollout starts. An approver reads it too while nothing has changed yet. */
export const beforeStart = (text: string): Advice => ({ text, moment: 'plan' });

/** Something to do before the writer goes down. It goes to the approver, or into the plan if nobody is asked. */
export const beforeOutage = ({ approval }: Pick<RolloutRequest, 'approval'>, text: string): Advice => ({
  text,
  moment: approval ? 'approval' : 'plan',
});

/** Something that is left to do once the upgrade has happened. */
export const afterwards = (text: string): Advice => ({ text, moment: 'afterwards' });

/** Something that a switchover leaves behind. A rollout can succeed without one, if blue reached the target meanwhile. */
export const afterSwitchover = (text: string): Advice => ({ ...afterwards(text), needsSwitchover: true });

export const textOf = (warning: Warning): string => (typeof warning === 'string' ? warning : warning.text);

/** The sentences that are due at any of some moments. */
export const dueAt = (warnings: readonly Warning[], ...moments: Moment[]): string[] =>
  warnings.filter((warning) => typeof warning === 'string' || moments.includes(warning.moment)).map(textOf);
