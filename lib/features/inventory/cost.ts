import type { Database } from '../../core/databases/database';
import type { SupportDates } from '../../core/databases/support';

/** US dollars an hour, in the first two years of Extended Support. */
export interface Prices {
  vcpuHour: number;
  acuHour: number;
}

/** The list prices in US East. Other regions differ. */
export const LIST_PRICES: Prices = { vcpuHour: 0.1, acuHour: 0.085 };
export const LIST_PRICES_DATE = 'December 2026';

export const HOURS_IN_A_MONTH = 730;
const THIRD_YEAR_FACTOR = 2;
/** Aurora MySQL 3, according to AWS's release calendar. */
const WITHOUT_THIRD_YEAR_PRICE = 'aurora-mysql 8.0';
/** These had a free first month of Extended Support, and their pricing years count from its end. */
const FIRST_CHARGED_AT: Readonly<Record<string, number>> = {
  'postgres 11': Date.parse('2024-04-01'),
  'aurora-postgresql 11': Date.parse('2024-04-01'),
  'aurora-mysql 5.7': Date.parse('2024-12-01'),
};
const ONE_VCPU = ['t2.micro', 't2.small', 'm3.medium', 'c6gd.medium'];

/** US dollars a month. The two differ only for Aurora Serverless v2, which pays for the capacity that it uses. */
export interface MonthlyCost {
  min: number;
  max: number;
}

/** Undefined for a class whose name does not tell, such as `db.r6i.metal`. */
export function vcpusOf(instanceClass: string): number | undefined {
  const [, family, size = ''] = instanceClass.split('.');
  if (ONE_VCPU.includes(`${family}.${size}`)) return 1;
  if (/^(micro|small|medium|large)$/.test(size)) return 2;
  const multiple = /^(?:metal-)?(\d*)xl(?:arge)?$/.exec(size)?.[1];
  return multiple === undefined ? undefined : 4 * Number(multiple || 1);
}

function hourlyCostOf(instance: Database, owner: Database, prices: Prices): MonthlyCost | undefined {
  if (instance.instanceClass === 'db.serverless') {
    const { min, max } = owner.configuration?.serverlessCapacity ?? {};
    return min === undefined || max === undefined
      ? undefined
      : { min: min * prices.acuHour, max: max * prices.acuHour };
  }
  const vcpus = vcpusOf(instance.instanceClass ?? '');
  // A standby pays too. A cluster's standbys are members, and are counted as such.
  const copies = instance === owner && instance.configuration?.isMultiAz ? 2 : 1;
  const cost = vcpus && vcpus * copies * prices.vcpuHour;
  return cost === undefined ? undefined : { min: cost, max: cost };
}

/** How many times the first year's price is due at `time`: 0 outside Extended Support. */
export function priceFactorAt({ engine, major, extended }: SupportDates, time: number): number {
  if (!extended || time > extended.ends) return 0;
  const release = `${engine} ${major}`;
  const chargedFrom = Math.max(extended.starts, FIRST_CHARGED_AT[release] ?? 0);
  if (time < chargedFrom) return 0;
  const thirdYear = new Date(chargedFrom);
  thirdYear.setUTCFullYear(thirdYear.getUTCFullYear() + 2);
  return time >= thirdYear.getTime() && release !== WITHOUT_THIRD_YEAR_PRICE ? THIRD_YEAR_FACTOR : 1;
}

export const toCents = (dollars: number): number => Math.round(dollars * 100) / 100;

/**
 * What an instance, or a cluster with these members, pays at `factor` times the first year's price.
 * Undefined if a size is not known.
 */
export function monthlyCostOf(
  database: Database,
  members: readonly Database[],
  prices: Prices,
  factor: number,
): MonthlyCost | undefined {
  if (factor === 0 || database.isExtendedSupportDisabled) return { min: 0, max: 0 };
  if (members.length < database.parts.length || database.isServerlessV1) return undefined;
  const total = { min: 0, max: 0 };
  for (const instance of database.kind === 'instance' ? [database] : members) {
    const cost = hourlyCostOf(instance, database, prices);
    if (!cost) return undefined;
    total.min += cost.min * factor * HOURS_IN_A_MONTH;
    total.max += cost.max * factor * HOURS_IN_A_MONTH;
  }
  return { min: toCents(total.min), max: toCents(total.max) };
}
