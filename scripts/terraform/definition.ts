// Takes a state machine's definition apart, so that the Terraform module can leave out the states of a capability.
import { isRecord } from '../../lib/core/digest';

export interface State {
  Type: string;
  Next?: string;
  Default?: string;
  [other: string]: unknown;
}

/** A definition in which each of CloudFormation's functions, such as a `Ref`, has become a placeholder in the text. */
export interface Definition {
  StartAt: string;
  States: Record<string, State>;
  [other: string]: unknown;
}

export const isDefinition = (path: readonly string[]): boolean => path.at(-1) === 'DefinitionString';

/** Text that stands for a value until `splitAtPlaceholders` gives the value back. */
export const placeholderFor = (value: unknown): string => `<<${Buffer.from(JSON.stringify(value)).toString('hex')}>>`;

export function splitAtPlaceholders(text: string): unknown[] {
  return text
    .split(/<<([0-9a-f]+)>>/)
    .map((part, index) => (index % 2 === 0 ? part : JSON.parse(Buffer.from(part, 'hex').toString())));
}

export function parseDefinition(definitionString: unknown): Definition {
  const [, parts] = isRecord(definitionString)
    ? (definitionString['Fn::Join'] as [string, unknown[]])
    : ['', [definitionString]];
  return JSON.parse(parts.map((part) => (typeof part === 'string' ? part : placeholderFor(part))).join(''));
}

/** A state as JSON, in which `redirect` has replaced the name of each state that can follow it. */
export function stateJson(state: State, redirect: (name: string) => string): string {
  return JSON.stringify(state, (key, value) => (key === 'Next' || key === 'Default' ? redirect(value) : value));
}

/**
 * A state, and then the states that take its place in turn when it is left out. A capability's piece of the graph
 * begins with a Choice, whose Default leads past the piece.
 */
export function stateAndFallbacks({ States }: Definition, name: string): string[] {
  const names = new Set([name]);
  for (const one of names) names.add(States[one]?.Default ?? one);
  return [...names];
}

/** The first state of `reduced` that does not follow from leaving states out of `complete`, if there is one. */
export function findUnexpectedState(complete: Definition, reduced: Definition): string | undefined {
  const firstPresent = (name: string): string =>
    stateAndFallbacks(complete, name).find((one) => one in reduced.States) ?? name;
  // The first state is given the settings, which differ by design.
  const comparable = (name: string, state: State): State =>
    name === complete.StartAt ? { ...state, Parameters: undefined } : state;
  return Object.entries(reduced.States).find(([name, state]) => {
    const original = complete.States[name];
    return !original || stateJson(comparable(name, original), firstPresent) !== JSON.stringify(comparable(name, state));
  })?.[0];
}
