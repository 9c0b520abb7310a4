import type { Cluster, TaskDefinition } from '@aws-sdk/client-ecs';
import { arnOf, isSamePlace, keyOf, type Place, parseArn } from '../arn';
import { AwsError } from '../wire/aws-error';
import type { World } from '../world';

/** The clusters and task definitions of the estate. */
export class Registry {
  /** Each family's revisions, oldest first. */
  readonly #families = new Map<string, TaskDefinition[]>();

  /** The ARNs of clusters that a stack has made, beside those that the estate lists. */
  readonly #deployed = new Set<string>();

  constructor(private readonly world: World) {
    for (const listed of world.estate.taskDefinitions) this.addDefinition(listed);
  }

  /** It replaces a revision of the same number. */
  addDefinition(listed: TaskDefinition): void {
    const arn = arnOf(listed.taskDefinitionArn);
    const [family, number] = arn.name.split(':');
    const revision = Number(number);
    const containerDefinitions = listed.containerDefinitions?.map((container) => ({ essential: true, ...container }));
    const revisions = (this.#families.get(keyOf(arn, family)) ?? []).filter((other) => other.revision !== revision);
    revisions.push({ status: 'ACTIVE', ...listed, family, revision, containerDefinitions });
    this.#families.set(
      keyOf(arn, family),
      revisions.sort((a, b) => Number(a.revision) - Number(b.revision)),
    );
  }

  addCluster(clusterArn: string): void {
    this.#deployed.add(clusterArn);
  }

  definitionsAt(place: Place): TaskDefinition[] {
    return [...this.#families.keys()]
      .filter((key) => key.startsWith(keyOf(place)))
      .sort()
      .flatMap((key) => this.#families.get(key) ?? []);
  }

  /** By ARN, `family:revision` or family, which means its latest active revision. */
  definition(id: string, place: Place): TaskDefinition | undefined {
    const arn = parseArn(id);
    if (arn && !isSamePlace(arn, place)) return undefined;
    const [family, revision] = (arn?.name ?? id).split(':');
    return this.#families
      .get(keyOf(place, family))
      ?.findLast((found) => (revision === undefined ? found.status === 'ACTIVE' : `${found.revision}` === revision));
  }

  clusterArn(id: string, { region, account }: Place): string {
    return parseArn(id) ? id : `arn:${this.world.home.partition}:ecs:${region}:${account}:cluster/${id}`;
  }

  cluster(id: string, place: Place): Cluster | undefined {
    const clusterArn = this.clusterArn(id, place);
    const arn = parseArn(clusterArn);
    if (arn?.type !== 'cluster' || !isSamePlace(arn, place) || !/^[\w-]{1,255}$/.test(arn.name)) return undefined;
    const { clusters } = this.world.estate;
    const listed = clusters.find((cluster) => cluster.clusterArn === clusterArn);
    if (!listed && clusters.length > 0 && !this.#deployed.has(clusterArn)) return undefined;
    return { clusterArn, clusterName: arn.name, status: 'ACTIVE', ...listed };
  }

  activeCluster(id: string | undefined, place: Place): Cluster {
    const cluster = this.cluster(id ?? 'default', place);
    if (cluster?.status !== 'ACTIVE') throw new AwsError('ClusterNotFoundException', 'Cluster not found.');
    return cluster;
  }
}
