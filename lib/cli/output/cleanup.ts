import { OLD_BLUE_NAME } from '../../core/databases/blue-green';
import { ABANDONED_TAG, productionNameIn } from '../../core/databases/rollback-names';
import { terraformCommands } from '../../core/terraform-state';
import { formatList } from '../../core/text';
import { iso } from '../../core/time';
import type { Deletion } from '../../features/cleanup/deletions';
import type { Leftover } from '../../features/cleanup/leftovers';
import { columns, type Line, styled } from './terminal';

const KINDS: Record<Leftover['kind'], string> = {
  'trial-copy': "a trial's copy",
  green: 'green, not switched to',
  'old-blue': 'old blue',
  abandoned: 'abandoned by a rollback',
  restored: 'restored for a rollback, not in service',
  deployment: 'blue/green deployment',
  snapshot: 'snapshot',
};

/** A row of `cleanup --json`. */
export interface LeftoverRow extends Pick<Leftover, 'kind' | 'name' | 'of' | 'execution' | 'obstacles'> {
  createdAt?: string;
  databases: string[];
  deployment?: string;
}

export function rowOf({
  kind,
  name,
  of,
  execution,
  createdAt,
  databases,
  deployment,
  obstacles,
}: Leftover): LeftoverRow {
  return {
    kind,
    name,
    of,
    execution,
    createdAt: createdAt === undefined ? undefined : iso(createdAt),
    databases: databases.map(({ id }) => id),
    deployment: deployment?.id,
    obstacles,
  };
}

export function describeLeftovers(leftovers: readonly Leftover[]): Line[] {
  const rows = leftovers.map(rowOf);
  const [heading = '', ...table] = columns([
    ['NAME', 'WHAT', 'OF', 'MADE', 'BY'],
    ...rows.map((row) => [row.name, KINDS[row.kind], row.of, row.createdAt?.slice(0, 10) ?? '', row.execution ?? '']),
  ]);
  const remarks = ({ name, databases, obstacles }: LeftoverRow): Line[] => [
    ...(databases.length > 1 ? [styled('dim', `    With ${formatList(databases.filter((id) => id !== name))}.`)] : []),
    ...obstacles.map((obstacle) => styled('yellow', `    Kept: ${obstacle}`)),
  ];
  return [styled('dim', heading), ...rows.flatMap((row, index) => [table[index] ?? '', ...remarks(row)])];
}

export function describeDeletion(deletion: Deletion): string {
  switch (deletion.action) {
    case 'remove-protection':
      return `Turn off the deletion protection of ${deletion.database.id}.`;
    case 'mark-old-blue':
      return `Tag ${deletion.database.id} as the old blue of ${deletion.of}.`;
    case 'take-snapshot':
      return `Take the final snapshot ${deletion.snapshot} of ${deletion.database.id}.`;
    case 'delete-database': {
      const final = deletion.snapshot ? `the final snapshot ${deletion.snapshot}` : 'no final snapshot';
      return `Delete the ${deletion.database.kind} ${deletion.database.id}, with ${final}.`;
    }
    case 'delete-deployment': {
      const green = formatList(deletion.green.map(({ id }) => id)) || 'whatever there is of green';
      return `Delete the blue/green deployment ${deletion.name}${deletion.deletesGreen ? `, and ${green}` : ''}.`;
    }
    case 'delete-snapshot':
      return `Delete the snapshot ${deletion.snapshot.id}.`;
  }
}

/** What goes with a leftover, and what has to be done before it goes. */
export function cautionsOn({ kind, name, of, databases, deployment }: Leftover): Line[] {
  if (kind === 'snapshot') return [styled('yellow', `Without ${name}, ${of} cannot be restored from it.`)];
  if (kind !== 'old-blue' && kind !== 'abandoned') return [];
  const instances = databases.filter((database) => database.kind === 'instance' && !database.partOf);
  const commands = terraformCommands(
    instances.toReversed().map(({ id, arn, resourceId, tags }) => {
      const successor = deployment?.rows
        .find(({ blue }) => blue === arn)
        ?.green?.split(':')
        .at(-1);
      const formerName =
        kind === 'abandoned' ? (tags[ABANDONED_TAG] ?? productionNameIn(id)) : id.replace(OLD_BLUE_NAME, '');
      return { name: successor ?? formerName, oldResourceId: resourceId };
    }),
  );
  const terraform =
    `If Terraform manages ${of}, its state still follows ${name}, and once that is gone a plan may create a new ` +
    'database. First run these in its directory, set the new version and groups in the code, and check that the plan is empty:';
  return [
    styled(
      'yellow',
      kind === 'abandoned'
        ? `${name} has the writes that ${of} lost in its rollback.`
        : `${name} is the way back from the switchover of ${of}.`,
    ),
    ...(commands.length > 0 ? [styled('yellow', terraform), ...commands.map((command) => `  ${command}`)] : []),
  ];
}
