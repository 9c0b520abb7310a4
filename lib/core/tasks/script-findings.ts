// Reads what a built-in script found from the end of its log. report.sh in terraform/modules/sql-task writes it.

export interface ScriptFindings {
  /** The lines that begin with `Blocks:` or `Failed:`, whole. Any of them makes the script exit 1. */
  problems: string[];
  warnings: string[];
  /** What was checked, and what was not. */
  coverage: string[];
  /** How many problems and warnings the log has beyond those above. */
  omittedCount: number;
  /** The script's last sentence. It is missing if the log was cut short. */
  conclusion?: string;
}

const HEADING = /^Summary: (\d+) problem\(s\), (\d+) warning\(s\)\.$/;
const FINDING = /^(?:Blocks|Failed|Warning|Coverage): /;
/** As many of each kind as a script puts in its summary. */
const MAX_LINES = 20;
const MAX_LINE_LENGTH = 600;

const shortened = (line: string): string =>
  line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH - 1)}…` : line;

/** A log with no summary, as of a script that was stopped, gives the findings that it has. */
export function scriptFindings(log: readonly string[]): ScriptFindings {
  const start = log.map((line) => HEADING.test(line)).lastIndexOf(true);
  const lines = log.slice(start + 1);
  const textsOf = (level: string): string[] =>
    lines.filter((line) => line.startsWith(`${level}: `)).map((line) => line.slice(level.length + 2));
  const kept = (texts: string[]): string[] => texts.slice(0, MAX_LINES).map(shortened);

  const problems = lines.filter((line) => /^(?:Blocks|Failed): /.test(line));
  const warnings = textsOf('Warning');
  const [, problemCount = problems.length, warningCount = warnings.length] = HEADING.exec(log[start] ?? '') ?? [];
  const conclusion = start < 0 ? undefined : lines.find((line) => !FINDING.test(line));
  return {
    problems: kept(problems),
    warnings: kept(warnings),
    coverage: kept(textsOf('Coverage')),
    omittedCount: Number(problemCount) + Number(warningCount) - kept(problems).length - kept(warnings).length,
    ...(conclusion && { conclusion }),
  };
}
