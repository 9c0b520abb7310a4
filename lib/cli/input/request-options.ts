import { isRecord } from '../../core/digest';
import { UsageError } from '../../files/usage-error';
import { type ReadOptions, type RequestSource, readRequest } from './request-source';

export interface RequestOptions extends RequestSource {
  readonly preset?: string;
  readonly database?: string;
  readonly to?: string;
  readonly allowMajor?: boolean;
  readonly trial?: boolean;
  readonly strategy?: string;
  readonly accept?: readonly string[];
  readonly lockTimeout?: number;
  readonly maxSlotLag?: number;
}

/** The request, unchecked, with the flags' fields over those of a file. Undefined if nothing names one. */
export async function optionalRequest(options: RequestOptions, reading?: ReadOptions): Promise<unknown> {
  const fields = Object.entries({
    preset: options.preset,
    database: options.database,
    targetVersion: options.to,
    allowMajor: options.allowMajor,
    trial: options.trial,
    strategy: options.strategy,
    accept: options.accept,
    lockTimeoutMinutes: options.lockTimeout,
    maxSlotLagMebibytes: options.maxSlotLag,
  }).filter(([, value]) => value !== undefined);
  const { file, terraform, output, backendConfig, workspace, terraformBinary } = options;
  if ([file, terraform, output, backendConfig, workspace, terraformBinary].every((value) => value === undefined))
    return fields.length > 0 ? Object.fromEntries(fields) : undefined;
  const request = await readRequest(options, reading);
  if (!isRecord(request)) return request;
  // A file's options for a trial hold with --trial too.
  return { ...request, ...Object.fromEntries(fields), ...(isRecord(request.trial) && { trial: request.trial }) };
}

export async function requiredRequest(options: RequestOptions, reading?: ReadOptions): Promise<unknown> {
  const request = await optionalRequest(options, reading);
  if (request !== undefined) return request;
  throw new UsageError(
    'No request was given. Name a file, or - for standard input, or use --preset, --database or --terraform.',
  );
}
