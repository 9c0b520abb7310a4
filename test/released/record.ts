// Records what the tests in this folder compare with, from a built checkout of a release:
//   npx tsx test/released/record.ts COMMIT CHECKOUT
// The recordings are of that release, so they are made again only to cover more of it.
import '../support/offline';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { callTable, changes, stageOf } from '../support/workflow';
import { PARTS, statementsOf } from './interface';
import { RELEASES } from './situations';

const CHANGE = /^(rds:(Modify|Create|Reboot|Restore|Switchover)|ecs:RunTask)/;

async function record(dist, { estate, request, until }) {
  const stage = await stageOf(estate, { dist });
  const first = stage.start(request);
  const isAsking = () => first.history.at(-1).type === 'TaskSubmitted';
  const isThere = () => changes(stage).some((change) => until && change.match(until));
  await stage.time.runUntil(() => first.status !== 'RUNNING' || isAsking() || isThere());
  const executions = [...stage.engine.executions.values()];
  for (const execution of until ? executions : []) if (execution.status === 'RUNNING') stage.engine.stop(execution);
  await stage.time.settle();
  return {
    at: stage.time.secondsAt(stage.time.now),
    calls: stage.model.calls
      .filter(({ action }) => CHANGE.test(action))
      .map(({ at, action, input }) => ({ at, action, input })),
    items: (await callTable(stage, 'Scan', {})).Items,
    taskArns: stage.model.describeEstate().tasks.map(({ taskArn }) => taskArn),
    executions: executions.map(
      ({ arn, name, stateMachineArn, input, startedAt, stoppedAt, status, output, error, cause }) => ({
        ...{ arn, name, stateMachineArn, input, startedAt, stoppedAt, status, output, error, cause },
      }),
    ),
  };
}

async function main(commit, root) {
  const write = (name, content) => writeFileSync(join(__dirname, name), `${JSON.stringify(content, null, 2)}\n`);
  // Programs are promised only what the latest release offered.
  if (commit === Object.keys(RELEASES).at(-1))
    write('interface.json', Object.fromEntries(Object.keys(PARTS).map((part) => [part, statementsOf(root, part)])));
  const recordings = {};
  for (const [name, situation] of Object.entries(RELEASES[commit]))
    recordings[name] = await record(join(root, 'dist'), situation);
  write(`halfway-${commit}.json`, recordings);
}

const [commit, checkout] = process.argv.slice(2);
if (commit in RELEASES && checkout) main(commit, resolve(checkout));
else
  throw new Error(`Name a release (${Object.keys(RELEASES).join(' or ')}), and the folder of a built checkout of it.`);
