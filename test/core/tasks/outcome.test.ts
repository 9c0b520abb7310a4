import { launchRefused, outcomeOf } from '../../../lib/core/tasks/outcome';
import { dependenciesOf, workContainers } from '../../../lib/core/tasks/task-spec';

const DEFINITION = {
  containers: [
    {
      name: 'app',
      isEssential: true,
      dependsOn: [
        { name: 'migrate', runsToEnd: true },
        { name: 'router', runsToEnd: false },
      ],
    },
    { name: 'migrate', dependsOn: [{ name: 'proxy', runsToEnd: false }] },
    { name: 'router', isEssential: true, isLogRouter: true },
    { name: 'proxy' },
    { name: 'metrics' },
  ],
};

function outcomeWith(exitCodes, stopCode = 'EssentialContainerExited') {
  const containers = Object.entries(exitCodes).map(([name, exitCode]) => ({ name, exitCode }));
  const task = { lastStatus: 'STOPPED', stopCode, stoppedReason: 'Timeout waiting for network interface', containers };
  return outcomeOf(task, { containers: workContainers({}, DEFINITION), dependencies: dependenciesOf({}, DEFINITION) });
}

test('the work is the essential containers but the log router, or the one that is named', () => {
  expect([{}, { container: 'migrate' }].map((spec) => workContainers(spec, DEFINITION))).toEqual([
    ['app'],
    ['migrate'],
  ]);
  expect(dependenciesOf({ container: 'migrate' }, DEFINITION)).toEqual([
    { name: 'router', runsToEnd: false },
    { name: 'proxy', runsToEnd: false },
  ]);
});

test.each([
  [{ app: 0, migrate: 0, router: 137, proxy: 143, metrics: 1 }, 'succeeded', undefined],
  [{ app: 0, migrate: 3 }, 'failed', ['migrate']],
  [{ app: 0, migrate: 137 }, 'failed', ['migrate']],
  [{ app: 0, migrate: 0, router: 1 }, 'succeeded', ['router']],
  [{ app: 1, migrate: 0, router: 137 }, 'failed', undefined],
  [{ app: 1, migrate: 3, proxy: 2, metrics: 1 }, 'failed', ['migrate', 'proxy']],
  [{ router: 1 }, 'failed', ['router']],
])('exit codes %j mean %s, and blame %j', (exitCodes, is, blamed) => {
  const outcome = outcomeWith(exitCodes);

  expect([outcome.is, outcome.failedDependencies]).toEqual([is, blamed]);
  for (const name of blamed ?? [])
    expect(outcome.why ?? outcome.warning).toContain(`container ${name} ended with exit code ${exitCodes[name]}`);
});

test.each([
  [{}, 'not-started'],
  [{ router: 137 }, 'not-started'],
  [{ migrate: 3 }, 'failed'],
  [{ migrate: 0 }, 'failed'],
])('a task that failed to start with exit codes %j is %s', (exitCodes, is) => {
  expect(outcomeWith(exitCodes, 'TaskFailedToStart').is).toBe(is);
});

test('a container that exits 0 when it is told to stop has not succeeded', () => {
  expect(outcomeWith({ app: 0 }, 'SpotInterruption').is).toBe('failed');
});

test.each([
  ['RESOURCE:ENI', true],
  ['LOCATION', true],
  ['TaskFailedToStart: RESOURCE:MEMORY', true],
  ['TaskFailedToStart: AGENT', true],
  ['TaskFailedToStart: NO ACTIVE INSTANCES', true],
  ['TaskFailedToStart: EMPTY CAPACITY PROVIDER', true],
  ['InvalidParameterException: No Container Instances were found in your cluster.', true],
  ['ClientException: Tasks provisioning capacity limit exceeded.', true],
  ['Capacity is unavailable at this time. Please try again later', true],
  ['You’ve reached the limit on the number of vCPUs you can run concurrently', true],
  ["ClientException: ECS was unable to assume the role 'app' that was provided for this task.", true],
  ['Task failed to start\nCannotPullContainerError: toomanyrequests', true],
  ['TaskFailedToStart: ATTRIBUTE', false],
  ['TaskFailedToStart: MemberOf placement constraint unsatisfied', false],
  ['ResourceInitializationError: execution resource: retrieval failed: i/o timeout', false],
  ['CannotPullContainerError: agent:1 not found', false],
])('%j is worth another launch: %s', (reason, mayPass) => {
  expect(launchRefused(reason).mayPass).toBe(mayPass);
});
