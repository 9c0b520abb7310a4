export const SQL_TASK_NAMES = ['precheck', 'analyze', 'update-extensions', 'check-queries'] as const;
export type SqlTaskName = (typeof SQL_TASK_NAMES)[number];

export const SQL_ENGINES = ['postgres', 'aurora-postgresql', 'mysql', 'aurora-mysql'] as const;
export type SqlEngine = (typeof SQL_ENGINES)[number];

export type SqlDialect = 'postgres' | 'mysql';

export const SQL_TASKS_OF: Record<SqlDialect, readonly SqlTaskName[]> = {
  postgres: SQL_TASK_NAMES,
  mysql: ['precheck'],
};

/** An id of pg_stat_statements. It is kept as text, since a number would lose digits. */
export const QUERY_ID = /^-?\d{1,19}$/;

export const isQueryId = (id: string): boolean => typeof id === 'string' && QUERY_ID.test(id);

export const dialectOf = (engine: SqlEngine): SqlDialect => (engine.includes('postgres') ? 'postgres' : 'mysql');
