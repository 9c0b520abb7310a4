import type { Parameter } from '@aws-sdk/client-cloudformation';
import { isRecord } from '../../core/digest';
import { AwsError } from '../model';

export interface Declared {
  Type: string;
  Condition?: string;
  DependsOn?: string | string[];
  DeletionPolicy?: string;
  Properties?: Record<string, unknown>;
}

export interface Template {
  Parameters?: Record<string, { Default?: unknown; AllowedValues?: unknown[]; AllowedPattern?: string }>;
  Conditions?: Record<string, unknown>;
  Mappings?: Record<string, Record<string, Record<string, unknown>>>;
  Resources: Record<string, Declared>;
  Outputs?: Record<string, { Condition?: string; Value: unknown }>;
}

/** A template with the value of each of its parameters. */
export interface Definition {
  body: string;
  template: Template;
  parameters: Record<string, string>;
}

export const MAX_TEMPLATE_BYTES = { inline: 51_200, fromS3: 1_000_000 };
const MAX_PARAMETER_BYTES = 4096;
const KNOWN_TYPE = /^(Custom::[\w@-]{1,60}|AWS::\w+::\w+)$/;

export const invalid = (message: string): AwsError => new AwsError('ValidationError', message);

/** Checks a JSON template and its parameters as CreateStack and UpdateStack do. */
export function readDefinition(body: string, maxBytes: number, given: Parameter[] = []): Definition {
  if (Buffer.byteLength(body) > maxBytes) {
    throw invalid(`templateBody must have length less than or equal to ${maxBytes}`);
  }
  const template = parse(body);
  if (!isRecord(template?.Resources)) {
    throw invalid('Template format error: At least one Resources member must be defined.');
  }
  for (const [logicalId, { Type }] of Object.entries(template.Resources)) {
    if (!KNOWN_TYPE.test(Type)) throw invalid(`Template format error: Unrecognized resource types: [${Type}]`);
    if (!/^[A-Za-z0-9]{1,255}$/.test(logicalId)) {
      throw invalid(`Template format error: Resource name ${logicalId} is non alphanumeric.`);
    }
  }
  return { body, template, parameters: readParameters(template, given) };
}

function parse(body: string): Template {
  try {
    return JSON.parse(body);
  } catch {
    throw invalid('Template format error: JSON not well-formed. The stand-in reads no YAML.');
  }
}

function readParameters({ Parameters: declared = {} }: Template, given: Parameter[]): Record<string, string> {
  const unknown = given.find(({ ParameterKey = '' }) => !Object.hasOwn(declared, ParameterKey));
  if (unknown) throw invalid(`Parameters: [${unknown.ParameterKey}] do not exist in the template`);
  const parameters: Record<string, string> = {};
  for (const [name, { Default, AllowedValues, AllowedPattern = '[^]*' }] of Object.entries(declared)) {
    const found = given.find(({ ParameterKey }) => ParameterKey === name)?.ParameterValue ?? Default;
    if (found === undefined) throw invalid(`Parameters: [${name}] must have values`);
    const value = String(found);
    if (Buffer.byteLength(value) > MAX_PARAMETER_BYTES) {
      throw invalid(`Template format error: Parameter ${name} is longer than ${MAX_PARAMETER_BYTES} bytes`);
    }
    if (AllowedValues?.includes(value) === false) throw invalid(`Parameter '${name}' must be one of AllowedValues`);
    if (!new RegExp(`^(?:${AllowedPattern})$`).test(value)) {
      throw invalid(`Parameter '${name}' must match pattern ${AllowedPattern}`);
    }
    parameters[name] = value;
  }
  return parameters;
}
