import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '../../lib/rehearsal/model';
import { familyWith } from '../features/parameters/estates';
import { blueGreenCase } from '../support/blue-green';
import { REGION } from '../support/estates';
import { program } from '../support/programs';
import { endingOf, runOn, stageOf, versionsIn } from '../support/workflow';
import { succeeded, whileRunning, workspaceOn } from './terraform-workspace';

jest.setTimeout(600_000);

const shell = (line, cwd, env) =>
  promisify(execFile)('sh', ['-c', line], {
    cwd,
    env: {
      ...process.env,
      PATH: `${dirname(program('terraform'))}:${dirname(program('aws'))}:${process.env.PATH}`,
      AWS_REGION: REGION,
      ...env,
    },
  });

const fields = { AllocatedStorage: 20, MasterUsername: 'postgres', AutoMinorVersionUpgrade: true };
const { estate, request } = blueGreenCase(
  { id: 'app', fields, replicas: [{ id: 'read', group: 'own', fields }] },
  { createSeconds: 20 },
);

const CODE = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
variable "engine_version" {}
variable "group" {}
resource "aws_db_instance" "primary" {
  identifier           = "app"
  engine               = "postgres"
  engine_version       = var.engine_version
  instance_class       = "db.m6g.large"
  parameter_group_name = var.group
  skip_final_snapshot  = true
}
resource "aws_db_instance" "replica" {
  for_each             = toset(["read"])
  identifier           = each.key
  replicate_source_db  = aws_db_instance.primary.identifier
  instance_class       = "db.m6g.large"
  parameter_group_name = var.group
  skip_final_snapshot  = true
}`;

test("Terraform follows old blue after a switchover, and the result's lines make its plan empty", async () => {
  const { stage, terraform, set, expectEmptyPlan, folder, environment } = await workspaceOn(
    estate,
    'examples/blue-green',
    {
      'main.tf': CODE,
    },
  );
  set({ engine_version: '16.13', group: 'own' });
  succeeded(await terraform('import', 'aws_db_instance.primary', 'app'));
  succeeded(await terraform('import', 'aws_db_instance.replica["read"]', 'read'));
  await expectEmptyPlan();

  const execution = stage.start(request);
  await whileRunning(new Promise(() => {}), () => execution.status !== 'RUNNING');
  const { result, cause } = endingOf(execution);
  expect(cause).toBeUndefined();
  set({ engine_version: '17.11', group: 'own-next' });
  expect(succeeded(await terraform('plan'))).toMatch(/"app-old1" -> "app"/);

  for (const line of result.blueGreen.terraform) await shell(line, folder, environment);
  await expectEmptyPlan();
});

test("the result's way back, run by the AWS CLI, gives the production names to old blue", async () => {
  const EngineDefaults = familyWith('postgres16', { default_transaction_read_only: null });
  const stage = await stageOf({ ...estate, EngineDefaults });
  const { result } = await runOn(stage, request);
  const server = await serve(stage.model);
  try {
    for (const { commands } of result.blueGreen.wayBack.steps) {
      for (const line of commands) {
        await shell(line.replace(/--region \S+?(?=[; ]|$)/, `$& --endpoint-url ${server.url}`));
        await stage.time.runFor(600);
      }
    }
  } finally {
    await server.close();
  }
  expect(versionsIn(stage)).toEqual({ app: '16.13', read: '16.13', 'app-upgraded': '17.11', 'read-upgraded': '17.11' });
});
