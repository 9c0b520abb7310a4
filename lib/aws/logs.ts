import { CloudWatchLogsClient, GetLogEventsCommand } from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from './clients';

/** A page can come back empty although there are earlier events. */
const MAX_PAGES = 20;

/** The end of a log stream: as much as one call gives, which is 10,000 events or 1 MB. */
export async function lastLogLines(
  aws: Aws,
  region: string | undefined,
  logGroupName: string,
  logStreamName: string,
): Promise<string[]> {
  let nextToken: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const command = new GetLogEventsCommand({ logGroupName, logStreamName, startFromHead: false, nextToken });
    const { events = [], nextBackwardToken } = await aws.client(CloudWatchLogsClient, region).send(command);
    if (events.length > 0 || nextBackwardToken === nextToken) return events.map(({ message = '' }) => message);
    nextToken = nextBackwardToken;
  }
  return [];
}
