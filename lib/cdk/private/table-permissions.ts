import { PolicyStatement } from 'aws-cdk-lib/aws-iam';

/** For each DynamoDB action, the kinds of item that it may touch. A kind is what a partition key has before a `#`, or a whole pattern. */
export type TablePermissions = Partial<
  Record<'GetItem' | 'PutItem' | 'UpdateItem' | 'Query' | 'BatchGetItem' | 'BatchWriteItem', readonly string[]>
>;

export function tableStatements(tableArn: string, permissions: TablePermissions = {}): PolicyStatement[] {
  return Object.entries(permissions).map(
    ([action, kinds]) =>
      new PolicyStatement({
        actions: [`dynamodb:${action}`],
        resources: [tableArn],
        conditions: {
          'ForAllValues:StringLike': {
            'dynamodb:LeadingKeys': kinds.map((kind) => (kind.endsWith('*') ? kind : `${kind}#*`)),
          },
        },
      }),
  );
}
