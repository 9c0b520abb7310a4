import { stringify } from 'csv-stringify/sync';
import { pluralize, sanitize } from '../../core/text';
import { HOURS_IN_A_MONTH, LIST_PRICES, LIST_PRICES_DATE } from '../../features/inventory/cost';
import { type Inventory, type InventoryRow, isBehindOnMinor } from '../../features/inventory/decisions';
import type { PendingRow } from '../../features/inventory/pending';
import { flatPendingFields, PENDING_HEADINGS, pendingCells } from './inventory-pending';
import { escapeMarkdown, markdownTable } from './markdown';
import { columns, type Line, styled } from './terminal';

const HEADINGS = [
  'Database',
  'Account',
  'Region',
  'Engine',
  'Version',
  'Newest minor',
  'Newest major',
  'Standard support',
  'Extended Support a month',
  'Extended Support ends',
  'Tags',
];

const CSV_COLUMNS: (keyof InventoryRow | keyof PendingRow)[] = [
  'id',
  'account',
  'region',
  'kind',
  'tree',
  'engine',
  'engineVersion',
  'latestMinor',
  'latestMajor',
  'support',
  'standardSupportEnds',
  'daysOfStandardSupport',
  'extendedSupportEnds',
  'extendedSupportMonthlyUsd',
  'extendedSupportMaxMonthlyUsd',
  'laterMonthlyUsd',
  'laterMaxMonthlyUsd',
  'pendingActions',
  'autoAppliedAfterDate',
  'forcedApplyDate',
  'awaitingReboot',
  'certificateExpires',
  'tags',
];

const dollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 0 });

const rangeOf = (min: number, max: number): string =>
  min === max ? dollars.format(min) : `${dollars.format(min)} to ${dollars.format(max)}`;

function describeSupport({ standardSupportEnds: date, daysOfStandardSupport: days }: InventoryRow): string {
  if (days === null) return 'no date';
  return days < 0 ? `ended ${date}, ${pluralize(-days, 'day')} ago` : `ends ${date}, in ${pluralize(days, 'day')}`;
}

function describeCost(row: InventoryRow): string {
  const { extendedSupportMonthlyUsd: min, extendedSupportMaxMonthlyUsd: max } = row;
  const { laterMonthlyUsd: laterMin, laterMaxMonthlyUsd: laterMax } = row;
  if (row.support === 'ended') return 'none: RDS will force a major';
  if (row.isExtendedSupportDisabled) return 'disabled';
  if (min === null || max === null || laterMin === null || laterMax === null) return 'size not known';
  if (max > 0) return `${rangeOf(min, max)} now`;
  return laterMax > 0 ? `${rangeOf(laterMin, laterMax)} then` : '';
}

const inOneLine = (cell: string): string => sanitize(cell).replaceAll('\n', ' ');

/** AWS's own tags, such as those of CloudFormation, are long and are only in the JSON. */
const describeTags = ({ tags }: InventoryRow): string =>
  Object.entries(tags)
    .filter(([key]) => !key.startsWith('aws:'))
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(', ');

function cellsOf(row: InventoryRow): string[] {
  return [
    `${row.depth > 0 ? `${'  '.repeat(row.depth - 1)}└ ` : ''}${row.id}`,
    row.account,
    row.region,
    row.engine,
    row.engineVersion,
    isBehindOnMinor(row) ? `${row.latestMinor}` : row.latestMinor ? 'up to date' : 'not known',
    row.latestMajor ?? '',
    describeSupport(row),
    describeCost(row),
    row.isExtendedSupportDisabled ? '' : (row.extendedSupportEnds ?? ''),
    describeTags(row),
  ].map(inOneLine);
}

/** A heading, and a row for each value of the tag. Empty without `--group-by`. */
function groupCells({ groups = [] }: Inventory): string[][] {
  const rows = groups.map((group) => [
    group.value === null ? '(no such tag)' : group.value || '(empty)',
    ...[group.databases, group.pastStandardSupport, group.behindOnMinor].map(String),
    rangeOf(group.extendedSupportMonthlyUsd, group.extendedSupportMaxMonthlyUsd),
    rangeOf(group.laterMonthlyUsd, group.laterMaxMonthlyUsd),
  ]);
  const headings = ['Databases', 'Past standard support', 'With a newer minor', 'A month now', 'A month later'];
  return groups[0] ? [[groups[0].tag, ...headings], ...rows].map((cells) => cells.map(inOneLine)) : [];
}

function totalsOf({ total, prices, databases }: Inventory): string[] {
  const unpriced = databases.filter((row) => row.extendedSupportMonthlyUsd === null || row.laterMonthlyUsd === null);
  const isList = prices.vcpuHour === LIST_PRICES.vcpuHour && prices.acuHour === LIST_PRICES.acuHour;
  return [
    `${pluralize(total.databases, 'database')}: ${total.pastStandardSupport} past standard support, and ${total.behindOnMinor} with a newer minor to take.`,
    `Extended Support costs ${rangeOf(total.extendedSupportMonthlyUsd, total.extendedSupportMaxMonthlyUsd)} a month now. ` +
      `The others add ${rangeOf(total.laterMonthlyUsd, total.laterMaxMonthlyUsd)} as their standard support ends.` +
      (unpriced.length > 0 ? ` That leaves out ${pluralize(unpriced.length, 'database')} of unknown size.` : ''),
    `A month is ${HOURS_IN_A_MONTH} hours at $${prices.vcpuHour} a vCPU and $${prices.acuHour} an ACU, doubled in the third year` +
      (isList ? `: the list prices in US East, as of ${LIST_PRICES_DATE}.` : '.'),
  ];
}

export const describeUnreadable = ({ unreadable }: Inventory): string[] =>
  unreadable.map(({ account, region, reason }) => `Not read in full: ${region} of account ${account}. ${reason}`);

export function inventoryAsTable(inventory: Inventory, days?: number): Line[] {
  const { databases } = inventory;
  const [heading = '', ...rows] = columns([HEADINGS, ...databases.map(cellsOf)], '');
  const [groupHeading, ...groups] = columns(groupCells(inventory), '');
  const isPast = (index: number): boolean => (databases[index]?.daysOfStandardSupport ?? 0) < 0;
  const table = [styled('bold', heading), ...rows.map((row, index) => (isPast(index) ? styled('red', row) : row)), ''];
  const [pendingHeading = '', ...pending] = columns([PENDING_HEADINGS, ...pendingCells(databases, days)], '');
  return [
    ...(rows.length > 0 ? table : []),
    ...(pending.length > 0 ? [styled('bold', pendingHeading), ...pending, ''] : []),
    ...(groupHeading ? [styled('bold', groupHeading), ...groups, ''] : []),
    ...totalsOf(inventory),
    ...describeUnreadable(inventory).map((line) => styled('yellow', line)),
  ];
}

export function inventoryAsMarkdown(inventory: Inventory, days?: number): Line[] {
  const pending = pendingCells(inventory.databases, days);
  const [groupHeadings, ...groups] = groupCells(inventory);
  return [
    `### RDS inventory, ${inventory.today}`,
    '',
    ...markdownTable(HEADINGS, inventory.databases.map(cellsOf)),
    '',
    ...(pending.length > 0 ? [...markdownTable(PENDING_HEADINGS, pending), ''] : []),
    ...(groupHeadings ? [...markdownTable(groupHeadings, groups), ''] : []),
    ...[...totalsOf(inventory), ...describeUnreadable(inventory)].map((line) => `- ${escapeMarkdown(line)}`),
  ];
}

export function inventoryAsCsv({ databases }: Inventory): string {
  const rows = databases.map((row) => ({ ...row, ...flatPendingFields(row), tags: describeTags(row) }));
  return stringify(rows, {
    header: true,
    columns: CSV_COLUMNS,
    escape_formulas: true,
    // A count of days may be negative, and must stay a number.
    cast: { string: sanitize, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}
