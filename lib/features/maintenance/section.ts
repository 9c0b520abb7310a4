import { type Section, table } from '../../core/document/document';
import { describeStep } from '../../core/document/plan-sentences';
import { lengthIn, type View } from '../../core/document/view';

export function maintenanceSection(view: View): Section | undefined {
  const { maintenance = [] } = view.rollout;
  if (view.moment !== 'afterwards' || maintenance.length === 0) return undefined;
  const rows = maintenance.map((row) => [describeStep(row), row.status, lengthIn(view, row)]);
  return { title: 'Maintenance', details: table(['Change', 'Status', 'Downtime, at most'], rows) };
}
