import { callsOf } from './workflow';

/** The calls that stored a request for approval, oldest first. */
export const questions = (stage) =>
  callsOf(stage, 'dynamodb:PutItem').filter(({ input }) => input.Item.pk.S.startsWith('approval#'));

/** Answers as the CLI does, with the token that the workflow stored. By default, it answers the latest question. */
export const answerQuestion = (stage, decision, index = -1) =>
  stage.engine.answerTask(questions(stage).at(index).input.Item.body.S, { payload: JSON.stringify(decision) });
