import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Aws } from '../../aws/clients';
import { findNamed } from '../../aws/rds-tree';
import { parseArn } from '../../core/arn';
import { regionsOf } from '../../core/databases/database';
import { SESSION_PREFIXES } from '../../core/deployment';
import { classesIn } from '../../core/request/wanted-class';
import { taskSpecs } from '../../core/tasks/task-spec';
import { formatList, pluralize } from '../../core/text';
import { UsageError } from '../../files/usage-error';
import { firstState } from '../../workflow/state';
import { databaseNotFound } from '../../workflow/subject-facts';
import { type AwsOptions, openSession } from '../aws/session';
import { captureDatabases, findDatabases } from '../capture/databases';
import { captureFleetFacts } from '../capture/fleet-facts';
import { captureGroups } from '../capture/groups';
import { captureOffers } from '../capture/offers';
import { captureParameters } from '../capture/parameters';
import { capturePendingActions } from '../capture/pending-actions';
import { captureProxies } from '../capture/proxies';
import { captureTasks } from '../capture/tasks';
import { EXIT, type ExitCode } from '../exit-codes';
import { optionalRequest, type RequestOptions } from '../input/request-options';
import { print, printJson, styled } from '../output/terminal';
import { readingContext } from '../rollout/context';

export async function capture(options: AwsOptions & RequestOptions & { out?: string }): Promise<ExitCode> {
  const { out, file } = options;
  if (out && file && resolve(out) === resolve(file))
    throw new UsageError(`--out would overwrite the request, ${file}. Name another file.`);
  const request = await optionalRequest(options);
  const session = await openSession(options);
  const state =
    request === undefined
      ? undefined
      : firstState(request, (await readingContext(session, request)).settings, session.home);
  const aws = new Aws(state?.place ?? session.home, `${SESSION_PREFIXES.read}cli`);
  const named = state?.request.database ? await findNamed(aws, state.request.database) : undefined;
  if (state?.request.database && !named) throw databaseNotFound(state);

  const rings = state?.request.rings ?? [];
  const elsewhere = rings.filter(({ roleArn }) => roleArn && roleArn !== aws.place.roleArn);
  const asked = [aws.place.region, ...rings.flatMap((ring) => (elsewhere.includes(ring) ? [] : (ring.regions ?? [])))];
  const found = state && !named && rings.length === 0 ? [] : await findDatabases(aws, named, asked);
  const databases = found.map(({ database }) => database);
  const regions = [...new Set([...asked, ...regionsOf(databases)])];
  const alarmRegions = [state?.request, ...rings]
    .flatMap((part) => part?.alarms ?? [])
    .flatMap((alarm) => parseArn(alarm)?.region ?? []);
  const fleet = await captureFleetFacts(aws, databases, [...new Set([...regions, ...alarmRegions])]);
  const { notes: taskNotes, ...tasks } = await captureTasks(aws, state ? taskSpecs(state.request) : [], named?.id);
  const groups = await captureGroups(aws, databases);
  const { notes: parameterNotes, ...defaults } = await captureParameters(aws, databases, groups);
  const proxies = await captureProxies(aws, databases);
  const pending = await capturePendingActions(aws, databases);
  const ringNotes = elsewhere.map(({ name }) => `Ring ${name} has a role of its own, so its databases are left out.`);
  const notes = [...ringNotes, ...fleet.notes, ...parameterNotes, ...proxies.notes, ...pending.notes, ...taskNotes];
  const estate = {
    formatVersion: 1,
    ...(await captureDatabases(aws, found)),
    ...(await captureOffers(aws, databases, [state?.request ?? {}, ...rings].flatMap(classesIn))),
    ...groups,
    ...defaults,
    ...proxies.estate,
    ...pending.estate,
    ...fleet.estate,
    ...tasks,
  };

  const counts = { databases: databases.length, taskDefinitions: tasks.taskDefinitions.length };
  if (out) save(out, estate);
  if (!out || options.json) printJson(out ? { file: out, ...counts, regions, notes } : estate);
  const what = `${pluralize(counts.databases, 'database')} and ${pluralize(counts.taskDefinitions, 'task definition')}`;
  const summary = `Captured ${what} from ${formatList(regions)} of account ${aws.place.account}${out ? ` into ${out}` : ''}.`;
  print([summary, ...notes.map((note) => styled('yellow', `Note: ${note}`))], process.stderr);
  return EXIT.ok;
}

function save(path: string, estate: object): void {
  try {
    writeFileSync(path, `${JSON.stringify(estate, null, 2)}\n`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UsageError(
      `${path} cannot be written (${code}). Give --out a file in a folder that you may write to, on a disk with room.`,
    );
  }
}
