import { maskCredentials } from './credentials';
import { auroraPrecheckErrors, mysqlPrecheckFindings } from './precheck-logs';
import { sanitize, truncate } from './text';

const MAX_LINES = 20;
const MAX_LINE_CHARACTERS = 300;
/** The first errors are usually the cause in a database's log, and the last ones in a chain of exceptions. */
const ERRORS_AT_EACH_END = 2;
/** What an error is about, such as the table or the statement, often follows it. */
const LINES_AFTER_ERROR = 3;
const LINES_AT_END = 4;

/** How programs and database engines mark an error. */
const ERROR_MARK =
  /\b(ERROR|SEVERE|CRITICAL|SQLSTATE|ORA-\d+)\b|\b\w*(Error|Exception)(["\]:]| \()|(^|\W)(error|panic)([:"\]]| \d)|level=error|\b[Ff]atal\b|FATAL|PANIC|Caused by|not be upgraded|^(Blocks|Failed): /;
const ERROR_WORD = /\b(errors?|fail(ed|ure)?|denied|refused|cannot|could not|incompatible)\b/i;
/** Java, .NET and Node.js, Python, Ruby, and PHP. */
const STACK_FRAME = /^\s+(at |from |File "|\.\.\. \d+ )|^\S+:\d+:in |^#\d+ /;
/** As in `0 errors` and `"error":null`, but not `ERROR: null value in column`. */
const NO_ERRORS =
  /\b(no|0) (\w+ )?(errors?|failures?)\b|\b(errors?|failures?|failed)\W+(0|null|false)\b(?! \w+( |$))/gi;

/** The lines of a log that hold its errors, and its end: indented, without credentials, and few enough to fit any cause. */
export function logExcerpt(log: readonly string[]): string {
  const lines = (auroraPrecheckErrors(log) ?? mysqlPrecheckFindings(log) ?? log)
    .flatMap((line) => sanitize(line).split('\n'))
    .filter((line) => line.trim());
  const isFrame = (index: number): boolean => STACK_FRAME.test(lines[index] ?? '');
  const indexesOf = (mark: RegExp): number[] =>
    lines.flatMap((line, index) => (!isFrame(index) && mark.test(line.replace(NO_ERRORS, '')) ? [index] : []));
  const [marked, worded] = [indexesOf(ERROR_MARK), indexesOf(ERROR_WORD)];
  const aboveTrace = [...lines.keys()].filter((index) => !isFrame(index) && isFrame(index + 1));
  const errors = [marked, worded, aboveTrace].find((found) => found.length > 0) ?? [];

  const shown = new Set<number>();
  const show = (from: number, count: number): void => {
    for (let index = Math.max(0, from); index < Math.min(lines.length, from + count) && shown.size < MAX_LINES; index++)
      shown.add(index);
  };
  for (const index of [...errors.slice(0, ERRORS_AT_EACH_END), ...errors.slice(-ERRORS_AT_EACH_END)])
    show(index, 1 + LINES_AFTER_ERROR);
  show(lines.length - LINES_AT_END, LINES_AT_END);
  // A marked error may be a harmless one, with the real cause unmarked.
  for (const index of [...errors.toReversed(), ...worded.slice(-1), ...aboveTrace.slice(-1)]) show(index, 1);
  for (let index = lines.length - 1; index >= 0 && shown.size < MAX_LINES; index--) show(index, 1);

  return [...shown]
    .sort((a, b) => a - b)
    .flatMap((index, at, all) => [
      ...(at > 0 && all[at - 1] !== index - 1 ? ['...'] : []),
      shorten(maskCredentials(lines[index] ?? '')),
    ])
    .map((line) => `  | ${line}`)
    .join('\n');
}

/** A long line is cut around its error, which in a line of JSON can come late. */
function shorten(line: string): string {
  const errorAt = line.length > MAX_LINE_CHARACTERS ? (ERROR_MARK.exec(line)?.index ?? 0) : 0;
  const isLate = errorAt > MAX_LINE_CHARACTERS / 3;
  return truncate(isLate ? `...${line.slice(errorAt - 20)}` : line, MAX_LINE_CHARACTERS);
}
