import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { UsageError } from './usage-error';

/** Reads a file that the user named, explaining the usual reasons why it cannot be read. */
export function readText(path: string): string {
  return decodeText(readBytes(path), path);
}

function readBytes(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`${path} ${whyUnreadable(error as NodeJS.ErrnoException)}`, { cause: error });
  }
}

function whyUnreadable({ code }: NodeJS.ErrnoException): string {
  switch (code) {
    case 'ENOENT':
    case 'ENOTDIR':
      return `does not exist. Check the path; a relative one starts from ${process.cwd()}.`;
    case 'EISDIR':
      return 'is a folder. Name a file in it.';
    case 'EACCES':
    case 'EPERM':
      return 'cannot be read: permission denied. Check its owner and mode.';
    default:
      return `cannot be read (${code}).`;
  }
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, which is what Windows PowerShell's `>` writes. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const text = legacyHookDecode(bytes);
  // Bytes in any other encoding come out as these.
  if (/[\0\uFFFD]|^\uFEFF/.test(text)) {
    throw new UsageError(
      `${name} is neither UTF-8 nor UTF-16 with one byte order mark, or has a damaged character. Save it as UTF-8.`,
    );
  }
  return text;
}
