import { type Advice, afterwards } from '../../../core/warnings';
import type { AfterMajor } from './decisions';

const NEXT_ROLLOUT = 'The next rollout of this database';

/** What an ending says while a script is still owed. It is taken back once the script has run. */
export const STILL_OWED: Record<AfterMajor, Advice> = {
  analyze: afterwards(
    `The planner's statistics have not been gathered since the major, so queries may be slow. ${NEXT_ROLLOUT} gathers them first.`,
  ),
  'update-extensions': afterwards(
    `The extensions have not been updated since the major. ${NEXT_ROLLOUT} updates them first.`,
  ),
};
