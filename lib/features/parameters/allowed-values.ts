import type { Parameter } from '../../core/databases/parameters';

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/;
const RANGE = /^(-?[\d.]+(?:e[+-]?\d+)?)-(-?[\d.]+(?:e[+-]?\d+)?)$/;
/** A pattern, or choices that something other than commas keeps apart. */
const NOT_A_PLAIN_LIST = /[\\[^|;<>]|\.[*+.]|\s(to|or|and|-)\s/;
const BOOLEAN_WORDS = ['on', 'off', 'true', 'false'];

const splitList = (text: string): string[] => text.split(',').map((item) => item.trim());

const isFormula = (value: string): boolean => /[{(]/.test(value);

function isAmong(item: string, choices: readonly string[]): boolean {
  return choices.some((choice) => {
    const [, least, most] = RANGE.exec(choice) ?? [];
    if (least === undefined) return choice === item;
    // RDS itself judges a number with a unit.
    if (!NUMBER.test(item)) return /^-?\d/.test(item);
    return Number(least) <= Number(item) && Number(item) <= Number(most);
  });
}

function itemsOutside(value: string, { allowedValues, dataType }: Parameter): string[] {
  if (!allowedValues || NOT_A_PLAIN_LIST.test(allowedValues)) return [];
  const choices = [...splitList(allowedValues.toLowerCase()), ...(dataType === 'boolean' ? BOOLEAN_WORDS : [])];
  return splitList(value).filter((item) => item !== '' && !isAmong(item.toLowerCase(), choices));
}

/**
 * Splits a value, or each item of a list, into what the new family allows and what it refuses.
 * `AllowedValues` is free text, so whatever cannot be judged here is left for RDS to judge when it is set.
 *
 * @param old The row that held the value. If its text seems to refuse the value too, the text is not understood.
 */
export function judgeValue(value: string, next: Parameter, old?: Parameter): { allowed: string; refused: string[] } {
  const isMisread = old !== undefined && itemsOutside(value, old).length > 0;
  const refused = isFormula(value) || isMisread ? [] : itemsOutside(value, next);
  const rest = splitList(value).filter((item) => !refused.includes(item));
  return { allowed: refused.length > 0 ? rest.join(',') : value, refused };
}
