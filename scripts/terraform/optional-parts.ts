// Finds out which parts of the template are there only when a setting is given, by synthesizing without it.
import { isRecord } from '../../lib/core/digest';
import { findUnexpectedState, isDefinition, parseDefinition } from './definition';
import type { Code } from './hcl';
import { ALTERNATIVES, configOf, type Sample } from './samples';
import { type Statement, synthesize } from './synthesize';

/** The keys that lead to a part of the template. */
export type Path = readonly string[];

/** The conditions that a part needs beyond those of the part that holds it. */
export type ConditionsFor = (path: Path) => Code[];

export const isStatementList = (path: Path): boolean => path.slice(-2).join() === 'PolicyDocument,Statement';

/** Text in a list may come and go, so it is known by its value and not by its place. */
export const itemPath = (path: Path, item: unknown, index: number): Path => [
  ...path,
  typeof item === 'string' ? item : String(index),
];

export const resourcesOf = ({ Resource, NotResource }: Statement): unknown[] => [Resource ?? NotResource].flat();

/** A statement has no name, and its actions depend on the switches. So each action on each resource counts as a part. */
export function grantPath(
  path: Path,
  { Action, Resource, NotResource, ...rest }: Statement,
  action: string,
  resource: unknown,
): Path {
  return [...path, JSON.stringify([action, resource, rest])];
}

/** Each part by its path, with its value if it holds no further parts or is a definition. */
function partsIn(value: unknown, path: Path = []): [path: string, value?: unknown][] {
  const holding = (paths: Path[]): [string][] => paths.map((one) => [String(one)]);
  if (isStatementList(path)) {
    const grants = (value as Statement[]).flatMap((statement) =>
      [statement.Action]
        .flat()
        .flatMap((action) => resourcesOf(statement).map((one) => grantPath(path, statement, action, one))),
    );
    return holding([path, ...grants]);
  }
  if (isDefinition(path)) {
    return [
      [String(path), value],
      ...holding(Object.keys(parseDefinition(value).States).map((name) => [...path, name])),
    ];
  }
  // Only keys come and go. What is inside one of CloudFormation's functions is text.
  if (!(isRecord(value) || Array.isArray(value)) || path.at(-1)?.startsWith('Fn::')) return [[String(path), value]];
  const inner = Array.isArray(value)
    ? value.flatMap((item, index) => partsIn(item, itemPath(path, item, index)))
    : Object.entries(value).flatMap(([key, item]) => partsIn(item, [...path, key]));
  return [...holding([path]), ...inner];
}

interface Variant {
  leftOut: readonly string[];
  parts: Map<string, unknown>;
}

/** Synthesizes once for each setting that can be left out, and not for each combination of them. */
export function findOptionalParts(samples: Record<string, Sample>): ConditionsFor {
  const variants: Variant[] = [];
  const without = (leftOut: readonly string[]): Variant => {
    const variant = {
      leftOut,
      parts: new Map(partsIn(synthesize(configOf(samples, leftOut)).template) as [string, unknown][]),
    };
    variants.push(variant);
    return variant;
  };
  const optional = Object.keys(samples).filter((name) => samples[name]?.isSet);
  const switches = optional.filter((name) => samples[name]?.isSwitch);
  const complete = without([]).parts;
  const alternatives = ALTERNATIVES.filter((names) => names.every((name) => name in samples));
  const needed = [...optional.map((name) => [name]), ...alternatives].map(without);
  const withNoSwitch = without(switches).parts;
  without(optional);

  let switchesAlone: (Variant & { name: string })[] | undefined;
  /** Groups of settings, of each of which the part needs at least one. */
  const findNeeds = (part: string): (readonly string[])[] => {
    const needs = needed.filter(({ parts }) => !parts.has(part)).map(({ leftOut }) => leftOut);
    if (withNoSwitch.has(part) || needs.flat().some((name) => switches.includes(name))) return needs;
    // Several capabilities share the part, so that it stays when any one of them is switched off.
    switchesAlone ??= switches.map((name) => ({ name, ...without(switches.filter((other) => other !== name)) }));
    return [...needs, switchesAlone.filter(({ parts }) => parts.has(part)).map(({ name }) => name)];
  };
  const needs = new Map([...complete.keys()].map((part) => [part, findNeeds(part)]));

  for (const variant of variants) {
    const wrong =
      findUnexpectedPart(needs, variant) ??
      (variant.leftOut.every((name) => switches.includes(name)) ? findChangedValue(complete, variant) : undefined);
    if (wrong) throw new Error(`The Terraform module cannot tell how ${wrong} follows from ${variant.leftOut}.`);
  }

  const conditionsOf = (path: Path): Code[] =>
    (needs.get(String(path)) ?? []).map((names) => `(${names.map((name) => samples[name]?.isSet).join(' || ')})`);
  return (path) => {
    const inherited = conditionsOf(path.slice(0, -1));
    return conditionsOf(path).filter((condition) => !inherited.includes(condition));
  };
}

/** A part that a variant has although its needs are not met, or lacks although they are. */
function findUnexpectedPart(
  needs: Map<string, (readonly string[])[]>,
  { leftOut, parts }: Variant,
): string | undefined {
  const isExpected = (part: string): boolean =>
    needs.get(part)?.every((names) => names.some((name) => !leftOut.includes(name))) ?? false;
  return [...needs.keys(), ...parts.keys()].find((part) => parts.has(part) !== isExpected(part));
}

/** A switch may add parts, but the module has no way to follow a value that it changes. */
function findChangedValue(complete: Variant['parts'], { parts }: Variant): string | undefined {
  for (const [part, value] of parts) {
    if (isDefinition(part.split(','))) {
      const state = findUnexpectedState(parseDefinition(complete.get(part)), parseDefinition(value));
      if (state) return `the state "${state}"`;
    } else if (JSON.stringify(value) !== JSON.stringify(complete.get(part))) return part;
  }
  return undefined;
}
