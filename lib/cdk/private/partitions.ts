import { Aws, CfnCondition, Fn, type Stack } from 'aws-cdk-lib';

/** A value that differs by partition, which a stack may not know until it is deployed. */
export function byPartition(stack: Stack, { aws, ...others }: Record<string, string>): string {
  if (aws === undefined) throw new Error('byPartition needs a value for the partition aws.');
  return Object.entries(others).reduce((otherwise, [partition, value]) => {
    const id = `RolloutIn-${partition}`;
    const isThere =
      (stack.node.tryFindChild(id) as CfnCondition | undefined) ??
      new CfnCondition(stack, id, { expression: Fn.conditionEquals(Aws.PARTITION, partition) });
    return Fn.conditionIf(isThere.logicalId, value, otherwise).toString();
  }, aws);
}
