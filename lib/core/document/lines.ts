export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** A line of output. Only the CLI's `print` turns a style into escape codes, so no outside text can carry any. */
export type Line = string | { text: string; style: Style };

export const styled = (style: Style | undefined, text: string): Line => (style ? { text, style } : text);

export const unstyled = (line: Line): string => (typeof line === 'string' ? line : line.text);

/** Rows with each column padded to its widest cell. */
export function columns(rows: readonly (readonly string[])[], indent = '  '): string[] {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, at) => Math.max(cell.length, widest[at] ?? 0)),
    [],
  );
  return rows.map((row) => `${indent}${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')}`.trimEnd());
}
