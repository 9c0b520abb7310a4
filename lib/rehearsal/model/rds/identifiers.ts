import { isSamePlace, type Place, parseArn } from '../arn';
import { invalidValue } from '../wire/aws-error';

const IDENTIFIER = /^[a-z](?:-?[a-z0-9])*$/i;

export function requireIdentifier(field: string, id: string, longest = 63): void {
  if (IDENTIFIER.test(id) && id.length <= longest) return;
  throw invalidValue(
    `The parameter ${field} is not a valid identifier. Identifiers must begin with a letter; must contain only ASCII letters, digits, and hyphens; must not end with a hyphen or contain two consecutive hyphens; and must have at most ${longest} characters.`,
  );
}

/** Describes also take an ARN, but only one of the caller's own region and account. */
export function localName(id: string, type: string, caller: Place): string {
  const arn = parseArn(id);
  if (!arn) return id;
  if (arn.type === type && isSamePlace(arn, caller)) return arn.name;
  throw invalidValue(`The ARN ${id} is not that of a ${type} resource of this account in ${caller.region}.`);
}
