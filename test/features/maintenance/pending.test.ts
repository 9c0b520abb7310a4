import { inBatches } from '../../../lib/features/maintenance/order';
import { judgePatch } from '../../../lib/features/maintenance/patch-verdict';
import { dueActions, dueReboots, mentionPending } from '../../../lib/features/maintenance/pending';
import { PAIR, REGION } from '../../support/estates';
import { treeOf } from '../../support/trees';

const AURORA = { id: 'app', engine: 'aurora-postgresql', members: 2 };
const MULTI_AZ = { id: 'app', engine: 'mysql', members: 3 };
const ALL = ['os', 'hardware', 'certificate', 'parameters'];
const MINUTE = 60_000;

/** `listed` holds `ID ACTION`, and `rebooting` the instances that read pending-reboot. */
function factsOf(root, wanted, listed = [], { rebooting = [], history = [], scaled } = {}) {
  const tree = treeOf(root);
  const find = (id) => [...tree.databases.values()].find((database) => database.id === id);
  for (const id of rebooting) find(id).groups.parameter.status = 'pending-reboot';
  if (scaled) find(scaled).tags = { 'application-autoscaling:resourceId': 'cluster:app' };
  const actions = listed.map((entry) => entry.split(' ')).map(([id, action]) => ({ database: find(id).key, action }));
  return { tree, wanted, databases: tree.databases, actions, history, homeRegion: REGION };
}

function planOf(...args) {
  const facts = factsOf(...args);
  const patches = dueActions(facts);
  const reboots = dueReboots(facts, patches.changes);
  const turns = inBatches([...patches.changes, ...reboots.changes], facts.tree, REGION).flat();
  return {
    calls: turns.map(
      ({ step, role }) =>
        `${step.action === 'patch' ? step.to : step.action} ${step.name}${role === 'primary' ? '!' : ''}`,
    ),
    turns,
    warnings: [...patches.warnings, ...reboots.warnings].map((warning) => warning.text ?? warning),
  };
}

describe('what is sent, where ! takes the writer down', () => {
  test.each([
    [
      'replicas first',
      PAIR,
      ['os'],
      ['app system-update', 'read system-update'],
      ['system-update read', 'system-update app!'],
    ],
    [
      'only what is asked for',
      PAIR,
      ['hardware'],
      ['app system-update', 'read hardware-maintenance'],
      ['hardware-maintenance read'],
    ],
    [
      'never the engine or the authority',
      PAIR,
      ALL,
      ['app db-upgrade', 'app ca-certificate-rotation', 'app constructor'],
      [],
    ],
    [
      "the server's certificate",
      PAIR,
      ['certificate'],
      ['app server-certificate-rotation'],
      ['server-certificate-rotation app!'],
    ],
    ["never Aurora's engine patch", AURORA, ALL, ['app system-update', 'app serverless-platform-version-update'], []],
    [
      "a cluster's update alone",
      AURORA,
      ['os'],
      ['app os-upgrade', 'app-1 system-update', 'app-2 system-update'],
      ['os-upgrade app!'],
    ],
    [
      'Aurora members around one failover',
      AURORA,
      ALL,
      ['app system-update', 'app-1 system-update', 'app-1 hardware-maintenance', 'app-2 system-update'],
      ['system-update app-2', 'failover app!', 'system-update app-1', 'hardware-maintenance app-1'],
    ],
    [
      'a Multi-AZ DB cluster whole',
      MULTI_AZ,
      ['os'],
      ['app system-update', 'app-2 system-update'],
      ['system-update app!'],
    ],
    [
      'or its writer last',
      MULTI_AZ,
      ['os'],
      ['app-1 system-update', 'app-3 system-update'],
      ['system-update app-3', 'system-update app-1!'],
    ],
  ])('%s', (_, root, wanted, listed, calls) => {
    expect(planOf(root, wanted, listed).calls).toEqual(calls);
  });

  test.each([
    [PAIR, ['read'], ['reboot read']],
    [PAIR, ['app', 'read'], ['reboot read', 'reboot app!']],
    [AURORA, ['app-2'], ['reboot app-2']],
    [AURORA, ['app-1', 'app-2'], ['reboot app-2', 'failover app!', 'reboot app-1']],
    [{ ...AURORA, members: 1 }, ['app-1'], ['reboot app-1!']],
    [MULTI_AZ, ['app-2'], ['reboot app!']],
  ])('reboots: case %#', (root, rebooting, calls) => {
    expect(planOf(root, ['parameters'], [], { rebooting }).calls).toEqual(calls);
    expect(planOf(root, ['os'], [], { rebooting }).calls).toEqual([]);
  });

  test('two actions of one replica do not wait for each other', () => {
    const { turns } = planOf(PAIR, ALL, ['read system-update', 'read hardware-maintenance']);
    expect(turns.map(({ after }) => after)).toEqual([[], []]);
  });

  test("no failover for reboots that a cluster's update may make needless", () => {
    const { calls, warnings } = planOf(AURORA, ALL, ['app os-upgrade'], { rebooting: ['app-1'] });
    expect([calls, warnings]).toEqual([['os-upgrade app!'], [expect.stringMatching(/Reboots follow.*app-1/)]]);
  });

  test('an auto-scaled reader is left, and named', () => {
    const { calls, warnings } = planOf(AURORA, ALL, ['app-2 system-update'], { rebooting: ['app-2'], scaled: 'app-2' });
    expect(calls).toEqual([]);
    expect(warnings).toEqual([
      expect.stringMatching(/app-2.*auto scaling/),
      expect.stringMatching(/auto scaling.*app-2/),
    ]);
  });

  test.each([
    [PAIR, 'app system-update', 'system-update'],
    [AURORA, 'app-2 system-update', 'os-upgrade'],
  ])('what the list shows again is not applied twice: case %#', (root, listed, to) => {
    const history = [{ action: 'patch', name: 'app', to, status: 'done' }];
    const { calls, warnings } = planOf(root, ['os'], [listed], { history });
    expect([calls, warnings]).toEqual([[], [expect.stringContaining('lists it again')]]);
  });

  test('an action whose name misleads is explained', () => {
    expect(planOf(AURORA, ['os'], ['app system-update']).warnings).toEqual([
      expect.stringMatching(/engine update.*targetVersion/),
    ]);
  });
});

test('a plan mentions what the request leaves pending, with its date and its word', () => {
  const facts = factsOf(PAIR, ['hardware'], ['app system-update', 'read system-update', 'app hardware-maintenance'], {
    rebooting: ['read'],
  });
  for (const action of facts.actions) action.forcedAt = Date.parse('2026-04-01T00:00:00Z');
  expect(mentionPending(facts).map(({ text }) => text)).toEqual([
    'Pending on app and read: an operating system update (system-update), which RDS forces on 2026-04-01. "applyPending": ["os"] applies it.',
    'Parameters wait for a reboot on read. "applyPending": ["parameters"] puts them in force.',
  ]);
});

describe('the verdict on an action', () => {
  const app = treeOf({ id: 'app' }).named;
  const ENDED = ['Finished applying off-line patches to DB instance'];
  const OPTED_IN = [{ optIn: 'immediate' }];

  /** Each poll is `[minute, status, listed, events]`. */
  function verdictAfter(polls) {
    let verdict = {
      turn: { database: app.key, to: 'system-update', status: 'running', watch: { sentAt: 0, aliveAt: 0 } },
    };
    for (const [minute, status, listed = [], messages = []] of polls) {
      expect(verdict.turn.status).toBe('running');
      const events = messages.map((message) => ({ database: app.key, at: minute * MINUTE, message }));
      const reading = { own: [{ ...app, status }], listed, events, label: 'app', limitMs: 60 * MINUTE };
      verdict = judgePatch(verdict.turn, { ...reading, now: minute * MINUTE });
    }
    return [verdict.turn.status, verdict.isUnseen && 'unseen', verdict.turn.failure].filter(Boolean).join(' ');
  }

  test.each([
    [
      /^running$/,
      [
        [1, 'available', OPTED_IN],
        [30, 'available', OPTED_IN],
      ],
    ],
    [/^running$/, [[11, 'available', [], ENDED]]],
    [
      /^done$/,
      [
        [11, 'available', OPTED_IN, ENDED],
        [12, 'available', [], ENDED],
        [13, 'available', [], ENDED],
      ],
    ],
    [
      /^done$/,
      [
        [1, 'upgrading'],
        [11, 'available'],
        [12, 'available'],
        [13, 'available'],
      ],
    ],
    [
      /^done unseen$/,
      [
        [1, 'backing-up'],
        [2, 'available'],
        [14, 'available'],
        [15, 'available'],
      ],
    ],
    [/^failed .*no free address/, [[2, 'available', [], ["Amazon RDS can't perform the OS upgrade: no free address"]]]],
    [
      /^failed .*partition/,
      [[2, 'available', OPTED_IN, ['Failed to partition DB instances in the DB cluster for patching.']]],
    ],
    [/^running$/, [[2, 'available', OPTED_IN, ['Multi-AZ instance failover completed']]]],
    [
      /^failed RDS still lists/,
      [
        [9, 'available', [{}]],
        [10, 'available', [{}]],
      ],
    ],
    [/^failed .*may still start/, [[60, 'available', OPTED_IN]]],
    [/^failed .*incompatible-parameters/, [[5, 'incompatible-parameters']]],
    [
      /^timed-out .*upgrading/,
      [
        [59, 'upgrading'],
        [60, 'upgrading'],
      ],
    ],
  ])('%s: case %#', (expected, polls) => {
    expect(verdictAfter(polls)).toMatch(expected);
  });
});
