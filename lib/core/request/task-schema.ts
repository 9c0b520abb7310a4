import * as z from 'zod';
import { WEEK_MINUTES } from '../window';
import { flag, minutes, securityGroups, taskName, text } from './field-schemas';

export const ecsSchema = z.strictObject({
  cluster: text(/^(arn:[\w-]+:ecs:[\w-]+:\d{12}:cluster\/)?[\w-]{1,255}$/, 'the name or ARN of an ECS cluster')
    .optional()
    .describe('The name or ARN of the ECS cluster. Every task needs one.'),
  subnets: z
    .array(text(/^subnet-[0-9a-z]+$/, 'a subnet id, such as "subnet-0a1b2c3d"'))
    .max(16)
    .optional()
    .describe('Required for the `awsvpc` network mode, and refused for the others.'),
  securityGroups: securityGroups
    .optional()
    .describe("For the `awsvpc` network mode. Default: the VPC's default group."),
  assignPublicIp: flag.optional().describe('Fargate only. Default: `false`.'),
  launchType: z.enum(['FARGATE', 'EC2']).optional().describe('`"FARGATE"` or `"EC2"`. Default: `"FARGATE"`.'),
  capacityProviderStrategy: z
    .array(
      z.strictObject({
        capacityProvider: text(/^[\w-]{1,255}$/, 'the name of a capacity provider'),
        weight: z.int().min(0).max(1000).optional(),
        base: z.int().min(0).max(100_000).optional(),
      }),
    )
    .min(1)
    .max(20)
    .optional()
    .describe('In place of `launchType`: a list of `capacityProvider`, `weight` and `base`. Keep migrations off Spot.'),
  platformVersion: text(/^(LATEST|\d+\.\d+\.\d+)$/, '"LATEST" or a version such as "1.4.0"')
    .optional()
    .describe('Fargate only. Default: `"LATEST"`.'),
});

export const taskSchema = ecsSchema.extend({
  name: taskName.describe("The task's name in the ledger and the result."),
  taskDefinition: text(
    /^(arn:[\w-]+:ecs:[\w-]+:\d{12}:task-definition\/)?[\w-]{1,255}(:\d+)?$/,
    'a family, family:revision or task definition ARN, such as "app-migrate:17"',
  ).describe('`family:revision`, an ARN, or a family alone for its newest active revision.'),
  container: text(/^[\w-]{1,255}$/, 'the name of a container')
    .optional()
    .describe('The container that must exit 0. Default: every essential one but a log router.'),
  when: z
    .enum(['before-upgrade', 'before-switchover', 'before-outage', 'after-outage', 'after-upgrade'])
    .optional()
    .describe(
      '`"before-upgrade"`, `"before-switchover"`, `"before-outage"`, `"after-outage"` or `"after-upgrade"`. Default: `"after-upgrade"`.',
    ),
  hostVariable: text(/^[^=\s]{1,255}$/, 'the name of an environment variable, such as "PGHOST"')
    .optional()
    .describe(
      "The variable through which it finds the database. It is overridden to aim it at green or a trial's copy.",
    ),
  run: z
    .enum(['on-change', 'always'])
    .optional()
    .describe(
      '`"always"`, or `"on-change"` to run only if something has changed since its last success. Default: `"on-change"`.',
    ),
  timeoutMinutes: minutes(WEEK_MINUTES)
    .optional()
    .describe('How long to wait for it, at most a week. It is never killed. Default: 120.'),
  command: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("A list that replaces the container's command. The deployment needs `allowTaskOverrides`."),
  environment: z
    .record(z.string().min(1), z.string())
    .optional()
    .describe("Variables to add, likewise. They stay in the execution's history, so put no secret here."),
});
