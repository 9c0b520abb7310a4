// The sections that a plan and a report have in common.
import type { CarriedGroup } from '../../core/databases/parameters';
import type { WayBack } from '../../core/way-back';
import { groupTitle, settingRows } from '../../features/parameters/describe';
import { type Block, list, paragraph, type Section, table } from './document';

export function parameterGroupsSection(groups: readonly CarriedGroup[] = []): Section {
  return {
    title: 'Parameter groups',
    blocks: groups.flatMap((group) => [
      paragraph(`${groupTitle(group)}.`),
      ...table(['What happens', 'Setting'], settingRows(group)),
    ]),
  };
}

export function wayBackSection(wayBack: WayBack | undefined): Section {
  const steps = wayBack?.steps.flatMap(({ text, commands }, index): Block[] => [
    paragraph(`Step ${index + 1}: ${text}`),
    { is: 'code', language: 'sh', lines: commands },
  ]);
  return {
    title: 'The way back',
    blocks: wayBack ? [paragraph(wayBack.summary), ...list(wayBack.cautions), ...(steps ?? [])] : [],
  };
}
