import { digest } from '../../core/digest';
import type { Home } from '../deployment';
import type { Functions } from '../functions';
import type { SimulatedTime } from '../simulated-time';
import { CustomResources } from './custom-resources';
import { ResourceFailure } from './intrinsics';
import { type Identity, identify } from './names';
import { WaitConditions } from './wait-conditions';

export interface StackResource {
  stackId: string;
  logicalId: string;
  type: string;
  deletionPolicy?: string;
  properties: Record<string, unknown>;
  /** Set once it has been created. */
  identity?: Identity;
  /** A custom resource has one even if its creation failed. */
  physicalId?: string;
}

const isCustom = ({ type }: StackResource): boolean => type.startsWith('Custom::');
const isForWaiting = ({ type }: StackResource): boolean => type.startsWith('AWS::CloudFormation::WaitCondition');

/**
 * The resources of one region's stacks. Custom resources, wait handles and wait conditions behave as in
 * CloudFormation. Any other is only given a name: the model of AWS does not learn of it.
 */
export class Resources {
  /** Lets a test fail the creation or update of a resource that is only named, by giving a reason. */
  refuse?: (resource: StackResource) => string | undefined;

  readonly #custom: CustomResources;
  readonly #waits: WaitConditions;
  readonly #revisions = new Map<string, number>();
  /** By function name: a digest of its properties now, and of those of its newest version. */
  readonly #functions = new Map<string, { current: string; published?: string }>();

  constructor(
    private readonly home: Home,
    functions: Functions,
    time: SimulatedTime,
    isPathStyle = false,
  ) {
    const place = { region: home.region, isPathStyle };
    this.#custom = new CustomResources(place, functions, time);
    this.#waits = new WaitConditions(place, functions, time);
  }

  async create(resource: StackResource): Promise<Identity> {
    const [reference] = /\{\{resolve:.*?\}\}/.exec(JSON.stringify(resource.properties)) ?? [];
    if (reference) throw new ResourceFailure(`The dynamic reference ${reference} could not be resolved.`);
    if (isCustom(resource)) return this.#custom.send('Create', resource);
    if (!isForWaiting(resource)) return this.#name(resource);
    return resource.type.endsWith('Handle') ? this.#waits.openHandle(resource) : this.#waits.wait(resource);
  }

  async update(resource: StackResource, oldProperties: Record<string, unknown>): Promise<Identity> {
    if (isForWaiting(resource)) throw new ResourceFailure(`Update to resource type ${resource.type} is not supported.`);
    return isCustom(resource) ? this.#custom.send('Update', resource, oldProperties) : this.#name(resource);
  }

  async delete(resource: StackResource): Promise<void> {
    if (isCustom(resource) && resource.physicalId) await this.#custom.send('Delete', resource);
    if (resource.type === 'AWS::Lambda::Function') this.#functions.delete(identify(resource, this.home).name);
  }

  #name(resource: StackResource): Identity {
    const reason = this.refuse?.(resource);
    if (reason) throw new ResourceFailure(reason);
    const { name, arn } = identify(resource, this.home);
    if (resource.type === 'AWS::Lambda::Function') {
      this.#functions.set(name, { ...this.#functions.get(name), current: digest(resource.properties, 64) });
    }
    if (resource.type === 'AWS::Lambda::Version') this.#publish(name);
    const revision = (this.#revisions.get(arn) ?? 0) + 1;
    this.#revisions.set(arn, revision);
    return identify(resource, this.home, revision);
  }

  #publish(functionName: string): void {
    const known = this.#functions.get(functionName);
    if (!known) return;
    if (known.published === known.current) {
      throw new ResourceFailure(
        'A version for this Lambda function exists. Modify the function to create a new version.',
      );
    }
    known.published = known.current;
  }
}
