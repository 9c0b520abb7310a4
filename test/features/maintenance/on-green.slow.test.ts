// A change of class by blue/green, with no version to upgrade to.
import { blueGreenCase, GREEN_TASKS } from '../../support/blue-green';
import { PAIR } from '../../support/estates';
import { abortedAt, callsOf, changes, rollout, runOn } from '../../support/workflow';
import { AURORA, BIG, classesIn, QUICK, resizes, SMALL } from './estates';

const request = { database: 'app', strategy: 'blue-green', instanceClass: BIG, accept: ['logical-replication'] };
const estate = (root = PAIR, simulate = {}) => blueGreenCase(root, {}, { ...QUICK, ...simulate }).estate;
const CREATE = 'rds:CreateBlueGreenDeployment';
const SWITCHOVER = 'rds:SwitchoverBlueGreenDeployment';

test.each([
  ['instances', PAIR, `Resized app and read to ${BIG}.`],
  ['Aurora', AURORA, `Resized app-1, app-2 and app-3 to ${BIG}.`],
])('%s get the class on green alone, and only once', async (_, root, summary) => {
  const { stage, cause, result } = await rollout(estate(root), request);
  expect([cause, result.summary]).toEqual([undefined, summary]);
  expect(resizes(stage).filter((call) => !call.includes('-green-'))).toEqual([]);
  expect(callsOf(stage, CREATE).map(({ input }) => input.TargetEngineVersion)).toEqual([undefined]);
  for (const [id, found] of Object.entries(classesIn(stage)))
    expect([id, found === BIG]).toEqual([id, !id.includes('-old')]);
  expect((await runOn(stage, request)).result.outcome).toBe('unchanged');
  expect(callsOf(stage, SWITCHOVER)).toHaveLength(1);
});

describe.each([[[]], [['capacity-shortage-shows-late']]])('a shortage of the class on green, under %j,', (aws) => {
  const shortFor = (noCapacitySeconds) =>
    estate(AURORA, { aws, databases: { '*': { resizeSeconds: 15, noCapacitySeconds } } });

  test('is waited out', async () => {
    const { stage, cause } = await rollout(shortFor(1200), request);
    expect([cause, classesIn(stage)['app-1']]).toEqual([undefined, BIG]);
  });

  test('that lasts ends the rollout on blue', async () => {
    const { stage, cause, seconds } = await rollout(shortFor(99999), request);
    expect([cause, callsOf(stage, SWITCHOVER)]).toEqual([expect.stringMatching(/no instances.*billed/s), []]);
    expect(seconds).toBeLessThan(3600);
  });
});

test('a green that an aborted rollout made is adopted, and rollBack has no version to return to', async () => {
  const stage = await abortedAt(60, estate(PAIR, { aws: ['deployment-lists-no-tags'] }), request);
  expect((await runOn(stage, request)).cause).toBeUndefined();
  expect([callsOf(stage, CREATE).length, callsOf(stage, SWITCHOVER).length]).toEqual([1, 1]);
  const { cause } = await runOn(stage, { database: 'app', rollBack: true, accept: ['lose-writes'] });
  expect(cause).toContain('no version to go back to');
});

test('a class can follow an upgrade by blue/green, with a green of its own', async () => {
  const { stage } = await rollout(estate(), { ...request, instanceClass: undefined, targetVersion: '16.15' });
  const { cause, result } = await runOn(stage, { ...request, instanceClass: SMALL });
  expect([cause, result.summary]).toEqual([undefined, `Resized app and read to ${SMALL}.`]);
  expect(callsOf(stage, SWITCHOVER)).toHaveLength(2);
});

test('the checks of an upgrade hold, such as for a change that is queued on blue', async () => {
  const root = { ...PAIR, fields: { PendingModifiedValues: { AllocatedStorage: 200 } } };
  const { stage, cause } = await rollout(estate(root), request);
  expect(cause).toContain('AllocatedStorage queued');
  expect(callsOf(stage, CREATE)).toEqual([]);
});

test('the tasks that guard a green run for this one too', async () => {
  const precheck = { name: 'precheck', taskDefinition: 'precheck:1', when: 'before-upgrade' };
  const tasks = [precheck, ...GREEN_TASKS.tasks];
  const { stage, cause, result } = await rollout(estate({ id: 'app' }), { ...request, ...GREEN_TASKS, tasks });
  expect(cause).toBeUndefined();
  expect(changes(stage)).toEqual([
    'run precheck:1',
    'create green',
    'run analyze:1',
    'switchover green',
    'run migrate:1',
  ]);
  expect(result.summary).toContain('Ran precheck, analyze and migrate.');
});
