import type { Block, Document, Section, Tone } from './document';
import { columns, type Line, type Style, styled } from './lines';
import { drawTimeline } from './timeline';

const STYLES: Record<Tone, Style> = { good: 'green', bad: 'red', caution: 'yellow', active: 'cyan', neutral: 'dim' };

function linesOf(block: Block): Line[] {
  switch (block.is) {
    case 'paragraph':
      return [block.text];
    case 'list':
      return block.items.map((item) => `  ${item}`);
    case 'warnings':
      return block.items.map((item) => styled('yellow', `Warning: ${item}`));
    case 'facts':
      return columns(block.facts);
    case 'steps':
      return block.steps.flatMap(({ text, downtime }, index) => [
        `${String(index + 1).padStart(3)}. ${text}`,
        ...(downtime ? [styled('yellow', `     Down: ${downtime}.`)] : []),
      ]);
    case 'table':
      return columns(block.rows).map((row, index) => {
        const tone = block.tones?.[index];
        return styled(tone && STYLES[tone], row);
      });
    case 'code':
      return block.lines.map((line) => `  ${line}`);
    case 'timeline':
      return drawTimeline(block.bars, block.totalSeconds);
  }
}

/** For a terminal or a message: each section after an empty line, without its title and its details. */
export const sectionsAsText = (sections: readonly Section[]): Line[] =>
  sections.flatMap(({ blocks = [] }) => (blocks.length > 0 ? ['', ...blocks.flatMap(linesOf)] : []));

export const verdictAsText = ({ text, tone }: Document['verdict']): Line => styled(STYLES[tone], text);
