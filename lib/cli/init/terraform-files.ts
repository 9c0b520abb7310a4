import { type Code, quote, snakeCase } from '../../core/hcl';
import { operatorRights, READ_RIGHTS } from '../../core/operator-rights';
import { COPY_FOLDER } from './folder';
import type { WrittenSettings } from './settings';

/** An expression that is written as it stands. */
class Expression {
  constructor(readonly code: Code) {}
}

const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');
const keyOf = (key: string): Code =>
  /^[A-Za-z_][\w-]*$/.test(key) && !/^(for|null|true|false)$/.test(key) ? key : quote(key);

/** Laid out as by `terraform fmt`, which aligns the `=` of neighbouring attributes that take one line each. */
function attributes(fields: object): string {
  const rows = Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : { key: keyOf(key), code: hcl(value) },
  );
  const runs: (typeof rows)[] = [];
  const isShort = (row?: { code: Code }): boolean => row !== undefined && !row.code.includes('\n');
  for (const row of rows) {
    const run = runs.at(-1);
    if (run && isShort(row) && isShort(run[0])) run.push(row);
    else runs.push([row]);
  }
  const lines = runs.flatMap((run) => {
    const width = Math.max(...run.map(({ key }) => key.length));
    return run.map(({ key, code }) => `${key.padEnd(width)} = ${code}`);
  });
  return indented(lines.join('\n'));
}

function hcl(value: unknown): Code {
  if (value instanceof Expression) return value.code;
  if (typeof value === 'string') return quote(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (!Array.isArray(value)) return `{\n${attributes(value)}\n}`;
  const items = value.map(hcl);
  const inline = `[${items.join(', ')}]`;
  return inline.length <= 80 && !inline.includes('\n')
    ? inline
    : `[\n${indented(items.map((item) => `${item},`).join('\n'))}\n]`;
}

const inSnakeCase = (fields: object): object =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [snakeCase(key), value]));

function mainFile({ databaseAccess, ...settings }: WrittenSettings): string {
  const access =
    databaseAccess && Object.fromEntries(Object.entries(databaseAccess).map(([id, entry]) => [id, inSnakeCase(entry)]));
  return `# The deployment of rds-rollout. Add your backend, or move this module into a configuration that you have.
# rollout.json has a copy of the settings for rehearsals, and is not deployed.
terraform {
  required_providers {
    aws = {
      source = "hashicorp/aws"
    }
  }
}

provider "aws" {
  region = ${quote(settings.region)}
}

module "deployment" {
  source = "./${COPY_FOLDER}/terraform/modules/deployment"

${attributes(inSnakeCase({ ...settings, databaseAccess: access }))}
}
`;
}

function operatorFile({ account, region, fleets = false }: WrittenSettings, partition: string): string {
  const arn = (service: string, before: string, output: string, after = ''): Code =>
    `"arn:${partition}:${service}:${region}:${account}:${before}\${module.deployment.${output}}${after}"`;
  const resources = {
    stack: arn('cloudformation', 'stack/', 'stack_name', '/*'),
    stateMachine: 'module.deployment.state_machine_arn',
    executions: `"\${replace(module.deployment.state_machine_arn, ":stateMachine:", ":execution:")}:*"`,
    table: arn('dynamodb', 'table/', 'table_name'),
  };
  const statements = operatorRights(resources, fleets).map((statement) => ({
    ...statement,
    Resource: statement.Resource.map((code) => new Expression(code)),
  }));
  return `# Attach this policy to whoever plans, starts, watches and stops rollouts.
# It lets nobody answer an approval or delete a leftover.
locals {
${attributes({ operator_policy: { Version: '2012-10-17', Statement: [...statements, READ_RIGHTS] } })}
}

resource "aws_iam_policy" "operator" {
  name_prefix = "rds-rollout-operator-"
  policy      = jsonencode(local.operator_policy)
}

output "operator_policy_arn" {
  value = aws_iam_policy.operator.arn
}
`;
}

export const terraformFiles = (settings: WrittenSettings, partition: string): Record<string, string> => ({
  'main.tf': mainFile(settings),
  'operator.tf': operatorFile(settings, partition),
  '.gitignore': '.terraform\n*.tfstate*\n',
});
