// A report is the rollout's own sections, between those that are about its execution.
import { isRunning } from '../../aws/executions';
import { code, type Document, facts, list, type Section, table } from '../../core/document/document';
import { endingView, timeBetween, utc } from '../../core/document/view';
import { describeRollout } from '../../features/sections';
import { requestLines } from '../output/request';
import type { Report } from './report';
import { timelineSection } from './timeline-section';

function overview(report: Report): Section {
  const { name, startedAt, until, startedBy, retryOf, redrives, rollout } = report;
  const overall = facts({
    Execution: name,
    Account: rollout && `${rollout.account}, ${rollout.region}`,
    Started: utc(startedAt),
    [isRunning(report) ? 'As of' : 'Ended']: utc(until),
    'Started by': startedBy
      ? `${startedBy}, as the request says`
      : 'not recorded; CloudTrail has the StartExecution call',
    'Retry of': retryOf,
    Redrives: redrives > 0 ? String(redrives) : undefined,
  });
  return { title: 'Overview', blocks: overall };
}

function failure({ cause, unfinished, status }: Report): Section {
  // The workflow writes its unfinished work into the cause of a failure, and gets no chance to after an abort.
  const unsaid = status === 'FAILED' ? [] : unfinished;
  return {
    title: status === 'RUNNING' ? 'If it were stopped now' : 'Where it stopped',
    blocks: [...code('text', cause ? cause.split('\n') : []), ...list(unsaid)],
  };
}

function history({ history: entries, startedAt }: Report): Section {
  const rows = entries.map(({ at, step, summary }) => [utc(at), timeBetween(startedAt, at), step, summary]);
  return { title: 'History', blocks: table(['Time', 'After', 'Step', 'What it said'], rows) };
}

function verdictOf(report: Report): Document['verdict'] {
  const { status, error, rollout, startedAt, until } = report;
  const took = timeBetween(startedAt, until);
  const summary = rollout?.summary ?? '';
  if (status === 'SUCCEEDED') return { tone: 'good', text: `Succeeded after ${took}. ${summary}` };
  if (isRunning(report)) return { tone: 'caution', text: `Still running after ${took}. ${summary}`.trim() };
  const verb = { FAILED: 'Failed', ABORTED: 'Aborted' }[status] ?? 'Timed out';
  return { tone: 'bad', text: `${verb} after ${took}${error ? `: ${error}` : ''}.` };
}

export function documentOf(report: Report): Document {
  const { rollout, status, until, request } = report;
  return {
    title: `Rollout report: ${report.rollout?.database ?? report.name}`,
    verdict: verdictOf(report),
    link: report.link,
    sections: [
      overview(report),
      failure(report),
      timelineSection(report),
      ...(rollout ? describeRollout(endingView(rollout, status, until)) : []),
      { title: 'Request', blocks: code('json', requestLines(request)) },
      history(report),
    ],
  };
}
