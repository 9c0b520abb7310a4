import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { FunctionSpec } from '../../cdk/private/function-spec';
import type { HandlerFunction } from '../../cdk/private/handler-function';

/** The function that takes the writer down or resumes work tells people itself, so that no step lengthens the pause. */
export function allowTellingOfOutages(handlers: ReadonlyMap<FunctionSpec, HandlerFunction>, topic: ITopic): void {
  for (const [spec, handler] of handlers) {
    if (!spec.disrupts && spec.code !== 'tasks') continue;
    handler.function.addEnvironment('TOPIC_ARN', topic.topicArn);
    topic.grantPublish(handler.role);
  }
}
