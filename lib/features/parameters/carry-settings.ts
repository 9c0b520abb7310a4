import { type CarriedGroup, type Parameter, type Parameters, userSettings } from '../../core/databases/parameters';
import { formatList, truncate } from '../../core/text';
import { judgeValue } from './allowed-values';
import { type Settings, valuesThatClientsNeed } from './changed-defaults';
import { rewordedValue, successorOf } from './renames';

export type CarriedSettings = Pick<CarriedGroup, 'settings' | 'staticSettings' | 'renamed' | 'dropped' | 'oldDefaults'>;

/** Where a setting goes in the new family and what it is set to there. `loss` says what of it does not arrive. */
interface Placement {
  name: string;
  value?: string;
  loss?: string;
}

function fit(name: string, value: string, row: Parameter, family: string, oldRow?: Parameter): Placement {
  const isDefault = value === (row.value ?? '');
  if (!row.isModifiable) return isDefault ? { name } : { name, loss: `${family} does not let it be changed` };
  if (isDefault && (value === '' || row.isListedOnlyIfSet)) return { name };
  const { allowed, refused } = judgeValue(value, row, oldRow);
  if (refused.length === 0) return { name, value };
  const loss = `${family} does not allow ${formatList(refused)} (it allows ${truncate(row.allowedValues ?? '', 200)})`;
  return allowed === '' ? { name, loss } : { name, value: allowed, loss: `${loss}; the rest of the list is kept` };
}

function place(name: string, value: string, old: Settings, { family, parameters: defaults }: Settings): Placement {
  const row = defaults.get(name);
  if (row) {
    const reworded = rewordedValue(name, value, row, family);
    return fit(name, reworded, row, family, reworded === value ? old.parameters.get(name) : undefined);
  }
  const successor = successorOf(name);
  const successorRow = successor && defaults.get(successor.name);
  if (!successor || !successorRow) return { name, loss: `${family} has no such parameter` };
  // Where both names are set, the new one is what the user meant.
  if (old.parameters.get(successor.name)?.isSetByUser) return { name: successor.name };
  const read = (other: string): string | undefined => old.parameters.get(other)?.value;
  const converted = successor.convert ? successor.convert(value, read, old.family) : value;
  if (converted === undefined)
    return { name, loss: `it is ${successor.name} in ${family}, in another unit, and its value cannot be converted` };
  return fit(successor.name, converted, successorRow, family);
}

/**
 * What becomes of each setting that the user made in a group, given the new family's defaults.
 * @param decidesOnLogins False for a group that leaves the rules for clients to another group.
 */
export function carrySettings(old: Settings, defaults: Settings, decidesOnLogins = true): CarriedSettings {
  const carried: CarriedSettings = { settings: {}, staticSettings: [], renamed: {}, dropped: {} };
  for (const [oldName, oldValue] of Object.entries(userSettings(old.parameters))) {
    const { name, value, loss } = place(oldName, oldValue, old, defaults);
    if (value !== undefined) carried.settings[name] = value;
    if (loss) carried.dropped[oldName] = loss;
    else if (name !== oldName) carried.renamed[oldName] = name;
  }
  const next = { ...defaults, parameters: withSettings(defaults.parameters, carried.settings) };
  for (const [name, value] of Object.entries(decidesOnLogins ? valuesThatClientsNeed(old, next) : {})) {
    carried.settings[name] = value;
    carried.oldDefaults = [...(carried.oldDefaults ?? []), name];
  }
  carried.staticSettings = Object.keys(carried.settings).filter((name) => defaults.parameters.get(name)?.isStatic);
  return carried;
}

/** The rows that a group of a family has once these settings are made in it. */
export function withSettings(defaults: Parameters, settings: Readonly<Record<string, string>>): Parameters {
  return new Map(
    [...defaults].map(([name, row]) => [
      name,
      Object.hasOwn(settings, name) ? { ...row, value: settings[name], isSetByUser: true } : row,
    ]),
  );
}

/** The settings that the user made in one group and did not make, under either name, in its replacement. */
export function settingsLacking(old: Parameters, replacement: Parameters): string[] {
  return Object.entries(userSettings(old))
    .filter(([name, value]) => {
      const row = replacement.get(name) ?? replacement.get(successorOf(name)?.name ?? '');
      return !row?.isSetByUser && (row?.value ?? '') !== value;
    })
    .map(([name]) => name);
}
