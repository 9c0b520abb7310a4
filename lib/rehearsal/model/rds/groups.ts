import type { Option, Parameter, Tag } from '@aws-sdk/client-rds';
import { keyOf, type Place, parseArn } from '../arn';
import { AwsError } from '../wire/aws-error';
import type { World } from '../world';

export interface Group {
  name: string;
  /** A parameter group's family, or an option group's `engine major`. Unknown when the model is lenient. */
  family?: string;
  description?: string;
  /** The rows that the estate lists for it, and those set since. The family's defaults are not among them. */
  parameters?: Parameter[];
  TagList?: Tag[];
  options?: Option[];
}

const KINDS = {
  pg: { noun: 'parameter groups', code: 'DBParameterGroupNotFound', label: 'DBParameterGroup' },
  'cluster-pg': {
    noun: 'cluster parameter groups',
    code: 'DBClusterParameterGroupNotFound',
    label: 'DBClusterParameterGroup',
  },
  og: { noun: 'option groups', code: 'OptionGroupNotFoundFault', label: 'OptionGroup' },
};
const EVERYWHERE = { account: '', region: '' };

export function isCustom(name: string | undefined): name is string {
  return name !== undefined && !/^default[.:]/.test(name);
}

export function defaultOptionGroupOf(engine: string, major: string): string {
  return `default:${engine}-${major.replace('.', '-')}`;
}

/** Parameter groups, cluster parameter groups or option groups. */
export class Groups {
  readonly #groups = new Map<string, Group>();
  readonly #isLenient: boolean;
  readonly #usedFamilies = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly type: keyof typeof KINDS,
    listed: (Group & { arn?: string })[],
  ) {
    this.#isLenient = listed.length === 0;
    for (const group of listed) this.add(parseArn(group.arn) ?? EVERYWHERE, group);
  }

  /** Keeps what the estate says of a group that it lists. */
  add(place: Place, group: Group): void {
    const name = group.name.toLowerCase();
    if (!this.#listed(place, name)) this.#groups.set(keyOf(place, name), { ...group, name });
  }

  /** RDS may make a family's default group only once a database of that family is in the region. */
  noteFamilyInUse(place: Place, family: string): void {
    this.#usedFamilies.add(keyOf(place, family));
  }

  at(place: Place): Group[] {
    const prefixes = [keyOf(place), keyOf(EVERYWHERE)];
    return [...this.#groups].filter(([key]) => prefixes.some((p) => key.startsWith(p))).map(([, group]) => group);
  }

  /** `code` is for the calls that report a missing group under another kind's code. */
  require(place: Place, givenName: string, code = KINDS[this.type].code): Group {
    const name = givenName.toLowerCase();
    const group = this.#listed(place, name) ?? this.#default(name);
    const { noun, label } = KINDS[this.type];
    if (this.#isUnusedDefault(place, name)) throw new AwsError(code, `${label} not found: ${givenName}`);
    if (group) return group;
    if (!this.#isLenient) throw new AwsError(code, `${label} not found: ${givenName}`);
    this.world.note(`The estate lists no ${noun}, so any name is taken to exist and to fit the new version.`);
    return { name };
  }

  arnOf({ region, account }: Place, name: string): string {
    return `arn:${this.world.home.partition}:rds:${region}:${account}:${this.type}:${name}`;
  }

  #listed(place: Place, name: string): Group | undefined {
    return this.#groups.get(keyOf(place, name)) ?? this.#groups.get(keyOf(EVERYWHERE, name));
  }

  #isUnusedDefault(place: Place, name: string): boolean {
    if (!this.world.follows('unused-default-group-is-missing') || !name.startsWith('default.')) return false;
    return !this.#listed(place, name) && !this.#usedFamilies.has(keyOf(place, name.slice('default.'.length)));
  }

  #default(name: string): Group | undefined {
    if (this.type !== 'og')
      return name.startsWith('default.') ? { name, family: name.slice('default.'.length) } : undefined;
    const [, engine, major] = /^default:(.+?)-(\d+(?:-\d+)?)$/.exec(name) ?? [];
    return major ? { name, family: `${engine} ${major.replace('-', '.')}`, options: [] } : undefined;
  }
}
