// The planners themselves, reading a model of AWS, with no workflow around them.
import { Aws } from '../../lib/aws/clients';
import { findNamed } from '../../lib/aws/rds-tree';
import { emptyJournal } from '../../lib/core/journal';
import { PLANNER_ENTRIES } from '../../lib/features/planners';
import { AwsModel, mergeEstates, serve } from '../../lib/rehearsal/model';
import { draftPlan } from '../../lib/workflow/planning/draft';
import { dueWork, nextDisruption, stepsOf, workItems } from '../../lib/workflow/planning/plan';
import { inOrderOfNeed } from '../../lib/workflow/planning/planner-order';
import { firstState } from '../../lib/workflow/state';
import { subjectOf } from '../../lib/workflow/subject-facts';
import { blueGreenCase, GREEN_TASKS } from '../support/blue-green';
import { ACCOUNT, ECS, estateOf, LADDERS, NOW, PAIR, REGION } from '../support/estates';

const now = Date.parse(NOW);
const ALL = ['*'];
const SETTINGS = {
  databases: ALL,
  ecsClusters: ALL,
  taskFamilies: ALL,
  passableRoles: ALL,
  roles: [],
  blueGreen: true,
};
const TASKS = {
  ecs: ECS,
  tasks: [
    { name: 'migrate', taskDefinition: 'migrate:1' },
    { name: 'check', taskDefinition: 'bootstrap:1', when: 'before-upgrade' },
  ],
};

let model: AwsModel;
let server: Awaited<ReturnType<typeof serve>>;
beforeAll(async () => {
  server = await serve({ handle: (request) => model.handle(request) }, 0);
  Object.assign(process.env, { AWS_ENDPOINT_URL: server.url, AWS_REGION: REGION });
});
afterAll(() => server.close());

async function draftOf({ estate, request, unverified }, entries = PLANNER_ENTRIES) {
  const content = JSON.parse(JSON.stringify(estate));
  model = new AwsModel(mergeEstates([{ name: 'estate', content }]), { now: () => now });
  const first = firstState(request, SETTINGS, { partition: 'aws', account: ACCOUNT, region: REGION });
  const aws = new Aws(first.place, 'test');
  const named = await findNamed(aws, request.database);
  const state = { ...first, subject: await subjectOf(aws, first, named) };
  const journal = {
    ...emptyJournal(),
    unverified: unverified ? { [named.key]: { version: unverified, health: true } } : {},
  };
  const past = { journal, ledger: new Map(), runningTasks: [] };
  return draftPlan(inOrderOfNeed(entries), { aws, state, now, run: { isDry: false, execution: 'one' }, ...past });
}

const major = {
  estate: estateOf(PAIR),
  request: { database: 'app', targetVersion: '17.11', allowMajor: true, ...TASKS },
};
const green = blueGreenCase(PAIR);
const blueGreen = { estate: green.estate, request: { ...green.request, ...GREEN_TASKS, snapshot: true } };

// In the list of items, those after the bar are left to a later plan.
const CASES = [
  [
    'tasks alone',
    { estate: estateOf(PAIR), request: { database: 'app', ...TASKS } },
    ['tasks', 'skip-task run-task', undefined, undefined],
  ],
  [
    'a minor',
    { estate: estateOf(PAIR), request: { database: 'app', targetVersion: '16.15' } },
    ['replicas primary verify timing', 'upgrade upgrade', 'in-place', 'replica'],
  ],
  [
    'a major',
    major,
    [
      'tasksBeforeUpgrade snapshot primary verify timing tasks',
      'run-task snapshot upgrade run-task',
      'in-place',
      'primary',
    ],
  ],
  [
    'two majors',
    { estate: estateOf({ ...PAIR, engine: 'mysql' }), request: { ...major.request, targetVersion: LADDERS.mysql[3] } },
    [
      'tasksBeforeUpgrade snapshot replicas primary verify | replicas primary tasks',
      'run-task snapshot upgrade upgrade upgrade upgrade run-task',
      'in-place',
      'replica',
    ],
  ],
  [
    'a major after an upgrade that was never verified',
    { ...major, unverified: '16.13' },
    ['verify | tasksBeforeUpgrade snapshot primary tasks', 'run-task snapshot upgrade run-task', 'in-place', undefined],
  ],
  [
    'blue/green',
    blueGreen,
    [
      'snapshot green | tasksOnGreen switchover verify tasks',
      'snapshot create-green run-task switchover run-task',
      'blue-green',
      undefined,
    ],
  ],
  [
    'blue/green after an upgrade that was never verified',
    { ...blueGreen, unverified: '16.13' },
    [
      'verify | snapshot green tasksOnGreen switchover verify tasks',
      'snapshot create-green run-task switchover run-task',
      'blue-green',
      undefined,
    ],
  ],
];

test.each(CASES)(
  '%s: the items, what people read, the strategy and what goes down next',
  async (_, given, expected) => {
    const { plan, strategy, findings } = await draftOf(given);
    const { anotherPlan, ...due } = dueWork(plan);
    const later = workItems(plan).slice(Object.keys(due).length);
    const items = [...Object.keys(due), ...(anotherPlan ? ['|'] : []), ...later.map(({ name }) => name)];
    const actions = stepsOf(plan).map(({ action }) => action);

    expect(findings).toEqual([]);
    expect([items.join(' '), actions.join(' '), strategy?.name, nextDisruption(plan)]).toEqual(expected);
  },
);

test.each(CASES)('%s: the plan is the same with the planners listed backwards', async (_, given) => {
  const outcomeOf = ({ plan, progress, journal, warnings, needed }) => [
    workItems(plan),
    progress,
    journal,
    new Set(warnings),
    new Set(needed),
  ];

  expect(outcomeOf(await draftOf(given, PLANNER_ENTRIES.toReversed()))).toEqual(outcomeOf(await draftOf(given)));
});

test('a planner that needs one which is not listed is an error', () => {
  expect(() => inOrderOfNeed(PLANNER_ENTRIES.slice(1))).toThrow(/not listed: findGreen/);
});

test('a plan whose first item is left to a later plan is an error, since it would never run', () => {
  expect(() => dueWork([{ name: 'switchover', steps: [], work: 'planned-later' }])).toThrow(/begins with switchover/);
});
