import type { CarriedGroup } from '../../core/databases/parameters';
import { formatList } from '../../core/text';

const AS_BEFORE = 'since the new default would lock clients out';

/** One line for each setting of a carried group: what became of it, and the setting. */
export function settingRows({
  settings,
  renamed,
  dropped,
  oldDefaults,
}: CarriedGroup): [fate: string, setting: string][] {
  const assignment = (name: string): string => (name in settings ? `${name} = ${settings[name]}` : name);
  const kept = Object.keys(settings).filter((name) => !Object.values(renamed).includes(name));
  return [
    ...kept.map((name): [string, string] => [
      'kept',
      assignment(name) + (oldDefaults?.includes(name) ? `, ${AS_BEFORE}` : ''),
    ]),
    ...Object.entries(renamed).map(([old, name]): [string, string] => ['renamed', `${old} -> ${assignment(name)}`]),
    ...Object.entries(dropped).map(([name, why]): [string, string] => ['dropped', `${name}: ${why}`]),
  ];
}

export function groupTitle({ type, name, family, from, region }: CarriedGroup): string {
  return `The ${type} group ${name} (${family}, ${region}) takes the settings of ${from}`;
}

/** "12 kept, 1 renamed and 0 dropped" */
export function countSettings(group: CarriedGroup): string {
  const fates = settingRows(group).map(([fate]) => fate);
  const counts = formatList(
    ['kept', 'renamed', 'dropped'].map((fate) => `${fates.filter((found) => found === fate).length} ${fate}`),
  );
  const held = (group.oldDefaults ?? []).map((name) => `${name} stays ${group.settings[name]}`);
  return held.length > 0 ? `${counts}; ${formatList(held)}, ${AS_BEFORE}` : counts;
}
