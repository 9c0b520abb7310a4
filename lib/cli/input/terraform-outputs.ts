import { isRecord } from '../../core/digest';
import { parseJsonText } from '../../files/json-file';
import { UsageError } from '../../files/usage-error';

const DEFAULT_OUTPUT = 'rds_rollout';

type JsonObject = Record<string, unknown>;

/** What arrives in place of clean JSON when something stands between Terraform and the file. */
const NOISE: readonly (readonly [RegExp, string])[] = [
  [
    /^(?:\[command\]|::(?:debug|set-output)\b)/m,
    'has lines that a CI wrapper added around the JSON. ' +
      'Set terraform_wrapper: false on setup-terraform, or tofu_wrapper: false on setup-opentofu.',
  ],
  [
    /^\S*\d\d:\d\d:\d\d\.\d+\S* \S*STDOUT/m,
    "has Terragrunt's log prefix on its lines. Run terragrunt output -json for one unit, with --tf-forward-stdout.",
  ],
  [
    /^(?:\S*│\S* )?[^\s"]*(?:Warning|Error): /m,
    'holds a warning or an error from Terraform. Run terraform output -json by itself, and fix what it reports.',
  ],
  [/^\s*[\w-]+ = /, 'is not JSON: it looks like the result of terraform output. Add -json to that command.'],
];

/** Parses JSON that may have come from Terraform, and names the cause when other text came with it. */
export function parseOutputText(text: string, name: string): unknown {
  try {
    return parseJsonText(text, name);
  } catch (error) {
    const explanation = NOISE.find(([pattern]) => pattern.test(text))?.[1];
    throw explanation ? new UsageError(`${name} ${explanation}`, { cause: error }) : error;
  }
}

/** Picks the request out of a document that is either a request or the result of `terraform output -json`. */
export function requestIn(document: unknown, name: string, output: string | undefined): unknown {
  if (isRecord(document) && ('terraform_version' in document || 'format_version' in document)) {
    throw new UsageError(`${name} is a Terraform state or plan. Give the result of terraform output -json instead.`);
  }
  if (isRecord(document) && isOutputs(document)) return outputValue(document, name, output ?? DEFAULT_OUTPUT);
  if (output !== undefined) {
    throw new UsageError(
      `--output picks one of Terraform's outputs, but ${name} is not a set of outputs. ` +
        'Leave out --output, or run terraform output -json with no name after it.',
    );
  }
  // `terraform output -json NAME` prints a jsonencode() output as a string.
  return typeof document === 'string' && /^\s*\{/.test(document)
    ? parseJsonText(document, `${name}: its string`)
    : document;
}

export function isEmptyObject(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length === 0;
}

/** One unmistakable entry is enough: outputs taken for a request would be sent whole, secrets included. */
function isOutputs(document: JsonObject): boolean {
  const entries = Object.values(document);
  return (
    DEFAULT_OUTPUT in document ||
    entries.every(hasValue) ||
    entries.some((entry) => hasValue(entry) && typeof entry.sensitive === 'boolean')
  );
}

function outputValue(outputs: JsonObject, name: string, output: string): unknown {
  if (!Object.hasOwn(outputs, output)) {
    throw new UsageError(
      `${name} has no output ${quoted(output)}. Its outputs are ${Object.keys(outputs).map(quoted).join(', ')}. ` +
        'Choose one with --output NAME, or add it to the root module and apply. Terraform leaves out null outputs.',
    );
  }
  const label = `${name}: output ${quoted(output)}`;
  const entry = outputs[output];
  // Tools that flatten outputs drop the wrapper around each value.
  const value = hasValue(entry) ? entry.value : entry;
  const request = typeof value === 'string' && /^\s*\{/.test(value) ? parseJsonText(value, label) : value;
  if (!isRecord(request)) throw new UsageError(`${label} is not a request. Make it an object, or jsonencode() of one.`);
  return request;
}

/** A name from a file, made safe to print in a terminal. */
function quoted(name: string): string {
  return JSON.stringify(name).replace(/\p{C}/gu, '?');
}

function hasValue(entry: unknown): entry is JsonObject {
  return isRecord(entry) && 'value' in entry;
}
