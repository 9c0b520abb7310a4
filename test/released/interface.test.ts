import { projectRoot } from '../support/programs';
import { brokenAmong, statementsOf } from './interface';
import released from './interface.json';

test.each(Object.entries(released))('all that the latest release had still holds: %s', (part, statements) => {
  expect(statements.length).toBeGreaterThan(20);
  expect(brokenAmong(statements, statementsOf(projectRoot, part))).toEqual([]);
});

test.each([
  ['request.window requires [weekly,timeZone]', 'request.window requires [weekly]'],
  ['request.window requires [weekly]', 'request.window requires []'],
  ['run variable window is string', 'run variable window is any'],
])('"%s" may widen to "%s", and not the reverse', (narrow, wide) => {
  expect(brokenAmong([narrow], [wide])).toEqual([]);
  expect(brokenAmong([wide], [narrow])).toEqual([wide]);
});

test.each([
  ['request.window requires [weekly]', 'request.window requires [from]'],
  ['request.window requires [weekly]', 'request.trial requires []'],
  ['run variable window is string', 'run variable window is list'],
  ['run variable window is string', 'run variable database is any'],
])('"%s" is not kept by "%s"', (earlier, later) => {
  expect(brokenAmong([earlier], [later])).toEqual([earlier]);
});
