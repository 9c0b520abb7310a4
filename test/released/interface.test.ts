import { projectRoot } from '../support/programs';
import { statementsOf } from './interface';
import released from './interface.json';

test.each(Object.entries(released))('all that the latest release had still holds: %s', (part, statements) => {
  const now = new Set(statementsOf(projectRoot, part));

  expect(statements.length).toBeGreaterThan(20);
  expect(statements.filter((statement) => !now.has(statement))).toEqual([]);
});
