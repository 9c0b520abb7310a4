import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { type Notice, snsMessageOf } from '../core/notices';
import { ownClient } from './clients';

export async function publish(notice: Notice, abortSignal?: AbortSignal): Promise<void> {
  await ownClient(SNSClient).send(
    new PublishCommand({ TopicArn: process.env.TOPIC_ARN, MessageStructure: 'json', ...snsMessageOf(notice) }),
    { abortSignal },
  );
}
