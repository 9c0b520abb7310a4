import { AwsCallError } from '../../aws/call-error';
import { describeTaskDefinition } from '../../aws/ecs';
import { simulateCall } from '../../aws/iam';
import { parseArn } from '../../core/arn';
import { changeSessionPrefix } from '../../core/deployment';
import { beforeStart } from '../../core/warnings';
import { addToDraft, type Draft, EMPTY_DRAFT, type PlanContext, type Planner } from '../../workflow/planning/draft';
import { boundaryFindings, deniedReadFinding, judge, roleFindings, uncheckedWarning, type Verdict } from './checks';
import { type Need, needsOf, passingRoles, rightOfEveryRole, withoutRepeats } from './needs';

/** With this beside a role's own policies, only its boundary can deny a call. */
const ALLOW_ALL = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };

/**
 * A target role and a permissions boundary are deployed apart from the workflow, and so may lack a capability or a right
 * of this release. A read that they deny to the planner becomes a finding, and so does a change that they would deny.
 */
export function checkingRights(planner: Planner): Planner {
  return async (draft, context) => {
    const { place, settings } = context.state;
    // Every function has the same boundary, so the role of the one that plans stands for all.
    const roleArn = place.roleArn ?? (settings.hasBoundary ? process.env.ROLE_ARN : undefined);
    if (!roleArn) return planner(draft, context);
    try {
      const planned = addToDraft(EMPTY_DRAFT, await planner(draft, context));
      return addToDraft(planned, await checkChanges(planned, roleArn, context));
    } catch (error) {
      if (!(error instanceof AwsCallError) || !/^AccessDenied/.test(error.code) || error.action === 'AssumeRole')
        throw error;
      return { findings: [deniedReadFinding(roleArn, error)] };
    }
  };
}

/** Asks IAM's policy simulator about the plan's changes, until the first of them has been made. */
async function checkChanges(draft: Draft, roleArn: string, context: PlanContext): Promise<Partial<Draft>> {
  const { state } = context;
  if (state.progress.hasChanged || state.subject.copy) return {};
  const needs = await withPassedRoles(needsOf(draft, state), context);
  try {
    return await compareWithRole(needs, roleArn, context);
  } catch (error) {
    if (!(error instanceof AwsCallError) || error.isThrottled) throw error;
    // Many organizations deny all of IAM to a workload, and a missing right loses nothing: AWS refuses the call.
    return { warnings: [beforeStart(uncheckedWarning(roleArn, error.message))] };
  }
}

async function withPassedRoles(needs: readonly Need[], { aws }: PlanContext): Promise<Need[]> {
  const all = [...needs];
  for (const launch of needs.filter(({ action }) => action === 'ecs:RunTask')) {
    const roles = (await describeTaskDefinition(aws, launch.resource))?.roleArns ?? [];
    // A definition may give a role by its name alone, which the simulator does not take.
    all.push(...passingRoles(launch, roles.filter(parseArn)));
  }
  return withoutRepeats(all);
}

async function compareWithRole(needs: Need[], roleArn: string, { aws, state }: PlanContext): Promise<Partial<Draft>> {
  const { place } = state;
  const ask = async (need: Need): Promise<Verdict> => {
    const context = {
      ...need.context,
      'aws:userid': `role:${changeSessionPrefix(need.by)}check`,
      'aws:PrincipalAccount': place.account,
      'aws:RequestedRegion': need.resource.split(':')[3] || place.region,
    };
    return judge(await simulateCall(aws, roleArn, { ...need, context }, place.roleArn ? undefined : ALLOW_ALL));
  };
  // One at a time, since IAM throttles at a low rate.
  const verdicts: Verdict[] = [];
  for (const need of needs) verdicts.push(await ask(need));
  const those = (verdict: Verdict): Need[] => needs.filter((_, index) => verdicts[index] === verdict);

  // A simulator that ignored the session's name would deny everything, so it must first allow what every role has.
  const lacking = those('lacking in role');
  const isBelieved = lacking.length === 0 || (await ask(rightOfEveryRole(state))) === 'allowed';
  const undecided = [...new Set([...those('unknown'), ...(isBelieved ? [] : lacking)].map(({ action }) => action))];
  const reason = `IAM's policy simulator could not decide on ${undecided.join(', ')}.`;
  return {
    findings: [
      ...roleFindings(roleArn, isBelieved ? lacking : []),
      ...boundaryFindings(roleArn, those('lacking in boundary')),
    ],
    warnings: undecided.length > 0 ? [beforeStart(uncheckedWarning(roleArn, reason))] : [],
  };
}
