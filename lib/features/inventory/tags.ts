import type { InventoryRow } from './decisions';

export interface TagOptions {
  /** Pairs of key and value. A row must have each key, with any of the values given for it. */
  tags?: readonly (readonly [string, string])[];
  /** The key by whose values the totals are split. */
  groupBy?: string;
}

/** A replica is often made without tags, and then counts where its root does. */
export function tagValue(row: InventoryRow, root: InventoryRow | undefined, key: string): string | null {
  const holder = [row, root].find((one) => one && Object.hasOwn(one.tags, key));
  return holder?.tags[key] ?? null;
}

export const hasWantedTags = (row: InventoryRow, root: InventoryRow | undefined, { tags = [] }: TagOptions): boolean =>
  tags.every(([key]) => tags.some(([wanted, value]) => wanted === key && value === tagValue(row, root, key)));
