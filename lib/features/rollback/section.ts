import { code, paragraphs, type Section } from '../../core/document/document';
import type { View } from '../../core/document/view';
import type { RollbackResult } from '../../core/rollback';
import type { WayBack } from '../../core/way-back';

/** The commands for going back by hand are for a deployment without `rollbacks`, and for what a rollback refuses. */
export function withRollbackCommand(wayBack: WayBack, { rollout: { database } }: View): WayBack {
  const command = `Where the deployment has rollbacks, "rds-rollout rollback ${database}" goes back in place of these commands.`;
  return wayBack.steps.length > 0 && database ? { ...wayBack, cautions: [...wayBack.cautions, command] } : wayBack;
}

function terraformAdvice({ to, terraform = [], writableGroup }: RollbackResult): string {
  const groups = writableGroup ? `the parameter group ${writableGroup}, which lets it take writes,` : 'its groups';
  if (terraform.length === 0) return `If Terraform manages this cluster, put ${to} and ${groups} in the code.`;
  return (
    `If Terraform manages these instances, put ${to} and ${groups} in the code, and run the lines below before the next apply. ` +
    'A line finds nothing to change where the state already follows the old database.'
  );
}

export function rollbackSection({ moment, hasStopped, rollout: { rollback } }: View): Section | undefined {
  if (!rollback) return undefined;
  const title = 'Rollback';
  const { from, to, phase, loses, billing, terraform = [] } = rollback;
  if (phase !== 'done')
    return { title, blocks: paragraphs(moment !== 'afterwards' && `It goes back from ${from} to ${to}. ${loses}`) };
  if (moment !== 'afterwards') return { title, blocks: paragraphs(`It has already gone back from ${from} to ${to}.`) };
  return {
    title,
    // The unfinished work of a rollout that has stopped names the abandoned databases already.
    blocks: [...paragraphs(loses, !hasStopped && billing, terraformAdvice(rollback)), ...code('sh', terraform)],
  };
}
