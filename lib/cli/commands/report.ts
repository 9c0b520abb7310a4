import { Aws } from '../../aws/clients';
import { Table } from '../../aws/table';
import { parseArn } from '../../core/arn';
import { SESSION_PREFIXES } from '../../core/deployment';
import { type Rollout, rolloutAt } from '../../core/document/view';
import { warningsAtEnd } from '../../core/progress/progress';
import { withSwitchoverAsItIs } from '../../features/blue-green/report-facts';
import { withAllTrees } from '../../features/fleet/report-facts';
import { type Deployment, settingsOf } from '../aws/deployment';
import { readHistory } from '../aws/history';
import type { AwsOptions, Session } from '../aws/session';
import { chooseExecution } from '../executions/choose';
import { EXIT, type ExitCode } from '../exit-codes';
import { print, printJson } from '../output/terminal';
import { withOutcomes } from '../report/fleet-trees';
import { asHtml } from '../report/html';
import { asMarkdown } from '../report/markdown';
import { makeReport } from '../report/report';
import { documentOf } from '../report/sections';

/** Exits with 0 for a failed rollout too, since the report was made. */
export async function report(given: string, options: AwsOptions & { format?: string }): Promise<ExitCode> {
  const { session, deployment, execution } = await chooseExecution(given, options, 'read');
  const history = await readHistory(execution.executionArn);
  const seen = rolloutAt(execution, history.progress);
  const rollout = seen && (await withWhatAwsShows(seen, session, deployment));
  // What is left to do after an upgrade is due too if a switchover ended after the execution did.
  if (rollout && history.progress && !execution.output)
    rollout.warnings = warningsAtEnd(
      { ...history.progress, databases: rollout.databases },
      false,
      rollout.hasSwitchedSince,
    );
  // A served model's clock runs ahead of this machine's.
  const made = makeReport(execution, history, Math.max(Date.now(), history.latestAt), rollout);
  if (options.json || options.format === 'json') printJson(made);
  else print((options.format === 'html' ? asHtml : asMarkdown)(documentOf(made)));
  return EXIT.ok;
}

/** A history has only some of a fleet's trees, and ends before the outcome of a switchover that failed or was aborted. */
async function withWhatAwsShows(rollout: Rollout, { home }: Session, deployment: Deployment): Promise<Rollout> {
  const { rings, blueGreen, account, region } = rollout;
  if (rings)
    return {
      ...rollout,
      rings: await withOutcomes(await withAllTrees(rings, new Table(deployment.tableName)), deployment.stateMachineArn),
    };
  if (!blueGreen || blueGreen.phase === 'switched') return rollout;
  const roles = account === home.account ? [] : (await settingsOf(deployment)).roles;
  const role = roles.find(({ roleArn }) => parseArn(roleArn)?.account === account);
  if (account !== home.account && !role) return rollout;
  return withSwitchoverAsItIs(new Aws({ ...home, account, region, ...role }, `${SESSION_PREFIXES.read}cli`), rollout);
}
