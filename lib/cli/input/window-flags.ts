import { isRecord } from '../../core/digest';
import { UsageError } from '../../files/usage-error';

export interface WindowFlags {
  readonly window?: readonly string[];
  readonly timeZone?: string;
  readonly from?: string;
  readonly until?: string;
  readonly freeze?: readonly string[];
}

function freezeFrom(text: string): { from: string; until: string } {
  const [from, until, extra] = text.split('/').map((part) => part.trim());
  if (from && until && extra === undefined) return { from, until };
  throw new UsageError('--freeze takes FROM/UNTIL, as in 2026-12-20T00:00Z/2027-01-04T00:00Z.');
}

/** A file's window with the parts that flags give, unchecked. A flag adds to the file's freezes, and never lifts one. */
export function windowFrom({ window, timeZone, from, until, freeze }: WindowFlags, inFile?: unknown): unknown {
  const ranges = window?.flatMap((list) => list.split(',').map((range) => range.trim()));
  const weekly = ranges?.length === 1 ? ranges[0] : ranges;
  if ([weekly, timeZone, from, until, freeze].every((part) => part === undefined)) return undefined;
  const given: Record<string, unknown> = isRecord(inFile) ? inFile : { weekly: inFile };
  const except = freeze && [...[given.except ?? []].flat(), ...freeze.map(freezeFrom)];
  const parts = Object.entries({ weekly, timeZone, from, until, except }).filter(([, part]) => part !== undefined);
  return { ...given, ...Object.fromEntries(parts) };
}
