// The data that passes from state to state, by phase. A step names the phase that it needs, and returns what it adds.
import type { DatabaseKey } from '../core/databases/database';
import { refusal } from '../core/errors';
import type { Progress } from '../core/progress/progress';
import { maintenanceFieldsOf } from '../core/request/changes-databases';
import { type Presets, parseRequest } from '../core/request/parse';
import { type Place, placeOf } from '../core/request/place';
import type { RolloutRequest } from '../core/request/schema';
import type { Settings } from '../core/settings';
import type { TaskAim } from '../core/tasks/aim';
import type { Pauses } from './pauses';
import type { Work, WorkName } from './work';

/** After "Read request". */
export interface Requested {
  readonly progress: Progress;
  readonly request: RolloutRequest;
  readonly settings: Settings;
  readonly place: Place;
  readonly polling: Polling;
  readonly pauses: Pauses;
  readonly heldLocks: readonly string[];
}

/** After "Discover database". */
export interface Discovered extends Requested {
  readonly subject: Subject;
}

/** After "Take lock". */
export interface Locked extends Discovered {
  /** What the latest plan calls for and is not done yet. */
  readonly work: Work;
  readonly plannedAt: number;
  /** The items of that work which may take the writer down. */
  readonly takesWriterDown?: readonly (keyof Work)[];
}

/** What the rollout acts on. */
export interface Subject {
  /** Absent when the request has only tasks. */
  readonly named?: { key: DatabaseKey; resourceId: string };
  /** The root of the replica tree, or with no database each ECS cluster. Every lock has a journal. */
  readonly lockIds: readonly string[];
  /** Present when `named` is a copy: only tasks that can be aimed at it run. */
  readonly copy?: TaskAim;
  /** The database that the request named, once `named` is a trial's copy of it. */
  readonly copyOf?: DatabaseKey;
  /** The strategy of the request that a trial tries. The copy itself is always upgraded in place. */
  readonly triedStrategy?: RolloutRequest['strategy'];
}

/** What the wait loop keeps between polls. */
export interface Polling {
  /** False while the latest step has to run again, after `waitSeconds`. */
  readonly isDone: boolean;
  readonly waitSeconds: number;
  /** When each wait of the latest step began. A redrive clears them, which renews every deadline. */
  readonly since: Readonly<Record<string, number>>;
  /** An estimate of the history events used so far. */
  readonly historyEvents: number;
  /** How often the execution had been redriven when the latest step ran. */
  readonly redrives: number;
  /** The work done since the last pause or redrive. What prepares an upgrade is done again after either. */
  readonly finishedWork: readonly WorkName[];
}

/** The state that an execution's input begins with. Throws if the request, or its account, is wrong. */
export function firstState(
  input: unknown,
  { presets, ...settings }: Settings & { presets?: Presets },
  home: Place,
): Requested {
  const request = parseRequest(input, presets);
  const place = placeOf(request, home, settings.roles);
  // Without its piece of the graph, a trial would go on to production.
  if (request.trial && !settings.trials) {
    const problem = 'The request is a trial, and this deployment does not allow trials.';
    throw refusal('PreflightFailed', [{ problem, fix: 'Set trials to true in the deployment, and deploy it.' }]);
  }
  if (request.rings && !settings.fleets) {
    const problem = 'The request has rings, and this deployment does not roll out fleets.';
    throw refusal('PreflightFailed', [{ problem, fix: 'Set fleets to true, and deploy.' }]);
  }
  const [field] = [request, ...(request.rings ?? [])].flatMap(maintenanceFieldsOf);
  if (field && !settings.maintenance) {
    const problem = `The request has ${field}, and this deployment does not resize, reboot or patch.`;
    throw refusal('PreflightFailed', [{ problem, fix: 'Set maintenance to true in the deployment, and deploy it.' }]);
  }
  return {
    progress: {
      formatVersion: 1,
      summary: 'The request is valid.',
      account: place.account,
      region: place.region,
      database: request.database,
      ticket: request.ticket,
      databases: [],
      snapshots: [],
      tasks: [],
      warnings: [],
      rings: request.rings && [],
      fleetExecution: request.fleetExecution,
      hasChanged: false,
      isSilent: request.dryRun && !request.schedule,
    },
    request,
    settings,
    place,
    polling: { isDone: true, waitSeconds: 0, since: {}, historyEvents: 0, redrives: 0, finishedWork: [] },
    pauses: { windowsWaited: 0 },
    heldLocks: [],
  };
}
