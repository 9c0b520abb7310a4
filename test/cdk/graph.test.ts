import { WORK_ORDER } from '../../lib/workflow/work';
import { workflowStates } from '../support/definition';

const states = Object.entries(workflowStates());
const exitsOf = ({ Next, Default, Choices = [], Catch = [] }) =>
  [Next, Default, ...[...Choices, ...Catch].map((exit) => exit.Next)].filter(Boolean);

test('every Choice is a question with a default', () => {
  const choices = states.filter(([, { Type }]) => Type === 'Choice');

  expect(choices.length).toBeGreaterThan(20);
  expect(choices.filter(([name, { Default }]) => !name.endsWith('?') || !Default).map(([name]) => name)).toEqual([]);
});

test('"More to do?" is the only way back to the plan', () => {
  const later = new Set(['Pausing before any upgrade?']);
  for (const name of later)
    if (name !== 'More to do?') for (const next of exitsOf(Object.fromEntries(states)[name])) later.add(next);

  expect([...later]).toEqual(expect.arrayContaining(['Upgrade primary', 'Run tasks', 'More to do?']));
  expect([...later]).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/^(Take lock|Plan and check|Finish)$/)]),
  );
});

test('the graph asks for the work of a plan in the order by which the plan is sorted', () => {
  const asked = [];
  const byName = Object.fromEntries(states);
  for (let name = 'Window shut?'; byName[name].Default !== 'More to do?'; name = byName[name].Default)
    asked.push(byName[byName[name].Default].Choices[0].Variable.replace('$.work.', ''));

  const planned = WORK_ORDER.filter((name) => JSON.stringify(states).includes(`$.work.${name}"`));
  // The tasks around an outage are in no plan. They come last, so that any work can be set aside for them.
  expect(asked).toEqual([...planned, 'outageTasks']);
  expect(asked.indexOf('snapshot')).toBeLessThan(asked.indexOf('replicas'));
});

test('nothing is caught but the timeout of an approval', () => {
  expect(new Set(states.flatMap(([, { Catch = [] }]) => Catch.flatMap(({ ErrorEquals }) => ErrorEquals)))).toEqual(
    new Set(['States.Timeout']),
  );
});
