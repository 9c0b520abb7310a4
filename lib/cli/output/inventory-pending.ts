import { EFFECT_NOUNS, isAppliedByRollouts } from '../../core/databases/pending-maintenance';
import { pluralize, sanitize } from '../../core/text';
import type { InventoryRow } from '../../features/inventory/decisions';
import { expiresWithin, type PendingRow } from '../../features/inventory/pending';

export const PENDING_HEADINGS = ['Database', 'Account', 'Region', 'Pending', 'Date', 'applyPending'];

/** RDS renews most certificates at half of their year, so one with less left than this needs a look. */
const CERTIFICATE_DAYS_SHOWN = 120;

const describeDays = (days: number): string =>
  days < 0 ? `${pluralize(-days, 'day')} ago` : `in ${pluralize(days, 'day')}`;

function describeDates({ autoAppliedAfterDate, forcedApplyDate, daysLeft }: PendingRow): string {
  if (daysLeft === null) return 'optional';
  const dates = [
    autoAppliedAfterDate && `first window after ${autoAppliedAfterDate}`,
    forcedApplyDate && `forced ${forcedApplyDate}`,
  ];
  return `${describeDays(daysLeft)}: ${dates.filter(Boolean).join(', ')}`;
}

/** @param days Certificates that expire within this many days are shown, however far off that is. */
export function pendingCells(rows: readonly InventoryRow[], days = 0): string[][] {
  return rows.flatMap((row) => {
    const { certificateExpires: expires, daysOfCertificate: left } = row;
    const isExpiring = left !== null && expiresWithin(row, Math.max(days, CERTIFICATE_DAYS_SHOWN));
    const cells = (id: string, ...others: string[]): string[] =>
      [id, row.account, row.region, ...others].map((cell) => sanitize(cell).replaceAll('\n', ' '));
    return [
      ...(row.pendingActions ?? []).map((pending) => {
        const { id, action, effect } = pending;
        const word = isAppliedByRollouts(effect) ? effect : '';
        return cells(id, `${EFFECT_NOUNS[effect]} (${action})`, describeDates(pending), word);
      }),
      ...row.awaitingReboot.map((id) => cells(id, 'a reboot for parameters (pending-reboot)', '', 'parameters')),
      ...(isExpiring ? [cells(row.id, 'its server certificate expires', `${describeDays(left)}: ${expires}`, '')] : []),
    ];
  });
}

/** A row's lists as single cells of a CSV file. */
export function flatPendingFields({
  pendingActions,
  awaitingReboot,
}: InventoryRow): Record<string, string | undefined> {
  const earliest = (field: 'autoAppliedAfterDate' | 'forcedApplyDate'): string | undefined =>
    pendingActions?.flatMap((pending) => pending[field] ?? []).sort()[0];
  return {
    pendingActions: pendingActions?.map(({ id, action }) => `${id}:${action}`).join(' ') ?? 'not known',
    autoAppliedAfterDate: earliest('autoAppliedAfterDate'),
    forcedApplyDate: earliest('forcedApplyDate'),
    awaitingReboot: awaitingReboot.join(' '),
  };
}
