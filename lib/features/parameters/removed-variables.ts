import { isBelow } from '../../core/databases/versions';

type Dialect = 'mysql' | 'mariadb' | 'postgres';

/**
 * What each major no longer has. RDS's lists of parameters cannot tell: a server has variables that no group can
 * set, and keeps old names, such as those with "slave", that its groups have dropped.
 */
const REMOVED: Readonly<Record<Dialect, Readonly<Record<string, string>>>> = {
  mysql: {
    '8.0': `aurora_pq date_format datetime_format have_crypt ignore_builtin_innodb ignore_db_dirs innodb_checksums
      innodb_file_format innodb_file_format_check innodb_file_format_max innodb_large_prefix
      innodb_locks_unsafe_for_binlog innodb_stats_sample_pages innodb_support_xa innodb_undo_logs
      internal_tmp_disk_storage_engine log_builtin_as_identified_by_password log_syslog log_syslog_facility
      log_syslog_include_pid log_syslog_tag log_warnings max_tmp_tables metadata_locks_cache_size
      metadata_locks_hash_instances multi_range_count myisam_repair_threads old_passwords query_cache_limit
      query_cache_min_res_unit query_cache_size query_cache_type query_cache_wlock_invalidate secure_auth
      show_compatibility_56 sync_frm time_format tx_isolation tx_read_only`,
    '8.4': `avoid_temporal_upgrade binlog_transaction_dependency_tracking default_authentication_plugin
      expire_logs_days have_openssl have_ssl log_bin_use_v1_row_events master_info_repository new old
      relay_log_info_file relay_log_info_repository show_old_temporals slave_rows_search_algorithms
      transaction_write_set_extraction`,
  },
  mariadb: { '10.5': 'multi_range_count', '11.4': 'date_format datetime_format max_tmp_tables time_format' },
  postgres: {
    13: 'wal_keep_segments',
    14: 'operator_precedence_warning vacuum_cleanup_index_scale_factor',
    15: 'stats_temp_directory',
    16: 'force_parallel_mode lc_collate lc_ctype promote_trigger_file vacuum_defer_cleanup_age',
    17: 'db_user_namespace old_snapshot_threshold trace_recovery_messages',
  },
};

/** MySQL 8.0 refuses a `sql_mode` that holds any of these. */
const REMOVED_SQL_MODES =
  /\b(DB2|MAXDB|MSSQL|MYSQL323|MYSQL40|ORACLE|POSTGRESQL|NO_(?:AUTO_CREATE_USER|(?:FIELD|KEY|TABLE)_OPTIONS))\b/gi;

const STRING = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/;
/** MySQL runs the inside of a comment that begins with an exclamation mark, so only its opening counts here. */
const MYSQL_STRING_OR_COMMENT = new RegExp(String.raw`(${STRING.source})|/\*M?!\d*|/\*.*?\*/|(?:#|--\s)[^\n]*`, 'gs');
const POSTGRES_STRING_OR_COMMENT = /('[^']*')|\/\*.*?\*\/|--[^\n]*/gs;

const captured = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap(([, name]) => name ?? []);

/** The system variables that some SQL sets or reads. Words in strings, in comments and after one @ are none. */
function mysqlVariablesIn(sql: string): string[] {
  const code = sql.replace(MYSQL_STRING_OR_COMMENT, ' ').replaceAll('`', '');
  const assignments = code.split(';').filter((statement) => /^\s*SET\b/i.test(statement));
  return [
    ...captured(code, /@@(?:\w+\.)?(\w+)/g),
    ...captured(assignments.join(';'), /(?:\bSET\s|,)\s*(?:(?:GLOBAL|SESSION|LOCAL|PERSIST\w*)\s+)?(\w+)\s*:?=/gi),
  ];
}

function postgresVariablesIn(sql: string): string[] {
  const uncommented = sql.replace(POSTGRES_STRING_OR_COMMENT, (_, string?: string) => string ?? ' ');
  const code = sql.replace(POSTGRES_STRING_OR_COMMENT, ' ');
  return [
    ...captured(code, /(?:^|;)\s*(?:SET|RESET|SHOW)\s+(?:(?:SESSION|LOCAL)\s+)?"?([\w.]+)/gi),
    ...captured(uncommented, /\b(?:set_config|current_setting)\s*\(\s*'([\w.]+)'/gi),
  ];
}

function removedSqlModesIn(sql: string): string[] {
  const uncommented = sql.replace(MYSQL_STRING_OR_COMMENT, (_, string?: string) => string ?? ' ');
  // Taking a mode out with REPLACE works on every version.
  const values = captured(uncommented, /\bsql_mode`?\s*:?=\s*((?:'[^']*'|"[^"]*"|\([^;]*\)|[^,;])*)/gi);
  return captured(values.filter((value) => !/^REPLACE\b/i.test(value)).join(), REMOVED_SQL_MODES);
}

export function dialectOf(family: string): Dialect | undefined {
  return (['mysql', 'mariadb', 'postgres'] as const).find((dialect) => family.includes(dialect));
}

/** The variables and SQL modes in some SQL that a server of this parameter group family refuses. */
export function removedNamesIn(sql: string, family: string): string[] {
  const dialect = dialectOf(family);
  if (!dialect) return [];
  const major = family.replace(/^\D+/, '');
  const removed = Object.entries(REMOVED[dialect]).flatMap(([since, names]) =>
    isBelow(major, since) ? [] : names.split(/\s+/),
  );
  const variables = dialect === 'postgres' ? postgresVariablesIn(sql) : mysqlVariablesIn(sql);
  const modes = dialect === 'mysql' && !isBelow(major, '8.0') ? removedSqlModesIn(sql) : [];
  return [
    ...new Set([...variables.map((name) => name.toLowerCase()).filter((name) => removed.includes(name)), ...modes]),
  ];
}
