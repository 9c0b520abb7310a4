import { isRecord } from '../../core/digest';
import { UsageError } from '../../files/usage-error';
import { type ReadOptions, type RequestSource, readRequest } from './request-source';
import { type WindowFlags, windowFrom } from './window-flags';

export interface RequestOptions extends RequestSource, WindowFlags {
  readonly preset?: string;
  readonly database?: string;
  readonly to?: string;
  readonly allowMajor?: boolean;
  readonly trial?: boolean;
  readonly instanceClass?: readonly string[];
  readonly applyPending?: readonly string[];
  readonly strategy?: string;
  readonly accept?: readonly string[];
  readonly scripts?: readonly string[];
  readonly excuseQuery?: readonly string[];
  readonly alarm?: readonly string[];
  readonly alarmTimeout?: number;
  readonly bake?: number;
  readonly ticket?: string;
  readonly lockTimeout?: number;
  readonly maxSlotLag?: number;
  readonly greenLead?: number;
}

/** One class, or a map from the pairs IDENTIFIER=CLASS. */
function classesFrom(values: readonly string[]): unknown {
  const pairs = values.map((value) => value.split('=').map((part) => part.trim()));
  if (pairs.length === 1 && pairs[0]?.length === 1) return pairs[0][0];
  if (pairs.every((pair) => pair.length === 2) && new Set(pairs.map(([id]) => id?.toLowerCase())).size === pairs.length)
    return Object.fromEntries(pairs);
  throw new UsageError(
    '--instance-class takes one class for every instance, or IDENTIFIER=CLASS once for each instance.',
  );
}

/** The request, unchecked, with the flags' fields over those of a file. Undefined if nothing names one. */
export async function optionalRequest(options: RequestOptions, reading?: ReadOptions): Promise<unknown> {
  const fields = Object.entries({
    preset: options.preset,
    database: options.database,
    targetVersion: options.to,
    allowMajor: options.allowMajor,
    trial: options.trial,
    instanceClass: options.instanceClass && classesFrom(options.instanceClass),
    applyPending: options.applyPending?.flatMap((list) => list.split(',').map((word) => word.trim())),
    strategy: options.strategy,
    accept: options.accept,
    scripts: options.scripts,
    excusedQueries: options.excuseQuery,
    alarms: options.alarm,
    alarmTimeoutMinutes: options.alarmTimeout,
    bakeMinutes: options.bake,
    ticket: options.ticket,
    lockTimeoutMinutes: options.lockTimeout,
    maxSlotLagMebibytes: options.maxSlotLag,
    window: windowFrom(options),
    greenLeadHours: options.greenLead,
  }).filter(([, value]) => value !== undefined);
  const { file, terraform, output, backendConfig, workspace, terraformBinary } = options;
  if ([file, terraform, output, backendConfig, workspace, terraformBinary].every((value) => value === undefined))
    return fields.length > 0 ? Object.fromEntries(fields) : undefined;
  const request = await readRequest(options, reading);
  if (!isRecord(request)) return request;
  const window = windowFrom(options, request.window);
  // A file's options for a trial hold with --trial too.
  return {
    ...request,
    ...Object.fromEntries(fields),
    ...(isRecord(window) && { window }),
    ...(isRecord(request.trial) && { trial: request.trial }),
  };
}

export async function requiredRequest(options: RequestOptions, reading?: ReadOptions): Promise<unknown> {
  const request = await optionalRequest(options, reading);
  if (request !== undefined) return request;
  throw new UsageError(
    'No request was given. Name a file, or - for standard input, or use --preset, --database or --terraform.',
  );
}
