import { estateOf, PAIR, WITH_TASKS } from '../support/estates';
import { changes, rollout, stageOf } from '../support/workflow';

const MINOR = { database: 'app', targetVersion: '16.15' };

/** The one message on the topic besides those about the writer, after checking what all of them have: a link, and a form for chat. */
function onlyMessage(stage) {
  const published = stage.model.published.filter(({ Subject }) => !Subject.startsWith('Writer'));
  expect(published).toMatchObject([{ TopicArn: stage.deployment.outputs.RolloutTopicArn, MessageStructure: 'json' }]);
  const [{ Subject: subject, Message }] = published;
  const { default: email, https } = JSON.parse(Message);
  const [executionArn] = stage.engine.executions.keys();
  const link = `https://console.aws.amazon.com/states/home?region=us-east-2#/v2/executions/details/${executionArn}`;
  expect(email).toContain(link);
  expect(JSON.parse(https)).toMatchObject({
    version: '1.0',
    source: 'custom',
    content: { title: subject, description: expect.stringContaining(link) },
  });
  return { subject, email };
}

async function underWay(request) {
  const stage = await stageOf(estateOf(PAIR));
  const execution = stage.start(request);
  await stage.time.runUntil(() => changes(stage).length + stage.model.published.length > 0);
  return { stage, execution };
}

test('a success with changes names the database and the versions', async () => {
  const { subject, email } = onlyMessage((await rollout(estateOf(PAIR), MINOR)).stage);
  expect(subject).toBe('Rollout succeeded: app (111122223333, us-east-2)');
  expect(email).toContain('16.13 to 16.15');
});

test('a success that only ran tasks is told too', async () => {
  const { stage } = await rollout(estateOf(PAIR), { database: 'app', ...WITH_TASKS });
  expect(onlyMessage(stage).subject).toMatch(/^Rollout succeeded: app/);
});

test('a failure has its error and its cause as plain sentences', async () => {
  const estate = estateOf(PAIR, {
    databases: { app: { outcome: 'reverts', message: 'The upgrade failed: no room.' } },
  });
  const { subject, email } = onlyMessage((await rollout(estate, MINOR)).stage);
  expect(subject).toMatch(/^Rollout failed: app/);
  expect(email).toMatch(/16\.13 to 16\.15.*UpgradeFailed: .*no room/s);
  expect(email).not.toMatch(/errorMessage|trace/);
});

test('an abort says that what had begun carries on', async () => {
  const { stage, execution } = await underWay(MINOR);
  stage.engine.stop(execution, { cause: 'Wrong night.' });
  await stage.time.settle();
  const { subject, email } = onlyMessage(stage);
  expect(subject).toMatch(/^Rollout aborted: app/);
  expect(email).toMatch(/16\.13 to 16\.15.*Wrong night\..*carries on/s);
});

test('so does a timeout of the whole execution', async () => {
  const stage = await stageOf(estateOf(PAIR));
  // Step Functions' own limit is a year.
  const definition = JSON.parse(stage.engine.definitionOf(stage.stateMachineArn));
  stage.engine.definitions.set(stage.stateMachineArn, JSON.stringify({ ...definition, TimeoutSeconds: 15 }));
  await stage.finish(stage.start(MINOR));
  const { subject, email } = onlyMessage(stage);
  expect(subject).toMatch(/^Rollout timed out: app/);
  expect(email).toMatch(/16\.13 to 16\.15.*carries on/s);
});

test('a request for approval has the plan and the commands, and not the token', async () => {
  const { stage, execution } = await underWay({ ...MINOR, approval: {} });
  const { subject, email } = onlyMessage(stage);
  expect(subject).toMatch(/^Approval needed: app/);
  expect(email).toContain(`rds-rollout approve ${execution.name}`);
  expect(email).toContain('Upgrade read from 16.13 to 16.15');
  const token = stage.model.calls.find(({ action }) => action === 'dynamodb:PutItem').input.Item.body.S;
  expect(stage.model.published[0].Message).not.toContain(token);
});

test('an approval that nobody answers ends at its deadline, and that is told', async () => {
  const { stage, error, seconds } = await rollout(estateOf(PAIR), { ...MINOR, approval: { timeoutMinutes: 90 } });
  expect({ error, seconds }).toEqual({ error: 'ApprovalTimedOut', seconds: 90 * 60 });
  expect(stage.model.published.map(({ Subject }) => Subject.split(':')[0])).toEqual([
    'Approval needed',
    'Rollout failed',
  ]);
});

test.each([
  ['a success that changed nothing', { database: 'app', targetVersion: '16.13' }, 'SUCCEEDED'],
  ['a dry run', { ...MINOR, dryRun: true }, 'SUCCEEDED'],
  ['a dry run that is refused', { database: 'app', targetVersion: '17', dryRun: true }, 'FAILED'],
])('%s is not told', async (_, request, expected) => {
  const { stage, status } = await rollout(estateOf(PAIR), request);
  expect([status, ...stage.model.published]).toEqual([expected]);
});
