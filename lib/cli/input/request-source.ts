import { buffer } from 'node:stream/consumers';
import { decodeText, readText } from '../../files/text-file';
import { UsageError } from '../../files/usage-error';
import { readDirectoryOutputs, type TerraformOptions } from './terraform-directory';
import { isEmptyObject, parseOutputText, requestIn } from './terraform-outputs';

/** Where the command line says the request is. */
export interface RequestSource extends TerraformOptions {
  /** A request, or the result of `terraform output -json`. `-` is standard input. */
  readonly file?: string;
  /** The Terraform output that holds the request. @default 'rds_rollout' */
  readonly output?: string;
  /** A Terraform root module whose outputs hold the request, in place of `file`. */
  readonly terraform?: string;
}

export interface ReadOptions {
  /** Return `{}` as it is, rather than explain it as empty Terraform state. @default false */
  readonly allowEmpty?: boolean;
}

/** Reads the request, unchecked. Nothing of Terraform's other outputs but their names ever leaves this function. */
export async function readRequest(source: RequestSource, { allowEmpty = false }: ReadOptions = {}): Promise<unknown> {
  const { name, text } = await readSource(source);
  const document = parseOutputText(text, name);
  if (!isEmptyObject(document)) return requestIn(document, name, source.output);
  if (allowEmpty) return document;
  throw new UsageError(
    `${name} holds only {}. Terraform prints that when its state is empty or has no outputs: check the directory, ` +
      'the backend and the workspace, and that it has been applied. A request needs "database" or "tasks".',
  );
}

async function readSource(source: RequestSource): Promise<{ name: string; text: string }> {
  const { file, terraform } = source;
  if (terraform !== undefined) {
    if (file !== undefined) throw new UsageError(`Both ${file} and --terraform were given. Choose one of them.`);
    return { name: `The state of ${terraform}`, text: await readDirectoryOutputs(terraform, source) };
  }
  if (source.backendConfig?.length || source.workspace !== undefined || source.terraformBinary !== undefined) {
    throw new UsageError('--backend-config, --workspace and --terraform-binary work only with --terraform DIR.');
  }
  if (!file) {
    throw new UsageError('No request was given. Name a file, or - for standard input, or use --terraform DIR.');
  }
  if (file !== '-') return { name: file, text: readText(file) };
  const name = 'Standard input';
  return { name, text: decodeText(await readStandardInput(), name) };
}

function readStandardInput(): Promise<Uint8Array> {
  if (process.stdin.isTTY) {
    throw new UsageError('- reads standard input, but nothing is piped in. Pipe the request in, or name its file.');
  }
  return buffer(process.stdin);
}
