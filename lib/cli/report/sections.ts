import { isRunning } from '../../aws/executions';
import { lastSegment } from '../../core/arn';
import { keyOf, labelOf } from '../../core/databases/database';
import { describeStep } from '../../core/notices';
import type { DatabaseResult } from '../../core/result';
import { revisionOf } from '../../core/tasks/task-spec';
import { duration } from '../../core/time';
import { groupsAsTerraform } from '../../features/parameters/terraform';
import type { SeenTask } from '../output/ending';
import { requestLines } from '../output/request';
import { type Document, list, paragraph, type Section, table } from './document';
import { ringsSection } from './fleet-section';
import { parameterGroupsSection, wayBackSection } from './plan-sections';
import type { Report } from './report';
import { blueGreenSection, trialSection } from './strategy-sections';
import { timelineSection } from './timeline-section';

/** "2026-03-02 10:00:00 UTC" */
const utc = (time: string): string => `${time.slice(0, 19).replace('T', ' ')} UTC`;

const between = (from: string, to: string): string => duration(Math.max(0, Date.parse(to) - Date.parse(from)));

/** The step that fails an execution leaves no state, so the last one shows its work as still going. */
function statusOf({ status }: DatabaseResult | SeenTask, report: Report): string {
  if (status === 'given-up') return 'left behind';
  if (isRunning(report) || report.status === 'SUCCEEDED') return status;
  return (
    { waiting: 'not started', upgrading: 'not seen to succeed', running: 'not seen to succeed' }[status as string] ??
    status
  );
}

function lengthOf({ startedAt, finishedAt }: DatabaseResult | SeenTask, { until }: Report): string {
  if (!startedAt) return '';
  return finishedAt ? between(startedAt, finishedAt) : `watched for ${between(startedAt, until)}`;
}

function overview(report: Report): Section {
  const { name, startedAt, until, startedBy, retryOf, redrives, rollout } = report;
  const facts = [
    ['Execution', name],
    ['Account', rollout && `${rollout.account}, ${rollout.region}`],
    ['Started', utc(startedAt)],
    [isRunning(report) ? 'As of' : 'Ended', utc(until)],
    [
      'Started by',
      startedBy ? `${startedBy}, as the request says` : 'not recorded; CloudTrail has the StartExecution call',
    ],
    ['Retry of', retryOf],
    ['Redrives', redrives > 0 ? String(redrives) : undefined],
    ['Snapshots', rollout?.snapshots.join(', ')],
  ] as const;
  return { title: 'Overview', blocks: [{ is: 'facts', facts }] };
}

function failure({ cause = '', unfinished, status }: Report): Section {
  const lines = cause.split('\n');
  // The workflow writes these into the cause of a failure, and gets no chance to after an abort.
  const unsaid = status === 'FAILED' ? [] : unfinished;
  return {
    title: 'Where it stopped',
    blocks: [...(cause ? [{ is: 'code', language: 'text', lines } as const] : []), ...list(unsaid)],
  };
}

function databases(report: Report): Section {
  const { databases: all = [], region = '' } = report.rollout ?? {};
  const rows = all.map((row) => [
    labelOf(keyOf(row), region),
    row.kind,
    row.from,
    row.to,
    statusOf(row, report),
    lengthOf(row, report),
  ]);
  const method = paragraph(
    'Downtime is from the call to the poll that saw the database serve again, and RDS serves for part of that time. ' +
      'A reboot that puts a parameter group in force comes on top, and is in the history.',
  );
  return {
    title: 'Databases',
    blocks: [
      ...table(['Database', 'Kind', 'Before', 'Last seen on', 'Status', 'Downtime, at most'], rows),
      ...(all.some(({ startedAt }) => startedAt) ? [method] : []),
    ],
  };
}

function tasks(report: Report): Section {
  const all = report.rollout?.tasks ?? [];
  const rows = all.map((task) => [
    task.name,
    revisionOf(task.taskDefinition),
    statusOf(task, report),
    lengthOf(task, report),
    task.why,
  ]);
  const logs = all.flatMap(({ name, taskArn, logs: places = [] }) => {
    if (!taskArn) return [];
    if (places.length === 0) return `${name} ran as ${taskArn}. Its task definition says where it logs.`;
    return places.map(({ region, group, streamPrefix }) => {
      const stream = streamPrefix ? `, stream ${streamPrefix}/${lastSegment(taskArn)}` : '';
      return `The log of ${name}: group ${group} in ${region}${stream}`;
    });
  });
  return { title: 'Tasks', blocks: [...table(['Task', 'Definition', 'Status', 'Took', 'Why'], rows), ...list(logs)] };
}

function approval({ rollout }: Report): Section {
  const { by, at = '', comment } = rollout?.approval ?? {};
  const facts = [
    ['Approved by', by],
    ['At', utc(at)],
    ['Comment', comment],
  ] as const;
  return { title: 'Approval', blocks: by ? [{ is: 'facts', facts }] : [] };
}

function plan({ rollout }: Report): Section {
  const rows = (rollout?.plan ?? []).map((step, index) => [
    String(index + 1),
    describeStep({ ...step, downtime: undefined }),
    step.downtime ?? 'nothing',
  ]);
  return { title: 'Plan', blocks: table(['', 'Step', 'Down meanwhile'], rows) };
}

function terraform({ rollout }: Report): Section {
  const { parameterGroups = [], region = '' } = rollout ?? {};
  const lines = groupsAsTerraform(parameterGroups, region);
  return {
    title: 'The groups as Terraform',
    blocks: parameterGroups.length > 0 ? [{ is: 'code', language: 'hcl', lines }] : [],
  };
}

function history({ history: entries, startedAt }: Report): Section {
  const rows = entries.map(({ at, step, summary }) => [utc(at), between(startedAt, at), step, summary]);
  return { title: 'History', blocks: table(['Time', 'After', 'Step', 'What it said'], rows) };
}

/** In the order in which they are shown. A section with no blocks is left out, in every format. */
const SECTIONS: readonly ((report: Report) => Section)[] = [
  overview,
  trialSection,
  failure,
  ({ rollout }): Section => ({ title: 'Warnings', blocks: list(rollout?.warnings ?? []) }),
  timelineSection,
  ringsSection,
  databases,
  blueGreenSection,
  tasks,
  plan,
  approval,
  ({ wayBack }): Section => wayBackSection(wayBack),
  ({ rollout }): Section => parameterGroupsSection(rollout?.parameterGroups),
  terraform,
  ({ request }): Section => ({
    title: 'Request',
    blocks: [{ is: 'code', language: 'json', lines: requestLines(request) }],
  }),
  history,
];

function verdictOf(report: Report): Document['verdict'] {
  const { status, error, rollout, startedAt, until } = report;
  const took = between(startedAt, until);
  const summary = rollout?.summary ?? '';
  if (status === 'SUCCEEDED') return { tone: 'good', text: `Succeeded after ${took}. ${summary}` };
  if (isRunning(report)) return { tone: 'caution', text: `Still running after ${took}. ${summary}`.trim() };
  const verb = { FAILED: 'Failed', ABORTED: 'Aborted' }[status] ?? 'Timed out';
  return { tone: 'bad', text: `${verb} after ${took}${error ? `: ${error}` : ''}.` };
}

export function documentOf(report: Report): Document {
  return {
    title: `Rollout report: ${report.rollout?.database ?? report.name}`,
    verdict: verdictOf(report),
    link: report.link,
    sections: SECTIONS.map((section) => section(report)),
  };
}
