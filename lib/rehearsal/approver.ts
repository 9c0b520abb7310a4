import { awaitsApproval, type Decision, progressIn } from '../core/progress/progress';
import { duration, SECOND } from '../core/time';
import type { Simulate } from './model/estate/simulate';
import type { Stage } from './stage';

const DEFAULT_ANSWER_SECONDS = 600;

/** Answers each request for approval as `simulate.approvals` says. With no entries, it approves and says so in a note. */
export function answerApprovals({ engine, time, model }: Stage, answers: Simulate['approvals']): void {
  const note = (sentence: string): void => {
    if (!model.notes.includes(sentence)) model.notes.push(sentence);
  };
  let asked = 0;
  engine.tokenListeners.push((execution, answer) => {
    const progress = progressIn(execution.current?.input);
    if (!awaitsApproval(progress)) return;
    const { afterSeconds = DEFAULT_ANSWER_SECONDS, approved = true } =
      answers[Math.min(asked++, answers.length - 1)] ?? {};
    const after = duration(afterSeconds * SECOND);
    if (afterSeconds >= progress.pause.timeoutSeconds) {
      note(`The answer after ${after} came too late for approval.timeoutMinutes. simulate.approvals sets its time.`);
      return;
    }
    if (answers.length === 0)
      note(`The rehearsal approved after ${after}, in place of a person. simulate.approvals gives other answers.`);
    const decision: Decision = { approved, by: 'the rehearsal' };
    time.at(time.secondsAt(time.now) + afterSeconds, () => answer({ payload: JSON.stringify(decision) }));
  });
}
