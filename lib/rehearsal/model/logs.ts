import type { GetLogEventsRequest, GetLogEventsResponse, OutputLogEvent } from '@aws-sdk/client-cloudwatch-logs';
import { keyOf, type Place } from './arn';
import { AwsError, invalidParameter } from './wire/aws-error';
import type { Context, Service } from './wire/service';
import type { World } from './world';

const MAX_EVENTS = 10_000;
const EMPTY_PAGES = 5;

export class Logs {
  readonly #streams = new Map<string, OutputLogEvent[]>();

  constructor(private readonly world: World) {}

  write(place: Place, group: string, stream: string, lines: string[], timestamp: number): void {
    const events = lines.map((message) => ({ timestamp, message, ingestionTime: timestamp }));
    this.#streams.set(keyOf(place, `${group}:${stream}`), events);
  }

  service(): Service {
    return { signingName: 'logs', protocol: 'json', operations: { GetLogEvents: this.#getLogEvents.bind(this) } };
  }

  #getLogEvents(input: GetLogEventsRequest, caller: Context): GetLogEventsResponse {
    const { limit = MAX_EVENTS, nextToken, startTime = 0, endTime = Number.POSITIVE_INFINITY } = input;
    if (limit < 1 || limit > MAX_EVENTS) throw invalidParameter(`limit must be between 1 and ${MAX_EVENTS}.`);
    const group = input.logGroupName ?? input.logGroupIdentifier?.replace(/^arn:.*:log-group:/, '');
    const stream = this.#streams.get(keyOf(caller, `${group}:${input.logStreamName}`));
    if (!stream) throw new AwsError('ResourceNotFoundException', 'The specified log stream does not exist.');
    const events = stream.filter(({ timestamp = 0 }) => timestamp >= startTime && timestamp < endTime);
    const last = events.length + (this.world.follows('last-log-pages-are-empty') ? EMPTY_PAGES : 0);
    const token = /^([fb])\/(\d+)$/.exec(nextToken ?? (input.startFromHead ? 'f/0' : `b/${last}`));
    if (!token) throw invalidParameter('The specified nextToken is invalid.');
    const position = Number(token[2]);
    if (position > events.length)
      return { events: [], nextForwardToken: `f/${events.length}`, nextBackwardToken: `b/${position - 1}` };
    const start = token[1] === 'f' ? position : Math.max(0, position - limit);
    const end = token[1] === 'f' ? Math.min(events.length, position + limit) : position;
    return { events: events.slice(start, end), nextForwardToken: `f/${end}`, nextBackwardToken: `b/${start}` };
  }
}
