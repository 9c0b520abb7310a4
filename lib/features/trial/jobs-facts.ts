// A copy starts with production's scheduled jobs and subscriptions, and on production's network they reach what production does.
import { AwsCallError, orRefusal } from '../../aws/call-error';
import { describeParameters } from '../../aws/parameter-groups';
import type { CopySpec } from '../../core/databases/trial-copy';
import type { Finding } from '../../core/errors';
import { accepts } from '../../core/request/defaults';
import type { Draft, PlanContext } from '../../workflow/planning/draft';
import { optionsOf } from './decisions';
import { groupsOfCopy, JOBS_FIX, jobFindings } from './jobs';

export async function checkJobs(spec: CopySpec, real: Draft, { aws, state }: PlanContext): Promise<Finding[]> {
  if (optionsOf(state.request).securityGroups || accepts(state.request, 'copy-runs-jobs')) return [];
  const findings: Finding[] = [];
  for (const group of groupsOfCopy(spec, real.upgrade?.pendingGroups)) {
    const parameters = await orRefusal(describeParameters(aws, group));
    if (parameters instanceof AwsCallError) {
      const problem = `The ${group.type} group ${group.name} could not be read, so the copy may run production's jobs: ${parameters.message}`;
      findings.push({ problem, fix: `Allow that call. ${JOBS_FIX}` });
    } else if (parameters) {
      findings.push(...jobFindings(group, parameters));
    }
  }
  return findings;
}
