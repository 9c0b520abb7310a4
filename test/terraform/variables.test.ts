// The variables against the request's schema, by name. test/interop/terraform-request.test.ts compares their rules.
import { GATE_MAX_WAIT_MINUTES, GATE_STACK_PREFIX, STACK_OUTPUTS } from '../../lib/core/deployment';
import { attributesIn, attributesOf, blocksIn, collect, read, requestFields, snakeCase } from './hcl';

const FILES = ['modules/run/variables-request.tf', 'modules/run/objects/variables.tf'];
const variables = Object.assign({}, ...FILES.map((file) => blocksIn(file, 'variable')));
const conversion = read('terraform/modules/run/request.tf') + read('terraform/modules/run/request-objects.tf');
const fields = requestFields();
const { window, rings, trial, ...typed } = fields;

test('there is a variable for each field of the request, and no other', () => {
  const ofWindow = ['window_time_zone', 'window_from', 'window_until', 'window_except'];
  expect(Object.keys(variables).sort()).toEqual([...Object.keys(fields).map(snakeCase), ...ofWindow].sort());
});

test.each(Object.keys(typed))('%s has the attributes of its field', (field) => {
  expect(attributesIn(variables[snakeCase(field)]).sort()).toEqual(attributesOf(fields[field]).map(snakeCase).sort());
});

test('a ring and a trial take the attributes of their fields, and no others', () => {
  const namesIn = (local, name) =>
    new RegExp(`${local} += [[{](.*?)[\\]}]\n(\n|  \\w)`, 's').exec(conversion)[1].match(name);

  expect([...namesIn('ring_only_fields', /\w+/g), ...namesIn('tree_fields', /(?<=^ {4})\w+/gm)].sort()).toEqual(
    Object.keys(rings.items.properties).sort(),
  );
  expect(namesIn('trial_fields', /\w+/g).sort()).toEqual(
    attributesOf(trial)
      .flatMap((name) => [snakeCase(name), name])
      .sort(),
  );
});

test('every field is sent, and every choice is offered', () => {
  for (const name of [...Object.keys(fields), ...attributesOf({ ...typed, window })])
    expect(conversion).toMatch(new RegExp(`\\b${name} += `));
  for (const choice of collect(fields, 'enum').flat())
    expect(FILES.map((file) => read(`terraform/${file}`)).join()).toContain(`"${choice}"`);
});

test('the module and the construct agree on their names and their limit', () => {
  expect(read('terraform/modules/run/main.tf')).toContain(`"${GATE_STACK_PREFIX}\${`);
  expect(read('terraform/modules/run/main.tf')).toContain(`outputs["${STACK_OUTPUTS.serviceToken}"]`);
  expect(read('terraform/modules/run/variables.tf')).toContain(`var.wait_minutes <= ${GATE_MAX_WAIT_MINUTES}\n`);
});

test('the manual has every output, and every variable that is no field of the request', () => {
  const others = {
    ...blocksIn('modules/run/variables.tf', 'variable'),
    ...blocksIn('modules/run/outputs.tf', 'output'),
  };
  const manual = read('docs/terraform.md');
  expect(Object.keys(others).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
