// Turns a template that was synthesized with samples into HCL that gives the template for any settings.
import { isRecord } from '../../lib/core/digest';
import {
  type Definition,
  isDefinition,
  parseDefinition,
  placeholderFor,
  splitAtPlaceholders,
  stateAndFallbacks,
  stateJson,
} from './definition';
import { type Code, listIf, quote } from './hcl';
import { type ConditionsFor, grantPath, isStatementList, itemPath, type Path, resourcesOf } from './optional-parts';
import { SAMPLE_MARK, type Substitution } from './samples';
import type { Statement, Synthesized } from './synthesize';

/** An expression, with the heads of the `for` expressions that it must be put inside. */
interface Fragment {
  code: Code;
  loops: Code[];
}

/** The settings are JSON in a string of the state machine's definition, which is JSON in a string itself. */
function quotedForms(substitution: Substitution): Substitution[] {
  const quoted = ({ sample, value, ...rest }: Substitution): Substitution => ({
    ...rest,
    sample: JSON.stringify(sample).slice(1, -1),
    value: `trimsuffix(trimprefix(jsonencode(${value}), "\\""), "\\"")`,
  });
  return substitution.isJson ? [substitution, quoted(substitution), quoted(quoted(substitution))] : [substitution];
}

const combine = (fragments: readonly Fragment[], write: (codes: Code[]) => Code): Fragment => ({
  code: write(fragments.map(({ code }) => code)),
  loops: [...new Set(fragments.flatMap(({ loops }) => loops))],
});

const allOf = (conditions: readonly Code[]): Code | undefined => conditions.join(' && ') || undefined;

export class TemplateCompiler {
  readonly #substitutions: Substitution[];

  constructor(
    private readonly synthesized: Synthesized,
    substitutions: readonly Substitution[],
    private readonly conditionsFor: ConditionsFor,
  ) {
    const lengthOf = ({ sample }: Substitution): number => String(sample).length;
    this.#substitutions = substitutions.flatMap(quotedForms).sort((a, b) => lengthOf(b) - lengthOf(a));
  }

  compile(): Code {
    const { template } = this.synthesized;
    for (const [logicalId, { Type, Properties }] of Object.entries(template.Resources)) {
      // A version is named at synthesis, so it would not be published again when such a setting changed.
      if (Type === 'AWS::Lambda::Function' && SAMPLE_MARK.test(JSON.stringify(Properties))) {
        throw new Error(`A setting has reached the function ${logicalId}. Pass it in the state machine's definition.`);
      }
    }
    const { code, loops } = this.#value(template, [], []);
    const missed = new RegExp(`.{0,80}(${SAMPLE_MARK.source}).{0,80}`, 'i').exec(code)?.[0] ?? loops[0];
    if (missed) throw new Error(`The Terraform module cannot put a setting in place of this: ${missed}`);
    return `jsonencode(${code})`;
  }

  /** @param open The loops that this value is already inside. */
  #value(value: unknown, path: Path, open: readonly Code[]): Fragment {
    if (isDefinition(path)) return this.#definition(parseDefinition(value), path, open);
    if (typeof value === 'string') {
      return Object.hasOwn(this.synthesized.paths, value) ? this.#logicalId(value) : this.#text(value, open);
    }
    if (isRecord(value)) return this.#object(value, path, open);
    if (!Array.isArray(value)) {
      return { code: this.#substitutions.find(({ sample }) => sample === value)?.value ?? String(value), loops: [] };
    }
    if (isStatementList(path)) return this.#lists(value.map((statement) => this.#statement(statement, path, open)));
    const items = value.map((item, index) => ({
      ...this.#value(item, itemPath(path, item, index), open),
      condition: allOf(this.conditionsFor(itemPath(path, item, index))),
    }));
    const isText = path.some((key) => key.startsWith('Fn::'));
    if (isText || items.every(({ loops, condition }) => loops.length === 0 && !condition))
      return combine(items, (codes) => `[${codes}]`);
    return this.#lists(items.map((item) => this.#repeated(item, open, item.condition)));
  }

  #text(text: string, open: readonly Code[]): Fragment {
    const found = this.#substitutions.find(
      ({ sample, within }) => typeof sample === 'string' && text.includes(sample) && (!within || open.includes(within)),
    );
    if (!found) return { code: quote(text), loops: [] };
    const value = { code: `(${found.value})`, loops: found.each ? [found.each] : [] };
    const parts = text.split(String(found.sample)).flatMap((part) => [value, this.#text(part, open)]);
    return combine(parts.slice(1), (codes) => `join("", [${codes}])`);
  }

  #object(object: Record<string, unknown>, path: Path, open: readonly Code[]): Fragment {
    const entries = Object.entries(object).map(([name, item]) => {
      const key = path.join() === 'Resources' ? this.#logicalId(name) : this.#text(name, open);
      const [loop] = key.loops;
      const { code, loops } = this.#value(item, [...path, name], [...open, ...key.loops]);
      const condition = allOf(this.conditionsFor([...path, name]));
      const isPlain = !loop && !condition;
      return {
        isPlain,
        code: isPlain
          ? `(${key.code}) = ${code}`
          : `{${loop ?? 'for _ in [0]'} : ${key.code} => ${code} if ${condition ?? true}}`,
        loops: loops.filter((inner) => inner !== loop),
      };
    });
    const plain = combine(
      entries.filter(({ isPlain }) => isPlain),
      (codes) => `{${codes.join(',\n')}}`,
    );
    const others = entries.filter(({ isPlain }) => !isPlain);
    return others.length === 0 ? plain : combine([plain, ...others], (codes) => `merge(${codes.join(',\n')})`);
  }

  /** As the CDK would make it: the letters and digits of the construct's path, and then a digest of that path. */
  #logicalId(logicalId: string): Fragment {
    const lettersOf = (text: string): string => text.replace(/[^A-Za-z0-9]/g, '');
    const path = this.synthesized.paths[logicalId] ?? '';
    const { sample, value, each } = this.#substitutions.find((one) => one.each && path.includes(`${one.sample}`)) ?? {};
    if (!each) return { code: quote(logicalId), loops: [] };
    const fill = (text: string, part: string, code: Code): Code => `join(${code}, [${text.split(part).map(quote)}])`;
    const name = fill(logicalId.slice(0, -8), lettersOf(String(sample)), `replace(${value}, "/[^A-Za-z0-9]/", "")`);
    const digest = `md5(${fill(path, String(sample), `replace(${value}, "/", "--")`)})`;
    return { code: `join("", [${name}, upper(substr(${digest}, 0, 8))])`, loops: [each] };
  }

  /** The states that the switches leave, each leading to the next that is there. */
  #definition(definition: Definition, path: Path, open: readonly Code[]): Fragment {
    const conditionOf = (name: string): Code | undefined => allOf(this.conditionsFor([...path, name]));
    const pieces = (text: string): Fragment =>
      combine(
        splitAtPlaceholders(text).map((piece) =>
          isRecord(piece) && 'code' in piece
            ? { code: String(piece.code), loops: [] }
            : this.#value(piece, [...path, 'Fn::Join'], open),
        ),
        (codes) => `[${codes}]`,
      );
    const { States, ...header } = definition;
    const states = Object.entries(States).map(([name, state], index) => {
      const condition = conditionOf(name);
      const redirect = (next: string): string => {
        if ([undefined, condition].includes(conditionOf(next))) return next;
        const code = stateAndFallbacks(definition, next)
          .map((one) => ({ isThere: conditionOf(one), text: quote(JSON.stringify(one).slice(1, -1)) }))
          .reduceRight(
            (others, { isThere, text }) => (isThere && others ? `(${isThere} ? ${text} : ${others})` : text),
            '',
          );
        return placeholderFor({ code });
      };
      const text = pieces(`${index > 0 ? ',' : ''}${JSON.stringify(name)}:${stateJson(state, redirect)}`);
      return condition ? { ...text, code: listIf(condition, text.code) } : text;
    });
    return combine(
      [pieces(`${JSON.stringify(header).slice(0, -1)},"States":{`), ...states, pieces('}}')],
      (codes) => `{"Fn::Join" = ["", flatten([${codes.join(',\n')}])]}`,
    );
  }

  /** A list of what the settings leave of a statement. Actions that keep the same resources stay in one statement. */
  #statement(statement: Statement, path: Path, open: readonly Code[]): Fragment {
    const { Action, Resource, NotResource, ...rest } = statement;
    const [key, resources] = [Resource ? 'Resource' : 'NotResource', resourcesOf(statement)];
    const groups = new Map<string, { actions: Code[]; byResource: Code[][] }>();
    for (const action of [Action].flat()) {
      const conditions = resources.map((resource) => this.conditionsFor(grantPath(path, statement, action, resource)));
      const shared = conditions.reduce((some, others) => some.filter((one) => others.includes(one)));
      const byResource = conditions.map((some) => some.filter((one) => !shared.includes(one)));
      const group = groups.get(JSON.stringify(byResource)) ?? { actions: [], byResource };
      group.actions.push(listIf(allOf(shared) ?? 'true', quote(action)));
      groups.set(JSON.stringify(byResource), group);
    }
    const statements = [...groups.values()].map(({ actions, byResource }) => {
      const lists = byResource.map((conditions, index) =>
        this.#repeated(this.#value(resources[index], [...path, 'Resource'], open), open, allOf(conditions)),
      );
      return combine(
        [this.#lists(lists), this.#value(rest, [...path, 'rest'], open)],
        ([list, fields]) =>
          `[for left in [{Action = concat(${actions}), ${key} = ${list}}] : merge(${fields}, left) if length(left.Action) * length(left.${key}) > 0]`,
      );
    });
    return this.#lists(statements);
  }

  /** A list that has the item once for each entry of the collections that it mentions. */
  #repeated({ code, loops }: Fragment, open: readonly Code[], condition?: Code): Fragment {
    const [loop, another] = loops.filter((one) => !open.includes(one));
    if (another) throw new Error(`The Terraform module cannot repeat ${code} for two collections.`);
    const once = condition ? listIf(condition, code) : `[${code}]`;
    return {
      code: loop ? `[${loop} : ${code} if ${condition ?? true}]` : once,
      loops: loops.filter((one) => one !== loop),
    };
  }

  #lists(lists: readonly Fragment[]): Fragment {
    return combine(lists, (codes) => `concat(${codes.join(',\n')})`);
  }
}
