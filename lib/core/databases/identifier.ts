import { iso } from '../time';

export const MAX_IDENTIFIER_LENGTH = 63;

/** An identifier that ends in `suffix`, with `id` cut to fit. RDS refuses two hyphens in a row. */
export function withSuffix(id: string, suffix: string, maxLength = MAX_IDENTIFIER_LENGTH): string {
  return `${id.slice(0, maxLength - suffix.length - 1).replace(/-$/, '')}-${suffix}`;
}

/** A time as part of an identifier: `202603021000`. */
export const minuteOf = (time: number): string => iso(time).replace(/\D/g, '').slice(0, 12);
