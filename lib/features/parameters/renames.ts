import type { Parameter } from '../../core/databases/parameters';

/** Reads another setting of the old group, whether the user or RDS set it. */
type Read = (name: string) => string | undefined;

/** What took a removed parameter's place. `convert` gives undefined for a value that it cannot work out. */
export interface Successor {
  name: string;
  convert?: (value: string, read: Read, oldFamily: string) => string | undefined;
}

const MEGABYTE = 2 ** 20;

/** Undefined if any factor is a formula, or unknown. */
function product(...factors: (string | number | undefined)[]): string | undefined {
  const isWhole = factors.every((factor) => /^\d+$/.test(String(factor)));
  return isWhole ? String(factors.reduce<bigint>((total, factor) => total * BigInt(factor ?? 0), 1n)) : undefined;
}

/** RDS for PostgreSQL has had 64 MB segments since 11, where the community's default is 16 MB. */
function segmentMegabytes(read: Read, oldFamily: string): number {
  const reported = Number(read('wal_segment_size'));
  if (reported >= MEGABYTE) return reported / MEGABYTE;
  return /^postgres1[12]$/.test(oldFamily) ? 64 : 16;
}

const REDO_LOG_CAPACITY: Successor = {
  name: 'innodb_redo_log_capacity',
  convert: (_value, read) => product(read('innodb_log_file_size'), read('innodb_log_files_in_group') ?? 2),
};

/** Every rename and change of unit. One applies only where the new family lacks the old name and has the new. */
const SUCCESSORS: Readonly<Record<string, Successor>> = {
  // PostgreSQL
  wal_keep_segments: {
    name: 'wal_keep_size',
    convert: (segments, read, oldFamily) => product(segments, segmentMegabytes(read, oldFamily)),
  },
  force_parallel_mode: { name: 'debug_parallel_query' },
  ssl_ecdh_curve: { name: 'ssl_groups' },
  // MySQL and MariaDB
  tx_isolation: { name: 'transaction_isolation' },
  tx_read_only: { name: 'transaction_read_only' },
  log_warnings: {
    name: 'log_error_verbosity',
    convert: (level) => (/^\d+$/.test(level) ? String(Math.min(Number(level) + 1, 3)) : undefined),
  },
  expire_logs_days: { name: 'binlog_expire_logs_seconds', convert: (days) => product(days, 86_400) },
  // Without the star, no account could use any other plugin.
  default_authentication_plugin: { name: 'authentication_policy', convert: (plugin) => `*:${plugin}` },
  innodb_log_file_size: REDO_LOG_CAPACITY,
  innodb_log_files_in_group: REDO_LOG_CAPACITY,
};

export function successorOf(name: string): Successor | undefined {
  if (Object.hasOwn(SUCCESSORS, name)) return SUCCESSORS[name];
  const reworded = name.replace('slave', 'replica').replace('master', 'source');
  return reworded === name ? undefined : { name: reworded };
}

const isOn = (value: string): boolean => /^(1|on|true|yes)$/i.test(value);
const isOff = (value: string): boolean => /^(0|off|false|no)$/i.test(value);

/** The same choice in the words of a family that has kept a parameter's name and changed its values. */
export function rewordedValue(name: string, value: string, { dataType }: Parameter, family: string): string {
  const postgres = Number(/postgres\D*(\d+)/.exec(family)?.[1]);
  if (name === 'log_connections' && postgres >= 18 && dataType !== 'boolean') {
    // These three stages are what the switch used to log.
    if (isOn(value)) return 'receipt,authentication,authorization';
    if (isOff(value)) return '';
  }
  return name === 'password_encryption' && postgres >= 14 && isOn(value) ? 'md5' : value;
}

/** The settings that a conversion reads besides the one that it converts. */
export const CONVERSION_INPUTS = ['wal_segment_size', 'innodb_log_file_size', 'innodb_log_files_in_group'];
