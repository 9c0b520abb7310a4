// Kinds of value that several fields of a request share.
import * as z from 'zod';

/** A string of a known form. `expected` completes the sentence "It must be ...". */
export const text = (pattern: RegExp, expected: string): z.ZodString =>
  z.string({ error: expected }).trim().regex(pattern, { error: expected });

export function wholeNumber(least: number, most: number, unit?: string): z.ZodInt {
  const error = `a whole number ${unit ? `of ${unit} ` : ''}from ${least} to ${most}`;
  return z.int({ error }).min(least, { error }).max(most, { error });
}

export const minutes = (most: number, least = 1): z.ZodInt => wholeNumber(least, most, 'minutes');

export const flag = z.boolean({ error: 'true or false, without quotes' });
export const taskName = text(/^[ -~\u00a0-\uffff]{1,64}$/, 'a name of 1 to 64 characters, on one line');
export const securityGroups = z.array(text(/^sg-[0-9a-z]+$/, 'a security group id, such as "sg-0a1b2c3d"')).max(5);
