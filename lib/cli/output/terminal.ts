import { styleText } from 'node:util';
import { type Line, unstyled } from '../../core/document/lines';
import { CI_COMMAND_BRACKET, sanitize } from '../../core/text';

export { columns, type Line, type Style, styled } from '../../core/document/lines';

/** GitHub Actions obeys a line that starts with `::`, however far it is indented. */
const CI_COMMAND_AT_START = /^[^\S\n]*(?=::)/gm;
/** The controls and direction overrides that JSON.stringify leaves as they are. */
const RAW_IN_JSON = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

export function render(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): string {
  const hasColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const rendered = lines.map((line) => {
    const text = sanitize(unstyled(line)).replace(CI_COMMAND_AT_START, '$&| ').replace(CI_COMMAND_BRACKET, ' [');
    return hasColour && typeof line !== 'string' ? styleText(line.style, text, { validateStream: false }) : text;
  });
  return rendered.map((line) => `${line}\n`).join('');
}

/** When a disk fills up in the middle of a write, Node says nothing. It does report the next write. */
export function write(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(text.slice(0, -1));
  stream.write(text.slice(-1));
}

export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) write(render(lines, stream), stream);
}

/** JSON for the same value, with whatever a terminal or a CI runner would act on written as an escape. */
export function renderJson(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, null, 2).replace(RAW_IN_JSON, escaped).replace(CI_COMMAND_BRACKET, escaped)}\n`;
}

export function printJson(value: unknown): void {
  write(renderJson(value));
}

/** Where a command talks to people. With `--json`, standard output is kept for the one object. */
export const narration = ({ json }: { json?: boolean }): NodeJS.WriteStream => (json ? process.stderr : process.stdout);
