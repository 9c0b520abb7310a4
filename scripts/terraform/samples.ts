// A sample value for each setting, and the HCL that takes its place wherever it turns up in the synthesized template.
// That HCL reads `settings`, which holds the deployment module's variables.

import { type AppConfig, SWITCHES, WORKFLOW_KEYS } from '../../lib/cdk/config';
import { NO_CERTIFICATE } from '../../lib/cdk/private/script-tasks';
import { type Code, snakeCase } from './hcl';

export interface Substitution {
  /** Text in the template. A number stands for a whole value. */
  sample: string | number;
  value: Code;
  /** The head of a `for` expression, if the sample is one item of a collection. What holds it is then repeated. */
  each?: Code;
  /** For a sample that means something else elsewhere: the `for` expression inside which it stands for the value. */
  within?: Code;
  /** Whether the sample is JSON, which may be quoted inside other JSON. */
  isJson?: boolean;
}

export interface Sample {
  config: Partial<AppConfig>;
  substitutions: Substitution[];
  /** For a setting that can be absent or empty: whether it is not. */
  isSet?: Code;
  /** A switch is left out by setting it to false, since some are on by default. */
  isSwitch?: boolean;
}

/** Every sample's text has this in it, so that one that was missed can be found. */
export const SAMPLE_MARK = /sample|987654321098/i;

const ACCOUNT = '987654321098';
const variable = (path: string): Code => `settings.${snakeCase(path)}`;
const asJson = (sample: unknown, value: Code): Substitution => ({
  sample: JSON.stringify(sample),
  value: `jsonencode(${value})`,
  isJson: true,
});
const flagInJson = (name: string, value: Code): Substitution => ({
  sample: `"${name}":true`,
  value: `"\\"${name}\\":\${${value}}"`,
  isJson: true,
});

/** The names in an allow-list, or its ARNs. The two become different IAM resources. */
function entriesOf(key: keyof AppConfig, kind: 'names' | 'arns'): Code {
  return `[for one in ${variable(key)} : one if ${kind === 'names' ? '!' : ''}startswith(one, "arn:")]`;
}

function allowList(key: keyof AppConfig, service: string, type: string): Sample {
  const name = `sample-${key.toLowerCase()}`;
  const arn = `arn:aws:${service}:*:${ACCOUNT}:${type}sample-arn`;
  return {
    config: { [key]: [name, arn] },
    isSet: `length(${variable(key)}) > 0`,
    substitutions: [
      asJson([name, arn], variable(key)),
      { sample: name, value: 'entry', each: `for entry in ${entriesOf(key, 'names')}` },
      { sample: arn, value: 'entry', each: `for entry in ${entriesOf(key, 'arns')}` },
    ],
  };
}

/** Blue/green's rights depend on whether `databases` has names, ARNs or both, so each has a sample of its own. */
function databaseSamples(): Record<'databases' | 'databaseArns', Sample> {
  const { config, substitutions } = allowList('databases', 'rds', 'db:');
  const [name = '', arn = ''] = config.databases ?? [];
  const [names, arns] = [entriesOf('databases', 'names'), entriesOf('databases', 'arns')];
  // The start of a green instance's name, by the rule in lib/features/blue-green/permissions.ts.
  const stem = 'replace(replace(one, "/[*?][^:]*$/", "*"), "/(^|:)([^:]{40})[^:]{11,}$/", "$1$2*")';
  const greens = (sample: string, entries: Code): Substitution => ({
    sample: `${sample}-green-`,
    value: 'join("", [stem, "-green-"])',
    each: `for stem in distinct([for one in ${entries} : ${stem}])`,
  });
  const accounts = `for account in distinct([for one in ${arns} : split(":", one)[4]])`;
  return {
    databases: {
      config: { databases: [name] },
      isSet: `length(${names}) > 0`,
      substitutions: [...substitutions, greens(name, names)],
    },
    databaseArns: {
      config: { databases: [arn] },
      isSet: `length(${arns}) > 0`,
      substitutions: [greens(arn, arns), { sample: ACCOUNT, value: 'account', each: accounts }],
    },
  };
}

function optionalText(path: string, sample: string, config: Partial<AppConfig>): Sample {
  return { config, isSet: `${variable(path)} != null`, substitutions: [{ sample, value: variable(path) }] };
}

function switchSamples(names: readonly string[]): Record<string, Sample> {
  const sampleOf = (name: string): Sample => ({
    config: { [name]: true },
    isSet: variable(name),
    isSwitch: true,
    substitutions: [flagInJson(name, variable(name))],
  });
  return Object.fromEntries(names.map((name) => [name, sampleOf(name)]));
}

const BOUNDARY = `arn:aws:iam::${ACCOUNT}:policy/sample`;
const HAS_BOUNDARY = 'settings.permissions_boundary_arn != null';
const TAGS = { 'sample-tag': 'sample-value' };
const EACH_TAG = 'for tag, wanted in settings.database_tags';

const ACCESS = {
  secretArn: `arn:aws:secretsmanager:us-east-1:${ACCOUNT}:secret:sample-abcdef`,
  subnets: ['subnet-sample'],
  securityGroups: ['sg-sample'],
  assignPublicIp: true,
  caCertificate: '-----BEGIN CERTIFICATE----- sample',
};
const EACH_ACCESS = 'for identifier, access in settings.database_access';
const HAS_ACCESS = 'length(settings.database_access) > 0';

const DATABASE_ACCESS: Sample = {
  config: { databaseAccess: { sampleaccess: ACCESS } },
  isSet: HAS_ACCESS,
  substitutions: [
    flagInJson('hasDatabaseAccess', HAS_ACCESS),
    { sample: 'sampleaccess', value: 'identifier', each: EACH_ACCESS },
    ...[
      { sample: ACCESS.secretArn, value: 'access.secret_arn' },
      { sample: ACCESS.subnets.join(), value: 'join(",", access.subnets)' },
      { sample: ACCESS.securityGroups.join(), value: 'join(",", access.security_groups)' },
      { sample: 'ENABLED', value: 'try(access.assign_public_ip, null) == true ? "ENABLED" : "DISABLED"' },
      { sample: ACCESS.caCertificate, value: `coalesce(try(access.ca_certificate, null), "${NO_CERTIFICATE}")` },
    ].map((substitution) => ({ ...substitution, within: EACH_ACCESS })),
  ],
};

const FOR_BOTH: Record<string, Sample> = {
  databaseAccess: DATABASE_ACCESS,
  ...databaseSamples(),
  databaseTags: {
    config: { databaseTags: TAGS },
    isSet: 'length(settings.database_tags) > 0',
    substitutions: [
      asJson(TAGS, 'settings.database_tags'),
      { sample: 'sample-tag', value: 'tag', each: EACH_TAG },
      { sample: 'sample-value', value: 'wanted', within: EACH_TAG },
    ],
  },
  ecsClusters: allowList('ecsClusters', 'ecs', 'cluster/'),
  taskFamilies: allowList('taskFamilies', 'ecs', 'task-definition/'),
  passableRoles: allowList('passableRoles', 'iam', 'role/'),
  taskLogGroups: {
    config: { taskLogGroups: ['sample-logs'] },
    isSet: 'length(settings.task_log_groups) > 0',
    substitutions: [
      { sample: 'sample-logs', value: 'group', each: 'for group in settings.task_log_groups' },
      flagInJson('showTaskLogs', 'length(settings.task_log_groups) > 0'),
    ],
  },
  permissionsBoundaryArn: {
    config: { permissionsBoundaryArn: BOUNDARY },
    isSet: HAS_BOUNDARY,
    substitutions: [
      { sample: BOUNDARY, value: 'settings.permissions_boundary_arn' },
      flagInJson('hasBoundary', HAS_BOUNDARY),
    ],
  },
};

const ROLES = [{ roleArn: `arn:aws:iam::${ACCOUNT}:role/sample-assumed`, externalId: 'sample' }];
const PRESETS = { sample: { database: 'sample-preset' } };
const SCHEDULE = {
  cron: '59 23 ? * SUN 2199',
  timeZone: 'Pacific/Chatham',
  request: { database: 'sample-scheduled', targetVersion: '1' },
  runTasks: true,
};
const EACH_SCHEDULE = 'for name, schedule in settings.schedules';

export const WORKFLOW_SAMPLES: Record<string, Sample> = {
  ...FOR_BOTH,
  ...switchSamples(SWITCHES),
  roles: {
    config: { roles: ROLES },
    isSet: 'length(settings.roles) > 0',
    substitutions: [
      asJson(
        ROLES,
        '[for role in settings.roles : {for key, value in {roleArn = role.role_arn, externalId = role.external_id} : key => value if value != null}]',
      ),
      ...ROLES.map(({ roleArn }) => ({ sample: roleArn, value: 'role.role_arn', each: 'for role in settings.roles' })),
    ],
  },
  presets: { config: { presets: PRESETS }, substitutions: [asJson(PRESETS, 'settings.presets')] },
  schedules: {
    config: { schedules: { sampleschedule: SCHEDULE } },
    isSet: 'length(settings.schedules) > 0',
    substitutions: [
      { sample: 'sampleschedule', value: 'name', each: EACH_SCHEDULE },
      {
        sample: SCHEDULE.cron,
        value: 'join(" ", regexall("[^\\\\s()]+", trimprefix(upper(trimspace(schedule.cron)), "CRON")))',
      },
      { sample: SCHEDULE.timeZone, value: 'schedule.time_zone' },
      { sample: 'ENABLED', value: 'try(schedule.enabled, null) == false ? "DISABLED" : "ENABLED"' },
      flagInJson('runTasks', 'try(schedule.run_tasks, null) == true'),
      { sample: JSON.stringify(SCHEDULE.request).slice(0, -1), value: 'trimsuffix(jsonencode(schedule.request), "}")' },
    ].map((substitution) => ({ ...substitution, within: substitution.each ? undefined : EACH_SCHEDULE })),
  },
  notificationEmails: {
    config: { notificationEmails: ['sample@example.com'] },
    substitutions: [
      { sample: 'sample@example.com', value: 'address', each: 'for address in settings.notification_emails' },
    ],
  },
  runbookUrl: {
    config: { runbookUrl: 'sample-runbook' },
    substitutions: [{ sample: 'sample-runbook', value: 'settings.runbook_url' }],
  },
  logRetentionDays: {
    config: { logRetentionDays: 3653 },
    substitutions: [{ sample: 3653, value: 'settings.log_retention_days' }],
  },
};

const TRUSTED_ACCOUNT = '198765432109';
const TRUSTED_ROLE = `arn:aws:iam::${ACCOUNT}:role/sample-trusted`;
const forTargetRole = (fields: object): Partial<AppConfig> => ({
  targetRole: { trustedAccount: TRUSTED_ACCOUNT, ...fields },
});

export const TARGET_ROLE_SAMPLES: Record<string, Sample> = {
  ...FOR_BOTH,
  ...switchSamples(SWITCHES.filter((name) => !WORKFLOW_KEYS.some((key) => key === name))),
  targetRole: {
    config: forTargetRole({}),
    substitutions: [{ sample: TRUSTED_ACCOUNT, value: 'settings.target_role.trusted_account' }],
  },
  externalId: optionalText('targetRole.externalId', 'sample-id', forTargetRole({ externalId: 'sample-id' })),
  roleName: optionalText('targetRole.roleName', 'sample-name', forTargetRole({ roleName: 'sample-name' })),
  trustedRoleArns: {
    config: forTargetRole({ trustedRoleArns: [TRUSTED_ROLE] }),
    isSet: 'settings.target_role.trusted_role_arns != null',
    substitutions: [{ sample: TRUSTED_ROLE, value: 'arn', each: 'for arn in settings.target_role.trusted_role_arns' }],
  },
};

/** Settings of which any one is enough for some of the permissions. */
export const ALTERNATIVES = [
  ['databaseAccess', 'roles'],
  ['databases', 'databaseTags'],
  ['databases', 'databaseArns', 'databaseTags'],
];

/** The config that has every sample but those named. */
export function configOf(samples: Record<string, Sample>, leftOut: readonly string[] = []): AppConfig {
  const configs = Object.entries(samples).map(([name, { config, isSwitch }]): AppConfig => {
    if (!leftOut.includes(name)) return config;
    return isSwitch ? { [name]: false } : {};
  });
  const targetRoles = configs.flatMap(({ targetRole }) => targetRole ?? []);
  const targetRole = targetRoles.length > 0 ? Object.assign({}, ...targetRoles) : undefined;
  const databases = configs.flatMap((config) => config.databases ?? []);
  return Object.assign({ taskLogGroups: [] }, ...configs, { databases, targetRole });
}
