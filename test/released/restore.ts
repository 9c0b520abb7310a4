import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ECS } from '@aws-sdk/client-ecs';
import { RDS } from '@aws-sdk/client-rds';
import { serve } from '../../lib/rehearsal/model';
import { Execution } from '../../lib/rehearsal/step-functions/execution';
import { REGION } from '../support/estates';
import { callTable } from '../support/workflow';

/** Puts a stage of this version where a release left off: its calls are made again, at their times. */
export async function restore(stage, release, situation) {
  const recording = JSON.parse(readFileSync(join(__dirname, `halfway-${release}.json`), 'utf8'))[situation];
  const { at, calls, items, taskArns, executions } = recording;
  const runUntil = (seconds) => stage.time.runFor(seconds - stage.time.secondsAt(stage.time.now));

  const server = await serve(stage.model);
  const config = { endpoint: server.url, region: REGION };
  const clients = { rds: new RDS(config), ecs: new ECS(config) };
  try {
    for (const call of calls) {
      await runUntil(call.at);
      const [service, operation] = call.action.split(':');
      await clients[service][operation[0].toLowerCase() + operation.slice(1)](call.input);
    }
  } finally {
    for (const client of Object.values(clients)) client.destroy();
    await server.close();
  }
  await runUntil(at);

  // ECS gives the tasks new ids.
  const { tasks } = stage.model.describeEstate();
  const stored = taskArns.reduce(
    (json, arn, index) => json.replaceAll(arn, tasks[index].taskArn),
    JSON.stringify(items),
  );
  for (const Item of JSON.parse(stored)) await callTable(stage, 'PutItem', { Item });

  for (const ended of executions) stage.engine.executions.set(ended.arn, Object.assign(new Execution(), ended));
}
