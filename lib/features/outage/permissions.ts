import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { FunctionSpec } from '../../cdk/private/function-spec';
import type { HandlerFunction } from '../../cdk/private/handler-function';

/** The functions that change something, and never take a writer down or see it come back. */
const WITHOUT_OUTAGES = ['parameters', 'snapshot', 'trial', 'trial-deletion'];

/** The function that takes the writer down tells people itself, so that no further step lengthens the pause. */
export function allowTellingOfOutages(handlers: ReadonlyMap<FunctionSpec, HandlerFunction>, topic: ITopic): void {
  for (const [{ changes, code }, handler] of handlers) {
    if (!changes || WITHOUT_OUTAGES.includes(code)) continue;
    handler.function.addEnvironment('TOPIC_ARN', topic.topicArn);
    topic.grantPublish(handler.role);
  }
}
