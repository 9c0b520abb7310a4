import { escapeUTF8 } from 'entities/escape';
import { allBlocksOf, type Block, type Document, stepsAsTable } from '../../core/document/document';
import { sanitize } from '../../core/text';
import { duration, SECOND } from '../../core/time';
import { STYLE } from './html-style';

/** The page runs nothing and fetches nothing, whatever the text in it. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";
const MAX_UNWRAPPED_CELL_LENGTH = 24;

const escaped = (text: string): string => escapeUTF8(sanitize(text));

function element(name: string, text: string, className?: string): string {
  return `<${name}${className ? ` class="${className}"` : ''}>${escaped(text)}</${name}>`;
}

function timelineOf({ bars, totalSeconds }: Extract<Block, { is: 'timeline' }>): string[] {
  const percent = (seconds: number): string => `${((100 * seconds) / (totalSeconds || 1)).toFixed(2)}%`;
  const ticks = [0, 0.5, 1].map((share) => element('span', duration(share * totalSeconds * SECOND)));
  return [
    '<div class="timeline">',
    ...bars.flatMap(({ name, start, end, detail, tone }) => [
      element('div', name),
      `<div class="track" role="img" aria-label="From ${duration(start * SECOND)} to ${duration(end * SECOND)}">` +
        `<div class="bar ${tone}" style="left: ${percent(start)}; width: ${percent(end - start)}"></div></div>`,
      element('div', [duration((end - start) * SECOND), detail].filter(Boolean).join(', '), 'detail'),
    ]),
    `<div class="axis">${ticks.join('')}</div>`,
    '</div>',
  ];
}

function tableOf({ header, rows }: Extract<Block, { is: 'table' }>): string[] {
  const cell = (text: string): string => element('td', text, text.length > MAX_UNWRAPPED_CELL_LENGTH ? '' : 'short');
  return [
    '<div class="scroll"><table>',
    `<tr>${header.map((name) => element('th', name)).join('')}</tr>`,
    ...rows.map((cells) => `<tr>${cells.map(cell).join('')}</tr>`),
    '</table></div>',
  ];
}

function linesOf(block: Block): string[] {
  switch (block.is) {
    case 'paragraph':
      return [element('p', block.text)];
    case 'list':
    case 'warnings':
      return ['<ul>', ...block.items.map((item) => element('li', item)), '</ul>'];
    case 'facts':
      return ['<dl>', ...block.facts.map(([name, value]) => element('dt', name) + element('dd', value)), '</dl>'];
    case 'steps':
      return tableOf(stepsAsTable(block));
    case 'table':
      return tableOf(block);
    case 'code':
      // Each command is a block of its own, so that one can be told from the next when they wrap.
      return (block.language === 'sh' ? block.lines : [block.lines.join('\n')]).map((text) => element('pre', text));
    case 'timeline':
      return timelineOf(block);
  }
}

/** One page that needs no other file. */
export function asHtml({ title, verdict, link, sections }: Document): string[] {
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<head>',
    '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    element('title', title),
    `<style>${STYLE}</style>`,
    '</head>',
    '<body>',
    element('h1', title),
    element('p', verdict.text, `verdict ${verdict.tone}`),
    ...(link ? [`<p><a href="${escaped(link)}">Open it in the AWS console.</a></p>`] : []),
    ...sections
      .filter((section) => allBlocksOf(section).length > 0)
      .flatMap((section) => [element('h2', section.title), ...allBlocksOf(section).flatMap(linesOf)]),
    '</body>',
    '</html>',
  ];
}
