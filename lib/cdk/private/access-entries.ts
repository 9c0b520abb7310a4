// Brings both forms of `databaseAccess` to one, and refuses what could not work.
import { Token } from 'aws-cdk-lib';
import { type ISubnet, type IVpc, type SubnetSelection, SubnetType } from 'aws-cdk-lib/aws-ec2';
import { Construct } from 'constructs';
import type { SqlDialect } from '../../core/tasks/sql-task-names';
import type { DatabaseAccess, DatabaseAccessProps, DatabaseConstructAccess } from '../database-access';
import { type IDatabase, identifierOf } from './targets';
import { groupThatReaches } from './task-launch';

export const ACCESS_FORMS = {
  identifier: {
    pattern: /^[A-Za-z](-?[A-Za-z0-9]){0,62}$/,
    expected: 'the identifier of an instance, cluster or global cluster, with no * and not its ARN',
  },
  secretArn: {
    pattern: /^arn:[\w-]+:secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@!-]+-[A-Za-z0-9]{6}$/,
    expected: 'the complete ARN of a secret, which ends in a hyphen and six characters',
  },
  subnet: { pattern: /^subnet-[0-9a-z]+$/, expected: 'a subnet id, such as "subnet-0a1b2c3d"' },
  securityGroup: { pattern: /^sg-[0-9a-z]+$/, expected: 'a security group id, such as "sg-0a1b2c3d"' },
  caCertificate: {
    pattern: /-----BEGIN CERTIFICATE-----/,
    expected: "the PEM text of one region's bundle, at most 12 KiB",
  },
};

/** ECS's limits. A task definition holds 64 KiB, which the certificates share with the scripts. */
export const ACCESS_LIMITS = { subnets: 16, securityGroups: 5, certificateLength: 12 * 1024 };

export interface AccessEntry extends DatabaseAccess {
  /** Holds what is made for this entry. */
  readonly scope: Construct;
  readonly identifier: string;
  /** Both, where the engine is not known before the rollout. */
  readonly dialects: readonly SqlDialect[];
}

const BOTH: readonly SqlDialect[] = ['postgres', 'mysql'];

export function accessEntries(scope: Construct, given: DatabaseAccessProps['databaseAccess'] = {}): AccessEntry[] {
  const scopeFor = (id: string): Construct => {
    if (scope.node.tryFindChild(id)) throw new Error(`databaseAccess has ${id} twice. Keep one.`);
    return new Construct(scope, id);
  };
  const entries = isList(given)
    ? given
        .map((entry) => ('database' in entry ? entry : { database: entry }))
        .map((entry) => fromConstruct(scopeFor(entry.database.node.path), entry))
    : Object.entries(given).map(([key, access]) => {
        check('The name of an entry of databaseAccess', key, ACCESS_FORMS.identifier);
        if (Token.isUnresolved(key))
          throw new Error('A name in databaseAccess is unknown until deployment. Give a list of constructs instead.');
        const identifier = key.toLowerCase();
        return { ...access, scope: scopeFor(identifier), identifier, dialects: BOTH };
      });
  for (const entry of entries) checkEntry(entry);
  return entries;
}

const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);

function fromConstruct(scope: Construct, given: DatabaseConstructAccess): AccessEntry {
  const { database, caCertificate } = given;
  const own = database as IDatabase & Pick<DatabaseConstructAccess, 'secret' | 'vpc'>;
  const { secret = own.secret, vpc = own.vpc } = given;
  const wrong = (problem: string): Error => new Error(`In databaseAccess, ${database.node.path} ${problem}`);
  if (!secret) throw wrong('has no secret of its own. Give it as { database, secret }.');
  if (!secret.secretFullArn) throw wrong('has a secret that was imported by name. Import it by its complete ARN.');
  if (!vpc) throw wrong('does not know its VPC. Give it as { database, vpc }.');
  const selection = given.vpcSubnets ?? subnetsWithWayOut(vpc);
  if (!selection)
    throw wrong('has a VPC with only isolated subnets. Set vpcSubnets to some that reach Amazon ECR Public.');
  const engine = database.engine?.engineType;
  const dialects = BOTH.filter((dialect) => engine?.includes(dialect) ?? true);
  if (dialects.length === 0) throw wrong(`runs ${engine}, and there are scripts only for PostgreSQL and MySQL.`);

  const { subnetIds, hasPublic } = vpc.selectSubnets(selection);
  const groups = given.securityGroups ?? [groupThatReaches(scope, vpc, database, 'Built-in scripts of rds-rollout')];
  const identifier = identifierOf(database);
  return {
    scope,
    identifier: Token.isUnresolved(identifier) ? identifier : identifier.toLowerCase(),
    dialects,
    secretArn: secret.secretFullArn,
    subnets: subnetIds,
    securityGroups: groups.map(({ securityGroupId }) => securityGroupId),
    assignPublicIp: hasPublic,
    caCertificate,
  };
}

function subnetsWithWayOut({ privateSubnets, publicSubnets }: IVpc): SubnetSelection | undefined {
  const has = (subnets: ISubnet[]): boolean => subnets.length > 0;
  if (has(privateSubnets)) return { subnetType: SubnetType.PRIVATE_WITH_EGRESS, onePerAz: true };
  return has(publicSubnets) ? { subnetType: SubnetType.PUBLIC, onePerAz: true } : undefined;
}

function check(what: string, value: unknown, { pattern, expected }: { pattern: RegExp; expected: string }): void {
  if (Token.isUnresolved(value) || (typeof value === 'string' && pattern.test(value))) return;
  throw new Error(`${what} is ${JSON.stringify(value)?.slice(0, 200) ?? 'missing'}. It must be ${expected}.`);
}

function checkEntry({ scope, secretArn, subnets, securityGroups, caCertificate }: AccessEntry): void {
  const field = `databaseAccess.${scope.node.id}`;
  check(`${field}.secretArn`, secretArn, ACCESS_FORMS.secretArn);
  const lists = [
    ['subnets', subnets, ACCESS_FORMS.subnet],
    ['securityGroups', securityGroups, ACCESS_FORMS.securityGroup],
  ] as const;
  for (const [name, ids, form] of lists) {
    if (!ids?.length || ids.length > ACCESS_LIMITS[name])
      throw new Error(`${field}.${name} must have from 1 to ${ACCESS_LIMITS[name]} entries.`);
    for (const id of Token.isUnresolved(ids) ? [] : ids) check(`An entry of ${field}.${name}`, id, form);
  }
  if (caCertificate === undefined) return;
  const fits = caCertificate.length <= ACCESS_LIMITS.certificateLength;
  check(`${field}.caCertificate`, fits ? caCertificate : caCertificate.slice(0, 20), ACCESS_FORMS.caCertificate);
}
