import { sanitize } from '../../core/text';

/** Outside text must not become markup, a link or a mention in a pull request. */
export const escapeMarkdown = (text: string): string =>
  sanitize(text)
    .replaceAll('\n', ' ')
    .replace(/[\\`*_[\]<>|~&#$!]/g, '\\$&')
    .replace(/@|:(?=\/\/)|\bwww(?=\.)/gi, '$&\u200b');

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.map(escapeMarkdown).join(' | ')} |`);
}

/** The fence is longer than any run of backticks inside it, so the text stays exact. */
export function fenced(language: string, lines: readonly string[]): string[] {
  const text = sanitize(lines.join('\n'));
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [`${fence}${language}`, ...text.split('\n'), fence];
}
