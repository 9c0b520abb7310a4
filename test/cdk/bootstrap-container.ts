import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { PostgresBootstrapTask } from '../../lib/cdk/postgres-bootstrap';

export const secretArn = 'arn:aws:secretsmanager:us-east-1:123456789012:secret:master-a1B2c3';

/** Synthesizes the task, and gives its template and its one container. */
export function synthesizeTask(Task, props = {}, defaults = {}) {
  const stack = new Stack(new App(), 'Stack', { env: { region: 'us-east-1' } });
  const task = new Task(stack, 'Bootstrap', {
    host: 'db.example.com',
    ...defaults,
    masterSecret: Secret.fromSecretCompleteArn(stack, 'Secret', secretArn),
    ...(typeof props === 'function' ? props(stack) : props),
  });
  const template = Template.fromStack(stack);
  const [definition] = Object.values(template.findResources('AWS::ECS::TaskDefinition'));
  const [container] = definition.Properties.ContainerDefinitions;
  return {
    task,
    template,
    container,
    environment: Object.fromEntries(container.Environment.map(({ Name, Value }) => [Name, Value])),
    secrets: Object.fromEntries(container.Secrets.map(({ Name, ValueFrom }) => [Name, ValueFrom])),
  };
}

export const synthesizeBootstrap = (props = {}) =>
  synthesizeTask(PostgresBootstrapTask, props, { databaseName: 'app', username: 'app' });
