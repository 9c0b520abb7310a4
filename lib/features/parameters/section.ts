import { code, paragraphs, type Section, table } from '../../core/document/document';
import type { View } from '../../core/document/view';
import { groupTitle, settingRows } from './describe';
import { groupsAsTerraform } from './terraform';

/** Each carried group, with what becomes of every setting. */
export function parameterGroupsSection({ moment, rollout, hasStopped }: View): Section {
  const { parameterGroups: groups = [], region } = rollout;
  const title = 'Parameter groups';
  const settings = groups.flatMap((group) => [
    ...paragraphs(`${groupTitle(group)}:`),
    ...table(['What happens', 'Setting'], settingRows(group)),
  ]);
  if (moment !== 'afterwards' || groups.length === 0) return { title, blocks: settings };
  const terraform = [...paragraphs('The groups as Terraform:'), ...code('hcl', groupsAsTerraform(groups, region))];
  // After a failure the cause matters, and a list of settings would push it off the screen.
  return hasStopped ? { title, details: [...settings, ...terraform] } : { title, blocks: settings, details: terraform };
}
