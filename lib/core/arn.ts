export interface Arn {
  partition: string;
  service: string;
  region: string;
  account: string;
  resource: string;
}

export const REGION_CODE = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;
export const ROLE_ARN = /^arn:[\w-]+:iam::\d{12}:role\/\S+$/;

export function parseArn(text: string): Arn | undefined {
  const [, partition, service, region = '', account = '', resource] =
    /^arn:([^:]+):([^:]+):([^:]*):([^:]*):(.+)$/.exec(text) ?? [];
  return partition && service && resource ? { partition, service, region, account, resource } : undefined;
}

/** What follows the last slash: the name in an ECS or IAM ARN, or a bare name itself. */
export function lastSegment(nameOrArn: string): string {
  return nameOrArn.slice(nameOrArn.lastIndexOf('/') + 1);
}

/** By partition. */
export const CONSOLE_HOSTS: Record<string, string> = {
  aws: 'console.aws.amazon.com',
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};

export function executionLink(executionArn: string): string {
  const { partition = 'aws', region } = parseArn(executionArn) ?? {};
  const host = CONSOLE_HOSTS[partition] ?? CONSOLE_HOSTS.aws;
  return `https://${host}/states/home?region=${region}#/v2/executions/details/${executionArn}`;
}

export function executionName(executionArn: string): string {
  return executionArn.slice(executionArn.lastIndexOf(':') + 1);
}

export function executionArnOf(stateMachineArn: string, name: string): string {
  return `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
}

export function stateMachineArnOf(executionArn: string): string {
  return executionArn.slice(0, executionArn.lastIndexOf(':')).replace(':execution:', ':stateMachine:');
}
