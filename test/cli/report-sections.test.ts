import { asMarkdown } from '../../lib/cli/report/markdown';
import { makeReport } from '../../lib/cli/report/report';
import { documentOf } from '../../lib/cli/report/sections';

const START = new Date('2026-03-02T10:00:00Z');
const ROW = {
  id: 'app',
  region: 'us-east-2',
  kind: 'instance',
  depth: 0,
  from: '16.1',
  to: '17.1',
  status: 'upgraded',
};

function reportOn(progress, execution = {}) {
  const databases = [{ ...ROW, startedAt: START.toISOString(), finishedAt: '2026-03-02T10:05:00.000Z' }];
  const seen = { region: 'us-east-2', databases, tasks: [], snapshots: [], warnings: [], ...progress };
  const ending = {
    executionArn: 'arn:aws:states:us-east-2:1:execution:m:e',
    status: 'ABORTED',
    startDate: START,
    ...execution,
  };
  const report = makeReport(ending, { entries: [], phases: [], progress: seen }, START.getTime() + 600_000);
  return asMarkdown(documentOf(report)).join('\n');
}

test('a switchover has its length, what is kept, and its own way back', () => {
  const wayBack = { summary: 'Rename old blue.', cautions: [], steps: [{ text: 'Do.', commands: ['aws rds x'] }] };
  const blueGreen = {
    deployment: 'd',
    phase: 'switched',
    switchoverSeconds: 35,
    billing: 'Kept: app-old1.',
    terraform: ['tf'],
    wayBack,
  };
  expect(reportOn({ blueGreen }, { status: 'SUCCEEDED' })).toMatch(
    /took 35 s.*app-old1.*```sh\ntf\n.*Rename old blue.*aws rds x/s,
  );
});

test('a trial says that it was on a copy, and has no way back', () => {
  const text = reportOn({ trial: { copy: 'c', keepHours: 0, upgrades: [{ from: '16.1', to: '17.1', seconds: 300 }] } });
  expect(text).toMatch(/on a copy.*\| 16.1 \| 17.1 \| 5m 00s \|/s);
  expect(text).not.toContain('The way back');
});

test('an abort says what it left unfinished, and a schedule is named as the starter', () => {
  const input = JSON.stringify({ schedule: { arn: 'arn:aws:scheduler:us-east-2:1:schedule/group/weekly' } });
  const text = reportOn({ unfinished: { groups: 'A reboot is due.', other: undefined } }, { input });
  expect(text).toMatch(/Aborted after 10m 00s.*the schedule weekly.*## Where it stopped\n\n- A reboot is due.\n\n/s);
});
