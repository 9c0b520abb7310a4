// One rollout, as it is put to each of its readers.
import { describeEnding } from '../../lib/cli/output/ending';
import { newsAmong } from '../../lib/cli/output/progress';
import { asMarkdown } from '../../lib/cli/report/markdown';
import { makeReport } from '../../lib/cli/report/report';
import { documentOf } from '../../lib/cli/report/sections';
import { unstyled } from '../../lib/core/document/lines';
import { approvalNotice, endingNotice } from '../../lib/core/notices';
import { withWarnings } from '../../lib/core/progress/progress';
import { resultOf } from '../../lib/core/progress/summary';
import { afterwards, beforeOutage, beforeStart } from '../../lib/core/warnings';
import { describeRollout } from '../../lib/features/sections';

const executionArn = 'arn:aws:states:us-east-2:1:execution:m:e';
const at = (time) => `2026-03-02T${time}:00.000Z`;
const APP = { id: 'app', region: 'us-east-2', kind: 'instance', depth: 0, from: '16.1', to: '16.1', status: 'waiting' };
const UPGRADED = { ...APP, to: '17.1', status: 'upgraded', startedAt: at('10:00'), finishedAt: at('10:05') };

const progressOf = (more = {}) => ({
  ...{ formatVersion: 1, summary: '', account: '1', region: 'us-east-2', database: 'app', targetVersion: '17.1' },
  ...{ databases: [APP], tasks: [], snapshots: [], warnings: [], hasChanged: true },
  ...more,
});

const question = (progress, plan = []) =>
  approvalNotice(describeRollout, { ...progress, pause: { for: 'approval', plan, timeoutSeconds: 60 } }, executionArn)
    .body;

/** The terminal's ending, the message and the report. */
function endingsOf(progress, status) {
  const ending = {
    executionArn,
    status,
    output: status === 'SUCCEEDED' ? JSON.stringify(resultOf(progress)) : undefined,
  };
  const report = makeReport(ending, { entries: [], phases: [], progress }, Date.parse(at('11:00')));
  return {
    terminal: describeEnding(ending, progress, '1s').map(unstyled).join('\n'),
    message: endingNotice(describeRollout, ending, progress)?.body,
    report: asMarkdown(documentOf(report)).join('\n'),
  };
}

describe('a warning is said at its moment', () => {
  const warnings = (request) => [
    '=fact',
    beforeStart('=start'),
    beforeOutage(request, '=outage'),
    afterwards('=after'),
  ];
  const asked = (more) => withWarnings(progressOf(more), warnings({ approval: {} }));
  const saidIn = (text) => [...text.matchAll(/=(fact|start|outage|after)/g)].map(([, word]) => word).join();

  test.each([
    [{ approval: {} }, 'fact,start'],
    [{}, 'fact,start,outage'],
  ])('the plan of %j has %s', (request, expected) => {
    const planned = withWarnings(progressOf({ outcome: 'planned' }), warnings(request));
    expect(saidIn(JSON.stringify(resultOf(planned)))).toBe(expected);
  });

  test('an approver gets the advice of the plan only while nothing has changed', () => {
    expect(saidIn(question(asked({ hasChanged: false })))).toBe('fact,start,outage');
    expect(saidIn(question(asked({ hasChanged: true })))).toBe('fact,outage');
  });

  test.each([
    ['a success', 'SUCCEEDED', { databases: [UPGRADED] }, 'fact,after'],
    ['a failure after the upgrade', 'FAILED', { databases: [UPGRADED] }, 'fact,after'],
    ['a failure before the upgrade', 'FAILED', {}, 'fact'],
    ['a trial', 'SUCCEEDED', { databases: [UPGRADED], trial: { copy: 'c', keepHours: 0, upgrades: [] } }, 'fact'],
  ])('every ending of %s says the same', (_, status, more, expected) => {
    expect(Object.values(endingsOf(asked(more), status)).map(saidIn)).toEqual([expected, expected, expected]);
  });

  test('a warning that every plan repeats is kept once', () => {
    expect(saidIn(question(withWarnings(asked(), warnings({ approval: {} }))))).toBe('fact,outage');
  });
});

test('the approver of a switchover reads what green is, and that its task has passed', () => {
  const green = { id: 'app-green', endpoint: 'green.example', resourceId: 'db-G', lag: '3 MiB', seenAt: at('10:00') };
  const smoke = {
    name: 'smoke',
    taskDefinition: 'smoke:4',
    status: 'succeeded',
    startedAt: at('10:00'),
    finishedAt: at('10:03'),
  };
  const text = question(
    progressOf({
      blueGreen: { phase: 'ready', green },
      tasks: [smoke, { name: 'seed', taskDefinition: 'seed:1', status: 'skipped' }],
    }),
    [
      { action: 'skip-task', name: 'smoke', why: 'it has never succeeded' },
      { action: 'switchover', name: 'app' },
      { action: 'skip-task', name: 'seed', why: 'nothing has changed' },
    ],
  );
  expect(text).toMatch(
    /1\. Switch over.*2\. Skip task seed.*smoke \(smoke:4\) has passed, in 3m 00s.*green\.example.*db-G.*3 MiB/s,
  );
  expect(text).not.toContain('never succeeded');
});

test("a fleet's report has each approval's comment", () => {
  const approval = { by: 'ana', at: at('10:00'), comment: 'CHG-1' };
  const rings = [{ name: 'prod', counts: {}, trees: [], alarms: [], approval }];
  expect(endingsOf(progressOf({ databases: [], rings }), 'SUCCEEDED').report).toContain(
    'by ana at 2026-03-02 10:00:00 UTC: CHG-1',
  );
});

test('after an abort during a switchover, nothing claims the old version or restores green', () => {
  const original = { ...APP, engine: 'postgres', version: '16.1', hasBackups: true, members: [] };
  const databases = [{ ...APP, status: 'upgrading', startedAt: at('10:00') }];
  const { message, report } = endingsOf(
    progressOf({ original, databases, blueGreen: { phase: 'switching' } }),
    'ABORTED',
  );
  expect(message).toContain('on either version now: app');
  expect(report).toContain('only RDS can tell');
  expect(message + report).not.toMatch(/app (was last seen )?on 16\.1|restore-db/);
});

test('someone who watches is told each thing once, and no bookkeeping', () => {
  const said = [['a'], ['lock', true], ['a'], ['b'], ['b'], ['plan', true], ['c']];
  const steps = said.map(([summary, isRoutine]) => ({ summary, isRoutine }));
  expect(newsAmong(steps).map(({ summary }) => summary)).toEqual(['a', 'b', 'c']);
  expect(newsAmong(steps, 'a').map(({ summary }) => summary)).toEqual(['b', 'c']);
});
