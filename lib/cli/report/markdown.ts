import { escapeMarkdown, fenced, markdownTable } from '../output/markdown';
import { drawTimeline } from '../output/timeline';
import type { Block, Document, Section } from './document';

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
    case 'facts':
      return block.facts.flatMap(([name, value]) =>
        value ? `- **${escapeMarkdown(name)}:** ${escapeMarkdown(value)}` : [],
      );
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

/** @param level How many `#` a section's title gets. */
export function sectionsAsMarkdown(sections: readonly Section[], level: number): string[] {
  return sections
    .filter(({ blocks }) => blocks.length > 0)
    .flatMap(({ title, blocks }) => [
      '',
      `${'#'.repeat(level)} ${escapeMarkdown(title)}`,
      ...blocks.flatMap((block) => ['', ...linesOf(block)]),
    ]);
}

export function asMarkdown({ title, verdict, link, sections }: Document): string[] {
  return [
    `# ${escapeMarkdown(title)}`,
    '',
    `**${escapeMarkdown(verdict.text)}** [Open it in the AWS console.](<${encodeURI(link)}>)`,
    ...sectionsAsMarkdown(sections, 2),
  ];
}
