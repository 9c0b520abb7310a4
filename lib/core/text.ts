import { stripVTControlCharacters } from 'node:util';
import { distance as editDistance } from 'fastest-levenshtein';
import { maskCredentials } from './credentials';

/** Outside text made safe for a terminal, a log or a message: no escapes, no controls, and no line separators or direction overrides of Unicode's. */
export function sanitize(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\t/g, ' ')
    .replace(/(?!\n)[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu, '');
}

/** The `[` of the commands that GitHub Actions and Azure Pipelines obey anywhere in a line. */
export const CI_COMMAND_BRACKET = /(?<=##(?:vso)?)\[/gi;

export function truncate(text: string, maxCharacters: number): string {
  return text.length <= maxCharacters ? text : `${text.slice(0, maxCharacters - 3)}...`;
}

/** "a, b and c", with a count in place of whatever exceeds `most`. */
export function formatList(items: readonly string[], most = 20): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

const QUOTE = '  | ';

/** Outside text for use within a sentence, without credentials. Its further lines are marked, so that none can pass for a line of ours. */
export function quoteLines(text: string): string {
  return maskCredentials(text).trimEnd().replaceAll('\n', `\n${QUOTE}`);
}

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, '');
  const typed = bare(word).slice(0, 64);
  const scored = candidates.map((candidate) => {
    const name = bare(candidate);
    const isPart = typed.length > 2 && (name.includes(typed) || typed.includes(name));
    return { candidate, distance: Math.min(editDistance(typed, name), isPart ? 2 : Infinity) };
  });
  const best = scored.sort((a, b) => a.distance - b.distance)[0];
  return best && best.distance <= Math.max(2, typed.length / 2) ? best.candidate : undefined;
}

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
