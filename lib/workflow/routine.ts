/**
 * Marks a step's outcome as bookkeeping, such as a lock that is still held. Its summary stays in the history and the
 * report, and is not shown to someone who is watching.
 */
export const routine = <Outcome extends { summary: string }>(outcome: Outcome): Outcome => ({
  ...outcome,
  isRoutine: true,
});

export const isRoutine = (outcome: object): boolean => 'isRoutine' in outcome;
