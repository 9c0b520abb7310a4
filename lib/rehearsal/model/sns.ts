import { Publish$, type PublishInput, type PublishResponse } from '@aws-sdk/client-sns';
import { AwsError } from './wire/aws-error';
import type { Context, Service } from './wire/service';
import { asUuid, type World } from './world';

export type Published = Pick<PublishInput, 'TopicArn' | 'Subject' | 'Message' | 'MessageStructure'>;

const MAX_MESSAGE_BYTES = 262_144;
const SUBJECT = /^[^\p{Cc}\u2028\u2029]{1,99}$/u;

export function snsService(world: World, published: Published[]): Service {
  function Publish({ TopicArn, Subject, Message, MessageStructure }: PublishInput, caller: Context): PublishResponse {
    const region = /^arn:[a-z-]+:sns:([a-z0-9-]+):\d{12}:[\w.-]+$/.exec(TopicArn ?? '')?.[1];
    if (region !== caller.region) throw invalid('TopicArn');
    if (Subject !== undefined && !SUBJECT.test(Subject)) throw invalid('Subject');
    if (!Message) throw invalid('Empty message');
    if (Buffer.byteLength(Message) > MAX_MESSAGE_BYTES) throw invalid('Message too long');
    if (MessageStructure === 'json') requireDefaultEntry(Message);
    published.push({ TopicArn, Subject, Message, MessageStructure });
    return { MessageId: asUuid(world.nextId()) };
  }

  return {
    signingName: 'sns',
    protocol: 'query',
    xmlNamespace: 'http://sns.amazonaws.com/doc/2010-03-31/',
    schemas: [Publish$],
    operations: { Publish },
  };
}

function requireDefaultEntry(message: string): void {
  let entry: unknown;
  try {
    entry = JSON.parse(message).default;
  } catch {
    throw invalid('Message Structure - JSON message body failed to parse');
  }
  if (typeof entry !== 'string') throw invalid('Message Structure - No default entry in JSON message body');
}

function invalid(what: string): AwsError {
  return new AwsError('InvalidParameter', `Invalid parameter: ${what}`);
}
