// The sender with the real SDK, for a change that must never be made twice.
import { AwsCallError } from '../../lib/aws/call-error';
import { Aws } from '../../lib/aws/clients';
import { reboot } from '../../lib/aws/rds-changes';
import { emptyJournal } from '../../lib/core/journal';
import { serve } from '../../lib/rehearsal/model';
import { trySend } from '../../lib/workflow/send-step';
import { ACCOUNT, estateOf, REGION } from '../support/estates';
import { callsOf, stageOf } from '../support/workflow';

const target = `${REGION}/instance/app`;
const ONCE = { kind: 'reboot', target, isUnrepeatable: true, call: (aws) => reboot(aws, target) };

async function sendTwice(fault) {
  const stage = await stageOf(estateOf({ id: 'app' }, { faults: [{ action: 'rds:RebootDBInstance', ...fault }] }));
  const server = await serve(stage.model);
  const env = jest.replaceProperty(process, 'env', { ...process.env, AWS_ENDPOINT_URL: server.url });
  const held = {
    current: emptyJournal(),
    update: (changes) => held.replace({ ...held.current, ...changes }),
    replace: (journal) => Object.assign(held, { current: journal }),
  };
  const step = {
    aws: new Aws({ account: ACCOUNT, region: REGION }, 'test'),
    state: { request: { database: 'app' }, subject: {} },
    attempt: { execution: 'test', redrives: 0 },
    journal: () => held,
    stopRequest: () => undefined,
    resetTimer: () => undefined,
    waitUpTo: () => ({ waitSeconds: 1 }),
  };
  const send = () => trySend(step, ONCE).catch((error) => ({ is: error instanceof AwsCallError ? 'thrown' : error }));
  try {
    const outcomes = [(await send()).is, (await send()).is];
    return { outcomes, calls: callsOf(stage, 'rds:RebootDBInstance').length };
  } finally {
    env.restore();
    await server.close();
  }
}

test.each([
  ['whose reply is lost is repeated by neither the SDK nor the sender', { loseReply: true }, ['thrown', 'sent'], 1],
  ['that meets a server fault is not repeated', { error: 'InternalFailure' }, ['thrown', 'sent'], 1],
  ['that is throttled is sent again', { error: 'Throttling' }, ['busy', 'sent'], 2],
  ['that finds the database busy is sent again', { error: 'InvalidDBInstanceState' }, ['busy', 'sent'], 2],
])('an unrepeatable change %s', async (_, fault, outcomes, calls) => {
  expect(await sendTwice(fault)).toEqual({ outcomes, calls });
});
