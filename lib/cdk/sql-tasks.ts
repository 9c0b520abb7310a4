import type { Construct } from 'constructs';
import { isQueryId, type SqlTaskName } from '../core/tasks/sql-task-names';
import { containerScript } from '../files/sql-scripts';
import {
  checkNames,
  checkProp,
  DatabaseTask,
  type DatabaseTaskContainer,
  type DatabaseTaskProps,
} from './database-task';

const MAX_CERTIFICATE_KIB = 12;

export interface PostgresTaskProps extends DatabaseTaskProps {
  /**
   * The database in which the others are listed. The task works in all of them.
   * @default 'postgres'
   */
  readonly databaseName?: string;
}

function postgresContainer(name: SqlTaskName, props: PostgresTaskProps): DatabaseTaskContainer {
  return {
    name,
    client: 'postgres',
    script: containerScript('postgres', name),
    environment: { PGDATABASE: props.databaseName ?? 'postgres' },
    maxCertificateKiB: MAX_CERTIFICATE_KIB,
    problems: checkNames(props, 'databaseName'),
  };
}

/** Finds what would make a major upgrade of PostgreSQL fail, and changes nothing. Run it with `when: 'before-upgrade'`. */
export class PostgresPrecheckTask extends DatabaseTask {
  constructor(scope: Construct, id: string, props: PostgresTaskProps) {
    super(scope, id, props, postgresContainer('precheck', props));
  }
}

/** Gathers the planner's statistics, which a major upgrade of PostgreSQL loses, in every database. */
export class PostgresAnalyzeTask extends DatabaseTask {
  constructor(scope: Construct, id: string, props: PostgresTaskProps) {
    super(scope, id, props, postgresContainer('analyze', props));
  }
}

/** Updates the extensions of every database, which an upgrade of PostgreSQL leaves on their old versions. */
export class PostgresUpdateExtensionsTask extends DatabaseTask {
  constructor(scope: Construct, id: string, props: PostgresTaskProps) {
    super(scope, id, props, postgresContainer('update-extensions', props));
  }
}

export interface PostgresCheckQueriesTaskProps extends PostgresTaskProps {
  /**
   * The ids, as the task prints them, of statements that may fail on the new version.
   * @default - none
   */
  readonly excusedQueries?: readonly string[];
}

/**
 * Plans production's recorded statements on green or a trial's copy, and fails if one no longer plans. Give it
 * production's `host`, and run it with `when: 'before-switchover'` and its `hostVariable`.
 */
export class PostgresCheckQueriesTask extends DatabaseTask {
  constructor(scope: Construct, id: string, props: PostgresCheckQueriesTaskProps) {
    const container = postgresContainer('check-queries', props);
    super(scope, id, props, {
      ...container,
      environment: {
        ...container.environment,
        ROLLOUT_SOURCE_HOST: props.host,
        ...(props.excusedQueries?.length && { ROLLOUT_EXCUSED_QUERIES: props.excusedQueries.join(',') }),
      },
      problems: [
        ...container.problems,
        ...checkProp(props, 'excusedQueries', (ids) => ids.every(isQueryId), 'must be query ids, each as a string'),
      ],
    });
  }
}

/** Finds what SQL can see of what MySQL 8.0 or 8.4 refuses, and changes nothing. Run it with `when: 'before-upgrade'`. */
export class MysqlPrecheckTask extends DatabaseTask {
  constructor(scope: Construct, id: string, props: DatabaseTaskProps) {
    super(scope, id, props, {
      name: 'precheck',
      client: 'mysql',
      script: containerScript('mysql', 'precheck'),
      environment: {},
      maxCertificateKiB: MAX_CERTIFICATE_KIB,
      problems: [],
    });
  }
}
