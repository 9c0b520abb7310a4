// The logs of RDS's MySQL prechecks list every check, so what failed can be anywhere in them.
import { isRecord } from './digest';

/** Aurora MySQL's upgrade-prechecks.log is one JSON document. Undefined for any other log. */
export function auroraPrecheckErrors(log: readonly string[]): string[] | undefined {
  let report: unknown;
  try {
    report = JSON.parse(log.join('\n'));
  } catch {
    return undefined;
  }
  const listIn = (parent: unknown, field: string): Record<string, unknown>[] =>
    isRecord(parent) && Array.isArray(parent[field]) ? parent[field].filter(isRecord) : [];
  const errors = listIn(report, 'checksPerformed').flatMap((check) =>
    listIn(check, 'detectedProblems')
      .filter(({ level }) => level === 'Error')
      .map(
        ({ dbObject, description }) => `Error: ${[dbObject, description ?? check.title].filter(Boolean).join(': ')}`,
      ),
  );
  return errors.length > 0 ? errors : undefined;
}

const CHECK_TITLE = /^\s*\d+\) /;
const COUNT = /^\s*(Errors|Warnings|Notices|Database Objects Affected): +\d+\s*$/;
const AFFECTED_OBJECT = /^\s*\S+ - /;
const HARMLESS = /^\s*(No issues found|Warning|Notice)/i;
const OBJECTS_OF_A_CHECK = 3;

/**
 * RDS for MySQL's PrePatchCompatibility.log is numbered checks, and then counts. Undefined for any other log.
 * Each check that blocks the upgrade gives its title, its first line and the objects that it names. A check need not
 * say how grave it is, so it is left out only if it found nothing, or calls itself a warning or a notice.
 */
export function mysqlPrecheckFindings(log: readonly string[]): string[] | undefined {
  const counts = log.filter((line) => COUNT.test(line));
  if (counts.length === 0 || !log.some((line) => line.includes('No issues found'))) return undefined;
  const checks: string[][] = [];
  for (const line of log) {
    if (CHECK_TITLE.test(line)) checks.push([]);
    if (line.trim() && !COUNT.test(line)) checks.at(-1)?.push(line);
  }
  const found = checks.filter(
    ([, first, ...rest]) => first && (!HARMLESS.test(first) || rest.some((line) => /\bError:/.test(line))),
  );
  const findings = found.flatMap(([title = '', first = '', ...rest]) => {
    const objects = rest.filter((line) => AFFECTED_OBJECT.test(line));
    return [title, first, ...(objects.length > 0 ? objects : rest).slice(0, OBJECTS_OF_A_CHECK)];
  });
  return findings.length > 0 ? [...findings, ...counts] : undefined;
}
