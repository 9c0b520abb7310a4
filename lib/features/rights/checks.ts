import type { AccessAnswer } from '../../core/access';
import type { Finding } from '../../core/errors';
import { formatList } from '../../core/text';
import type { Need } from './needs';

/** Keys that only this project's own statements are expected to test. The real call lacks them too, if the question does. */
const OWN_KEYS = /^(aws:(RequestTag\/|ResourceTag\/|TagKeys$)|(rds|kms|ecs|iam|sts|dynamodb):)/i;

export type Verdict = 'allowed' | 'lacking in role' | 'lacking in boundary' | 'unknown';

/** The simulator also denies a call whose conditions it cannot evaluate, and such a denial proves nothing. */
export function judge(answer: AccessAnswer | undefined): Verdict {
  if (answer?.isAllowed) return 'allowed';
  if (!answer || answer.missingKeys.some((key) => !OWN_KEYS.test(key))) return 'unknown';
  if (answer.isDeniedByBoundary) return 'lacking in boundary';
  return answer.isDeniedByOrganization ? 'unknown' : 'lacking in role';
}

const describeNeeds = (needs: readonly Need[]): string =>
  formatList(
    needs.map(({ action, resource }) => `${action} on ${resource}`),
    5,
  );

/** One finding for each setting that the role must be given. */
export function roleFindings(roleArn: string, lacking: readonly Need[]): Finding[] {
  return [...new Set(lacking.map(({ setting }) => setting))].map((setting) => {
    const needs = lacking.filter((need) => need.setting === setting);
    return {
      problem: `The role ${roleArn} does not allow ${describeNeeds(needs)}.`,
      fix: `Deploy that role again from this release, with ${setting} set as in the workflow's own deployment.`,
    };
  });
}

export function boundaryFindings(roleArn: string, lacking: readonly Need[]): Finding[] {
  if (lacking.length === 0) return [];
  return [
    {
      problem: `The permissions boundary of ${roleArn} does not allow ${describeNeeds(lacking)}.`,
      fix: `Allow ${formatList([...new Set(lacking.map(({ action }) => action))])} in the boundary.`,
    },
  ];
}

export const deniedReadFinding = (roleArn: string, denial: { action: string; message: string }): Finding => ({
  problem: `The role ${roleArn} may not read all that the plan needs. ${denial.message}`,
  fix: `Allow ${denial.action} in any permissions boundary, and deploy a target role again from this release, with the workflow's capabilities.`,
});

export const uncheckedWarning = (roleArn: string, reason: string): string =>
  `The rights of ${roleArn} could not be checked, so a missing one would show only when its call is refused. ${reason}`;
