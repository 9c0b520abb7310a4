// Every request in the manual is rehearsed as it stands, on an estate that has what it names. Only one that names
// built-in scripts gets a config, since those need databaseAccess.
import { mergeEstates } from '../../lib/rehearsal/model';
import { rehearse, reportOf } from '../../lib/rehearsal/rehearse';
import { blueGreenCase } from '../support/blue-green';
import { withAccess } from '../support/database-access';
import { databases, groups, ladder, NOW, taskDefinition, versions } from '../support/estates';
import { alarmArn, tagged } from '../support/fleets';
import { blocks, read } from './manual';

const example = (name) => JSON.parse(read(`examples/${name}/estate.json`));

function databasesFor({ database, rings, targetVersion, strategy, scripts, parameterGroups = {} }) {
  // The example of a major has a parameter that only its own guide consents to drop.
  if (scripts?.length) return blueGreenCase({ id: database }).estate;
  if (strategy === 'blue-green') return example('blue-green');
  if (targetVersion === '17') return example('major');
  if (targetVersion === '13.3') return example('demo');
  if (targetVersion === '8.4') {
    const names = Object.entries(parameterGroups).flat(2);
    const families = names.map((name) => [name, name.replace(/.*(\d)(\d)$/, 'mysql$1.$2')]);
    const root = { id: database, engine: 'mysql', version: '5.7.44', group: `${database}-57` };
    return { ...databases(root), ...ladder('mysql'), ...groups(Object.fromEntries(families)) };
  }
  const roots = rings?.map(({ name, databases: [id] = [`${name}-a`] }) => tagged(id.replace('*', 'a'))) ?? [
    { id: database ?? 'shop', replicas: [{ id: `${database ?? 'shop'}-read` }] },
  ];
  const maintained = roots.map((root) => ({
    ...root,
    fields: { ...root.fields, PreferredMaintenanceWindow: 'tue:03:00-tue:04:00' },
  }));
  return { ...databases(...maintained), ...versions('postgres', { '16.13': ['16.15'] }) };
}

function estateFor(request) {
  const { rings = [], tasks = [] } = request;
  const alarms = new Set([request, ...rings].flatMap((part) => part.alarms ?? []));
  const families = new Set(tasks.map(({ taskDefinition: name }) => (name.includes(':') ? name : `${name}:1`)));
  const environment = [{ name: 'PGHOST', value: 'shop.example' }];
  return {
    ...databasesFor(request),
    MetricAlarms: [...alarms].map((name) => ({ AlarmArn: alarmArn(name) })),
    taskDefinitions: [...families].map((name) => taskDefinition(name, {}, { environment })),
    simulate: { now: NOW },
  };
}

test.each(blocks('json request'))('a request in %s succeeds in a rehearsal', async (page, text) => {
  const request = JSON.parse(text);
  const content = JSON.parse(JSON.stringify(estateFor(request)));
  // A rollback needs a rollout to go back from.
  const earlier = request.rollBack ? [{ database: request.database, targetVersion: 'latest-minor' }] : [];
  const options = request.scripts?.length ? withAccess(request.database) : undefined;
  const estate = mergeEstates([{ name: page, content }]);
  const { executions } = reportOf(await rehearse(estate, [...earlier, request], options));

  expect(executions.at(-1).cause).toBeUndefined();
  expect(executions.at(-1).output.outcome).not.toBe('unchanged');
});
