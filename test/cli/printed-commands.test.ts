// Whatever command a message, a help text or the manual gives must be one that the real command line accepts.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from '@commander-js/extra-typings';
import { COMMANDS } from '../../lib/cli/main';
import { commands, PAGES, read } from '../docs/manual';
import { projectRoot } from '../support/programs';

const ALL = Object.values(COMMANDS).flat();
const SILENT = { writeOut: () => {}, writeErr: () => {} };
/** Stands for whatever a template puts in. */
const FILLED_IN = 'FILLED-IN';

const program = new Command('rds-rollout').version('0').exitOverride().configureOutput(SILENT);
for (const command of ALL) program.addCommand(command.copyInheritedSettings(program).action(() => {}));

/** The parser's complaint, if it has one. */
function complaintAbout(words) {
  const options = ALL.find((command) => command.name() === words[0])?.options ?? [];
  const end = words.findIndex((word) => /^[<>|]/.test(word));
  const args = words.slice(0, end < 0 ? undefined : end).map((word, index) => {
    const choices = options.find(({ long }) => long === words[index - 1])?.argChoices;
    return word === FILLED_IN && choices ? choices[0] : word;
  });
  try {
    program.parse(args, { from: 'user' });
    return undefined;
  } catch (error) {
    return error.exitCode === 0 ? undefined : error.message;
  }
}

const wordsOf = (line) => line.match(/"[^"]*"|\S+/g);

const SOURCES = ['lib', 'terraform'].flatMap((folder) =>
  readdirSync(join(projectRoot, folder), { recursive: true })
    .filter((name) => /\.(ts|tf|sh|sql)$/.test(name) && !name.includes('.terraform'))
    .map((name) => `${folder}/${name}`),
);

/** A mention is a command if it names one, or stands alone between quotes. It ends at the next quote. */
function mentionsIn(text) {
  const names = ALL.map((command) => command.name()).join('|');
  const mention = new RegExp(
    `rds-rollout ((?:${names})\\b[^"'\`\\\\\\n]*)|(?<=["\`])rds-rollout ([\\w -]+)(?=\\\\?["\`])`,
    'g',
  );
  return [...text.matchAll(mention)].map(([, known, quoted]) => wordsOf(known ?? quoted));
}

const inSource = SOURCES.flatMap((path) => {
  const text = read(path)
    .replace(/^\s*(\/\/|\/?\*|#|--).*/gm, '')
    .replace(/\$\{(?:[^{}`]|\{[^{}]*\})*\}/g, FILLED_IN);
  const built = [...text.matchAll(/commandLine\(session, '(\w+)'/g)].map(([, name]) => [name, FILLED_IN]);
  return [...mentionsIn(text), ...built].map((words) => [path, words]);
});

const inHelp = ALL.flatMap((command) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  command.configureOutput(SILENT);
  return [...help.matchAll(/^ {2}rds-rollout (.*)$/gm)].map(([, line]) => [`${command.name()} --help`, wordsOf(line)]);
});

const inProse = [...PAGES, 'CHANGELOG.md'].flatMap((page) =>
  [...read(page).matchAll(/`rds-rollout\s([^`]+)`/g)].map(([, line]) => [page, wordsOf(line)]),
);

test.each([
  ['the source', inSource],
  ['the help', inHelp],
  ["the manual's sentences", inProse],
  ["the manual's examples", commands('rds-rollout')],
])('every command in %s can be run', (_, found) => {
  expect(found.length).toBeGreaterThan(10);
  const complaints = found.map(([where, words]) => [where, words.join(' '), complaintAbout(words)]);
  expect(complaints.filter(([, , complaint]) => complaint)).toEqual([]);
});

test.each([
  ['Run `rds-rollout sql precheck --strategy blue-green`.', /--engine/],
  ['See "rds-rollout report".', /argument 'execution'/],
  ['See "rds-rollout stauts".', /unknown command/],
  ['Run "rds-rollout plan --format pdf".', /pdf/],
])('the search and the parser together find the fault in: %s', (sentence, complaint) => {
  expect(mentionsIn(sentence).map(complaintAbout)).toEqual([expect.stringMatching(complaint)]);
});
