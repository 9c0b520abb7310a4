import { allBlocksOf, type Block, type Document, stepsAsTable } from '../../core/document/document';
import { drawTimeline } from '../../core/document/timeline';
import { escapeMarkdown, fenced, markdownTable } from '../output/markdown';

/** At the start of a line, a dash, a plus or a number would begin a list. */
const prose = (text: string): string =>
  escapeMarkdown(text)
    .trim()
    .replace(/^(\d*)([-+.)=])/, '$1\\$2');

function linesOf(block: Block): string[] {
  switch (block.is) {
    case 'paragraph':
      return [prose(block.text)];
    case 'list':
      return block.items.map((item) => `- ${prose(item)}`);
    case 'warnings':
      return block.items.map((item) => `- **Warning:** ${escapeMarkdown(item)}`);
    case 'facts':
      return block.facts.map(([name, value]) => `- **${escapeMarkdown(name)}:** ${escapeMarkdown(value)}`);
    case 'steps':
      return linesOf(stepsAsTable(block));
    case 'table':
      return markdownTable(block.header, block.rows);
    case 'code':
      return fenced(block.language, block.lines);
    case 'timeline':
      return fenced(
        'text',
        drawTimeline(block.bars, block.totalSeconds).map((line) => line.slice(2)),
      );
  }
}

/** @param level How many `#` the title gets. */
export function asMarkdown({ title, verdict, link, sections }: Document, level = 1): string[] {
  const consoleLink = link ? ` [Open it in the AWS console.](<${encodeURI(link)}>)` : '';
  return [
    `${'#'.repeat(level)} ${escapeMarkdown(title)}`,
    '',
    `**${escapeMarkdown(verdict.text)}**${consoleLink}`,
    ...sections.flatMap((section) => {
      const body = allBlocksOf(section).flatMap((block) => ['', ...linesOf(block)]);
      return body.length > 0 ? ['', `${'#'.repeat(level + 1)} ${escapeMarkdown(section.title)}`, ...body] : [];
    }),
  ];
}
