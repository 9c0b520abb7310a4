import { type Database, refOf } from '../databases/database';
import type { RolloutRequest } from './schema';

/** The class that a request wants for an instance or a Multi-AZ DB cluster. A map may name a cluster for all its members. */
export function wantedClassOf(
  { instanceClass }: Pick<RolloutRequest, 'instanceClass'>,
  { id, kind, partOf }: Pick<Database, 'id' | 'kind' | 'partOf'>,
): string | undefined {
  if (typeof instanceClass !== 'object') return instanceClass;
  const classes = new Map(Object.entries(instanceClass));
  return classes.get(id) ?? (kind === 'instance' && partOf ? classes.get(refOf(partOf).id) : undefined);
}

export const namedInClassMap = ({ instanceClass }: Pick<RolloutRequest, 'instanceClass'>): string[] =>
  typeof instanceClass === 'object' ? Object.keys(instanceClass) : [];

export const classesIn = ({ instanceClass = {} }: Pick<RolloutRequest, 'instanceClass'>): string[] =>
  typeof instanceClass === 'object' ? Object.values(instanceClass) : [instanceClass];
