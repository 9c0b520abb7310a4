import type { AwsCallError } from '../aws/call-error';
import type { Aws } from '../aws/clients';
import type { ErrorName } from '../core/errors';
import type { Journal } from '../core/journal';
import type { ChangeId } from '../core/sent-changes';
import type { Disruption } from './planning/plan';

/** A call that changes something in AWS, and how to read a refusal of it. */
export interface ChangingCall<Reply = unknown> extends ChangeId {
  call(aws: Aws): Promise<Reply>;
  /** Error codes which mean that an earlier try of this call was taken. */
  alreadyTakenCodes?: RegExp;
  /** Error codes which mean "not now", besides RDS's usual ones for a busy database. */
  busyCodes?: RegExp;
  /** For a service that can refuse in a successful reply: its words, if it did. */
  refusalIn?(reply: Reply): string | undefined;
  /**
   * A second call would make the change a second time, as with a failover. The SDK then tries once, and the sender
   * makes no call while the journal has this change open. Such a change is always followed.
   */
  isUnrepeatable?: boolean;
}

/** A change that a rollout makes to AWS. Only the sender, in `send-step.ts`, makes its call. */
export interface Change<Reply = unknown> extends ChangingCall<Reply> {
  /** Completes "RDS refused to ...", as in "reboot shop-replica". */
  describe: string;
  /** Who answers the call. @default 'RDS' */
  service?: string;
  /** What the change takes down. Windows and approvals hold only such a change. */
  disrupts?: Disruption;
  /** The change finishes what an earlier one began, so nothing holds it, not even a request to stop. */
  isOwed?: boolean;

  /** The lock whose journal records the change. @default the execution's first */
  lockId?: string;
  /** The journal keeps the change open, with `details`, until a step has seen it end. */
  isFollowed?: boolean;
  details?: unknown;
  /** What else the journal must hold before the call. It is put back if AWS refuses the change. */
  records?: Partial<Journal>;
  recordsOnceAccepted?(reply: Reply | undefined): Partial<Journal>;

  /** How long AWS may answer "busy". @default 25 minutes */
  busyLimitMs?: number;
  /** The database's status explains a busy answer, so the answer is waited out for `upgradeTimeoutMinutes`. */
  isBusyExplained?: boolean;
  failsWith: ErrorName | ((refusal: Refusal) => ErrorName);
  /** The sentences that follow AWS's words in the failure. @default to remove the cause and start again */
  advice?(refusal: Refusal): string;
}

/** AWS's own words for a change that it did not take. */
export type Refusal = Pick<AwsCallError, 'code' | 'message'>;
