/** One row of a parameter group, or of a family's defaults. */
export interface Parameter {
  /** Absent where the engine's own default applies. */
  value?: string;
  isSetByUser: boolean;
  isModifiable: boolean;
  isStatic: boolean;
  dataType?: string;
  /** Free text: a range, a list of choices, or a pattern. */
  allowedValues?: string;
  /** An instance parameter in a cluster's group, which RDS lists there only while it differs from the default. */
  isListedOnlyIfSet?: boolean;
}

export type Parameters = ReadonlyMap<string, Parameter>;

export type ParameterGroupType = 'parameter' | 'cluster parameter';

export interface ParameterGroupRef {
  type: ParameterGroupType;
  region: string;
  name: string;
}

/** A group that `carryParameters` makes. */
export interface CarriedGroup extends ParameterGroupRef {
  family: string;
  /** The group whose settings it takes. */
  from: string;
  /** Everything that is set in it, under the new names. */
  settings: Record<string, string>;
  /** The settings that need a reboot to change. */
  staticSettings: string[];
  /** Old name to new name. */
  renamed: Record<string, string>;
  /** Old name to the reason. */
  dropped: Record<string, string>;
  /** The settings that hold an old default, because the new one would lock clients out. */
  oldDefaults?: string[];
}

export function userSettings(parameters: Parameters): Record<string, string> {
  const rows = [...parameters].filter(([, { isSetByUser }]) => isSetByUser);
  return Object.fromEntries(rows.map(([name, { value = '' }]) => [name, value]));
}
