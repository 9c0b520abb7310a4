import { withSuffix } from '../../core/databases/identifier';
import { type Original, storageToRestore } from '../../core/databases/original';
import { type AwsOptions, awsCommand } from '../../core/shell';
import { swapNames, type WayBack, withoutSteps } from '../../core/way-back';

/** A snapshot's name, or a time that the automated backups cover. */
type RestorePoint = { snapshot: string } | { time: string };

function sharedOptions(original: Original): AwsOptions {
  const storage = storageToRestore(original);
  return {
    'db-subnet-group-name': original.subnetGroup,
    'vpc-security-group-ids': original.securityGroups,
    port: original.port,
    'network-type': original.networkType,
    'storage-type': storage.type,
    iops: storage.iops,
    'enable-iam-database-authentication': original.hasIamAuthentication || undefined,
    'enable-cloudwatch-logs-exports': original.logExports,
    'deletion-protection': original.hasDeletionProtection || undefined,
    region: original.region,
  };
}

function restoreInstance(original: Original, point: RestorePoint, name: string): string[] {
  const { id, region } = original;
  const options = {
    'db-instance-class': original.instanceClass,
    'db-parameter-group-name': original.parameterGroup,
    'option-group-name': original.optionGroup,
    'storage-throughput': storageToRestore(original).throughput,
    'multi-az': original.isMultiAz || undefined,
    // Left out, it may default to true.
    'publicly-accessible': original.isPublic ?? false,
    ...sharedOptions(original),
  };
  return [
    'snapshot' in point
      ? awsCommand('rds restore-db-instance-from-db-snapshot', {
          'db-snapshot-identifier': point.snapshot,
          'db-instance-identifier': name,
          ...options,
        })
      : awsCommand('rds restore-db-instance-to-point-in-time', {
          'source-db-instance-identifier': id,
          'restore-time': point.time,
          'target-db-instance-identifier': name,
          ...options,
        }),
    awsCommand('rds wait db-instance-available', { 'db-instance-identifier': name, region }),
  ];
}

function restoreCluster(original: Original, point: RestorePoint, name: string): string[] {
  const { id, region, engine, version, serverlessCapacity: capacity, clusterInstanceClass } = original;
  const options = {
    'db-cluster-identifier': name,
    'db-cluster-parameter-group-name': original.parameterGroup,
    'db-cluster-instance-class': clusterInstanceClass,
    'publicly-accessible': clusterInstanceClass ? (original.isPublic ?? false) : undefined,
    'serverless-v2-scaling-configuration': capacity && `MinCapacity=${capacity.min},MaxCapacity=${capacity.max}`,
    ...sharedOptions(original),
  };
  // A restored Aurora cluster has no instances.
  const members = original.members.map((member, index) => ({ ...member, id: withSuffix(name, `${index + 1}`) }));
  return [
    'snapshot' in point
      ? awsCommand('rds restore-db-cluster-from-snapshot', {
          'snapshot-identifier': point.snapshot,
          engine,
          'engine-version': version,
          ...options,
        })
      : awsCommand('rds restore-db-cluster-to-point-in-time', {
          'source-db-cluster-identifier': id,
          'restore-to-time': point.time,
          ...options,
        }),
    awsCommand('rds wait db-cluster-available', { 'db-cluster-identifier': name, region }),
    ...members.map((member) =>
      awsCommand('rds create-db-instance', {
        'db-cluster-identifier': name,
        'db-instance-identifier': member.id,
        engine,
        'db-instance-class': member.instanceClass,
        'db-parameter-group-name': member.parameterGroup,
        'publicly-accessible': member.isPublic ?? false,
        region,
      }),
    ),
    ...members
      .slice(0, 1)
      .map((writer) => awsCommand('rds wait db-instance-available', { 'db-instance-identifier': writer.id, region })),
  ];
}

function* cautionsOn({ id, isReplicated }: Original, point: RestorePoint): Generator<string> {
  yield 'Whatever was written after that point is not in the restored database, and the master password is the one of that time.';
  if ('time' in point) yield 'This works only while the automated backups reach back to that time.';
  if (isReplicated)
    yield `The replicas of ${id} stay with the upgraded database. Create new ones from the restored one.`;
  yield 'The restored database has a new resource id and no managed master secret. Import it into Terraform or CloudFormation, and correct IAM policies that name the old id.';
}

/**
 * RDS has no downgrade, so the way back is to restore the old version beside the new and swap their names. The time at
 * which the upgrade began is later than any snapshot from before it, so the backups are used where there are any.
 */
export function wayBack(original: Original, { time, snapshot }: { time?: string; snapshot?: string }): WayBack {
  const { id, kind, version, hasBackups } = original;
  const point: RestorePoint | undefined = time && hasBackups ? { time } : snapshot ? { snapshot } : undefined;
  if (!point) return withoutSteps(`There is no way back: ${id} has no backups, and no snapshot was taken.`);
  const name = withSuffix(id, 'restored');
  const source =
    'snapshot' in point ? `the snapshot ${point.snapshot}` : `its backups as of ${point.time}, when its upgrade began`;
  const restore = kind === 'cluster' ? restoreCluster : restoreInstance;
  const alternative = snapshot &&
    'time' in point && {
      text: `If the backups no longer reach back to that time, restore the snapshot ${snapshot} in step 1. That also loses what was written between the snapshot and the upgrade.`,
      commands: restore(original, { snapshot }, name),
    };
  return {
    summary: `RDS has no downgrade. The way back to ${version} is to restore ${id} from ${source}.`,
    steps: [
      {
        text: `Restore it as ${name}, with the groups and network that it had. ${id} goes on serving meanwhile.`,
        commands: restore(original, point, name),
      },
      ...swapNames(original, name),
    ],
    cautions: [...cautionsOn(original, point)],
    ...(alternative && { alternative }),
  };
}
