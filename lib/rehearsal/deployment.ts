import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_STACK_NAME } from '../core/deployment';
import { packageRoot } from '../files/package-root';
import { evaluate, type Scope } from './cloudformation/intrinsics';
import { identify, namePropertyOf } from './cloudformation/names';
import type { Template } from './cloudformation/template';

export type { Template };

export interface Home {
  partition: string;
  account: string;
  region: string;
}

export interface Resource<Properties> {
  logicalId: string;
  name: string;
  arn: string;
  properties: Properties;
}

export const distFile = (...path: string[]): string => join(packageRoot(), 'dist', ...path);

export const stackArnPrefix = ({ partition, region, account }: Home): string =>
  `arn:${partition}:cloudformation:${region}:${account}:stack/`;

/** The template that the build synthesized: the real construct, allowed to touch everything. */
export function builtTemplate(dist: string = distFile()): Template {
  return JSON.parse(readFileSync(join(dist, 'rehearsal', 'template.json'), 'utf8')) as Template;
}

/** A synthesized template as if deployed: each resource has a name, and references are resolved. */
export class Deployment {
  readonly home: Home;
  readonly stackId: string;
  readonly #template: Template;
  readonly #scope: Scope;

  constructor(template: Template, home: Home, parameters: Record<string, string> = {}) {
    this.#template = template;
    this.home = home;
    this.stackId = `${stackArnPrefix(home)}${DEFAULT_STACK_NAME}/rehearsal`;
    this.#scope = {
      home,
      stackId: this.stackId,
      parameters,
      conditions: template.Conditions,
      mappings: template.Mappings,
      ref: (logicalId) => this.#identify(logicalId).ref,
      attribute: (logicalId, name) => this.#identify(logicalId).attribute(name),
    };
  }

  resources<Properties>(type: string): Resource<Properties>[] {
    return Object.entries(this.#template.Resources)
      .filter(([, { Type }]) => Type === type)
      .map(([logicalId, { Properties = {} }]) => {
        const { name, arn } = this.#identify(logicalId);
        return { logicalId, name, arn, properties: evaluate(Properties, this.#scope) as Properties };
      });
  }

  get templateBody(): string {
    return JSON.stringify(this.#template);
  }

  get outputs(): Record<string, string> {
    const outputs = Object.entries(this.#template.Outputs ?? {});
    return Object.fromEntries(outputs.map(([name, { Value }]) => [name, String(evaluate(Value, this.#scope))]));
  }

  #identify(logicalId: string): ReturnType<typeof identify> {
    const { Type: type = '', Properties = {} } = this.#template.Resources[logicalId] ?? {};
    const key = namePropertyOf(type);
    const properties = { [key]: evaluate(Properties[key], this.#scope), Path: Properties.Path };
    return identify({ logicalId, type, properties }, this.home);
  }
}
