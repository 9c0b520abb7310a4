import type { Tone } from '../output/rollout-timeline';
import type { Bar } from '../output/timeline';

/** Every string in a block is plain text. Each format escapes it in its own way. */
export type Block =
  | { is: 'paragraph'; text: string }
  | { is: 'list'; items: readonly string[] }
  | { is: 'facts'; facts: readonly (readonly [name: string, value: string | undefined])[] }
  | { is: 'table'; header: readonly string[]; rows: readonly (readonly string[])[] }
  | { is: 'code'; language: 'text' | 'sh' | 'json' | 'hcl'; lines: readonly string[] }
  | { is: 'timeline'; bars: readonly (Bar & { tone: Tone })[]; totalSeconds: number };

export interface Section {
  title: string;
  blocks: readonly Block[];
}

/** What a report says, before it is written in some format. */
export interface Document {
  title: string;
  verdict: { text: string; tone: Tone };
  /** Where the execution is in the AWS console. */
  link: string;
  sections: readonly Section[];
}

export const paragraph = (text: string): Block => ({ is: 'paragraph', text });

/** No block for no items, so that a section with nothing to say is left out. */
export const list = (items: readonly string[]): Block[] => (items.length > 0 ? [{ is: 'list', items }] : []);

export function table(header: readonly string[], rows: readonly (readonly string[])[]): Block[] {
  return rows.length > 0 ? [{ is: 'table', header, rows }] : [];
}
