/** GiB of memory for each vCPU, by the letter that begins a family. */
const MEMORY_PER_VCPU: Readonly<Record<string, number>> = { c: 2, t: 4, m: 4, r: 8, z: 8, x: 16 };
/** In multiples of `large`. */
const SMALL_SIZES: Readonly<Record<string, number>> = {
  micro: 1 / 8,
  small: 1 / 4,
  medium: 1 / 2,
  large: 1,
  xlarge: 2,
};

/** The measures of a class, in each of which more is better. Undefined if its name does not give them. */
function measuresOf(instanceClass: string): number[] | undefined {
  const [, letter = '', generation, size = '', multiple] =
    /^db\.([a-z])(\d+)[a-z]*\.((\d+)?[a-z]+)$/.exec(instanceClass) ?? [];
  const processors = multiple ? 2 * Number(multiple) : SMALL_SIZES[size];
  const memory = MEMORY_PER_VCPU[letter];
  if (!processors || !memory) return undefined;
  // A burstable class counts for less than any other, whatever its generation.
  return [processors, processors * memory, letter === 't' ? Number(generation) / 100 : Number(generation)];
}

/** Whether the names prove that a class has at least the processors, memory and generation of another. */
export function isAtLeastClass(instanceClass: string, other: string): boolean {
  if (instanceClass === other) return true;
  const [has, needs] = [instanceClass, other].map(measuresOf);
  return has !== undefined && needs !== undefined && has.every((measure, index) => measure >= Number(needs[index]));
}

export const SERVERLESS_CLASS = 'db.serverless';

/** Whether `to` has more memory than `from`, or as much and more processors. Undefined if the names do not tell. */
export function directionOf(from: string, to: string): 'up' | 'down' | 'level' | undefined {
  const [[hadProcessors, hadMemory] = [], [processors, memory] = []] = [from, to].map(measuresOf);
  if (!hadProcessors || !hadMemory || !processors || !memory) return from === to ? 'level' : undefined;
  const gain = memory - hadMemory || processors - hadProcessors;
  return gain === 0 ? 'level' : gain > 0 ? 'up' : 'down';
}

export const isSmallerClass = (instanceClass: string, other: string): boolean =>
  directionOf(other, instanceClass) === 'down';

/** RDS's code for a class of which a zone has no instance to spare. Such a shortage usually passes in minutes. */
export const NO_CAPACITY = /InsufficientDB(Instance|Cluster)Capacity/;

/** How an event says the same, when RDS took the call and found no instance later. */
export const NO_CAPACITY_EVENT = /capacity|no instances of the requested class/i;
