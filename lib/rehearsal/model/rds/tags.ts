import type * as sdk from '@aws-sdk/client-rds';
import { parseArn } from '../arn';
import { invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { localName } from './identifiers';
import type { Rds } from './rds';

const MAX_TAGS = 50;
const TAG_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;

export function checkTags(tags: sdk.Tag[] = []): void {
  if (tags.length > MAX_TAGS) throw invalidValue(`A resource cannot have more than ${MAX_TAGS} tags.`);
  for (const { Key = '', Value = '' } of tags) {
    const fits = Key.length >= 1 && Key.length <= 128 && Value.length <= 256 && !/^(aws|rds):/.test(Key);
    if (!fits || !TAG_TEXT.test(Key + Value)) {
      throw invalidValue(
        `Invalid tag ${Key}. Tags may only contain unicode letters, digits, whitespace, or these symbols: _ . : / = + - @`,
      );
    }
  }
}

/** Tags that AWS sets itself, such as CloudFormation's, are never copied and do not count towards the limit. */
export const userTags = (tags: sdk.Tag[] = []): sdk.Tag[] => tags.filter(({ Key = '' }) => !Key.startsWith('aws:'));

export function taggedResource(rds: Rds, arn: string, caller: Context): { TagList?: sdk.Tag[] } {
  const type = parseArn(arn)?.type ?? '';
  const name = localName(arn, type, type === 'global-cluster' ? { ...caller, region: '' } : caller);
  if (type === 'db') return rds.instance(name, caller).data;
  if (type === 'cluster') return rds.cluster(name, caller).data;
  if (type === 'global-cluster') return rds.global(name, caller).data;
  if (type === 'snapshot') return rds.snapshots.require(name, caller).data;
  if (type === 'cluster-snapshot') return rds.clusterSnapshots.require(name, caller).data;
  if (type === 'pg') return rds.parameterGroups.require(caller, name);
  if (type === 'cluster-pg') return rds.clusterGroups.require(caller, name);
  if (type === 'og') return rds.optionGroups.require(caller, name);
  throw invalidValue(`Invalid resource name: ${arn}`);
}

export function tagOperations(rds: Rds): Record<string, Operation> {
  return {
    ListTagsForResource({ ResourceName = '' }: sdk.ListTagsForResourceMessage, caller: Context): sdk.TagListMessage {
      return { TagList: taggedResource(rds, ResourceName, caller).TagList ?? [] };
    },

    AddTagsToResource({ ResourceName = '', Tags = [] }: sdk.AddTagsToResourceMessage, caller: Context): void {
      const resource = taggedResource(rds, ResourceName, caller);
      const kept = (resource.TagList ?? []).filter(({ Key }) => !Tags.some((tag) => tag.Key === Key));
      checkTags([...userTags(kept), ...Tags]);
      resource.TagList = [...kept, ...Tags];
    },

    RemoveTagsFromResource(
      { ResourceName = '', TagKeys = [] }: sdk.RemoveTagsFromResourceMessage,
      caller: Context,
    ): void {
      const resource = taggedResource(rds, ResourceName, caller);
      resource.TagList = resource.TagList?.filter(({ Key = '' }) => !TagKeys.includes(Key));
    },
  };
}
