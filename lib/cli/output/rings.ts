import { describeCounts, type RingResult, type TreeResult } from '../../core/fleet-result';
import { formatList, pluralize } from '../../core/text';
import { duration, MINUTE } from '../../core/time';
import { escapeMarkdown, markdownTable } from './markdown';
import { columns, type Line, type Style, styled } from './terminal';

const STYLES: Partial<Record<TreeResult['status'], Style>> = {
  running: 'cyan',
  upgraded: 'green',
  failed: 'red',
  unchanged: 'dim',
};

const cellsOf = ({ id, region, engine, from, to, status }: TreeResult): string[] => [
  id,
  region,
  engine,
  from === to ? from : `${from} -> ${to}`,
  status,
];

export function headingOf({ name, account, atOnce, counts, approval }: RingResult): string {
  const approved = approval ? `; approved by ${approval.by}` : '';
  return `Ring ${name} (account ${account}, ${atOnce} at once): ${describeCounts(counts) || 'empty'}${approved}`;
}

/** What stands between a ring and the next. */
export function gateOf({ bakeMinutes, alarms }: RingResult): string | undefined {
  const bake = bakeMinutes > 0 ? [`bakes for ${duration(bakeMinutes * MINUTE)}`] : [];
  const quiet =
    alarms.length > 0 ? [`needs ${pluralize(alarms.length, 'alarm')} to be quiet: ${formatList(alarms)}`] : [];
  return bake.length + quiet.length > 0 ? `Then it ${[...bake, ...quiet].join(', and ')}.` : undefined;
}

/** Each ring, the trees that it lists, and its gate. */
export function describeRings(rings: readonly RingResult[] = []): Line[] {
  return rings.flatMap((ring, index) => {
    const rows = columns(ring.trees.map(cellsOf), '    ').map((row, at) => {
      const style = STYLES[ring.trees[at]?.status ?? 'waiting'];
      return style ? styled(style, row) : row;
    });
    const gate = index < rings.length - 1 ? gateOf(ring) : undefined;
    return [styled('bold', `  ${headingOf(ring)}`), ...rows, ...(gate ? [styled('dim', `    ${gate}`)] : [])];
  });
}

export function ringsAsMarkdown(rings: readonly RingResult[] = []): string[] {
  return rings.flatMap((ring, index) => {
    const gate = index < rings.length - 1 ? gateOf(ring) : undefined;
    return [
      '',
      `**${escapeMarkdown(headingOf(ring))}**`,
      '',
      ...markdownTable(['Tree', 'Region', 'Engine', 'Version', 'Status'], ring.trees.map(cellsOf)),
      ...(gate ? ['', escapeMarkdown(gate)] : []),
    ];
  });
}
