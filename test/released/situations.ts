// Where each release is stopped for a recording. record.ts runs these; the tests pick up from there.
import { INSTANCE, MAJOR as TRIAL, trialEstate } from '../features/trial/estates';
import { blueGreenCase } from '../support/blue-green';
import { estateOf, groups, PAIR, WITH_TASKS } from '../support/estates';
import { devThenProd, fleetEstate, tagged } from '../support/fleets';

const MINOR = { database: 'app', targetVersion: '16.15', ...WITH_TASKS };
const MAJOR = {
  ...MINOR,
  targetVersion: '17',
  allowMajor: true,
  parameterGroups: { 'app-16': ['app-17', 'app-18'], 'read-16': ['read-17', 'read-18'] },
};
const FAMILIES = groups({
  'app-17': 'postgres17',
  'app-18': 'postgres18',
  'read-17': 'postgres17',
  'read-18': 'postgres18',
});
const ON_OWN_GROUPS = estateOf(
  { id: 'app', group: 'app-16', replicas: [{ id: 'read', group: 'read-16' }] },
  {},
  FAMILIES,
);

/** Every execution is aborted just after the change that matches `until`. Without it, the rollout runs until it ends or waits for approval. */
const IN_PLACE = {
  'upgrading a replica': { estate: estateOf(PAIR), request: MINOR, until: 'read@16.15' },
  'taking the snapshot': { estate: ON_OWN_GROUPS, request: MAJOR, until: 'snapshot app' },
  'in a major, with groups to attach': { estate: ON_OWN_GROUPS, request: MAJOR, until: 'app@17.11' },
  'between two majors, with a reboot to do': {
    estate: ON_OWN_GROUPS,
    request: { ...MAJOR, targetVersion: '18', snapshot: false },
    until: 'reboot read',
  },
  'running the migration': { estate: estateOf(PAIR), request: MINOR, until: 'run migrate:1' },
  'upgrading a primary that breaks its replica': {
    estate: estateOf(PAIR, { databases: { app: { outcome: 'breaks-replication' } } }),
    request: MINOR,
    until: 'app@16.15',
  },
  'failed on lag between two majors': {
    estate: estateOf(PAIR, { databases: { read: { lagSeconds: 9000 } } }),
    request: {
      ...MINOR,
      targetVersion: '18',
      allowMajor: true,
      snapshot: false,
      maxReplicaLagSeconds: 300,
      replicaLagTimeoutMinutes: 1,
    },
  },
  'failed on the migration': {
    estate: estateOf(PAIR, { tasks: { migrate: [{ exitCodes: { app: 1 } }, {}] } }),
    request: MINOR,
  },
  finished: { estate: estateOf(PAIR), request: MINOR },
  'awaiting approval': { estate: estateOf(PAIR), request: { ...MINOR, approval: { before: 'primary' } } },
};

const GREEN = blueGreenCase({ id: 'app', replicas: [{ id: 'read', group: 'other' }] });
const FLEET = { estate: fleetEstate([tagged('dev-a'), tagged('prod-a')]), request: devThenProd() };

export const RELEASES = {
  '4574e27': IN_PLACE,
  '8f97dfc': {
    ...IN_PLACE,
    'making green': { ...GREEN, until: 'create green' },
    'rebooting green': { ...GREEN, until: 'reboot read-green' },
    'switching over': { ...GREEN, until: 'switchover green' },
    'switched over': GREEN,
    "upgrading a trial's copy": { estate: trialEstate(INSTANCE), request: TRIAL, until: '@17.11' },
    "in a fleet's first ring": { ...FLEET, until: 'dev-a@' },
    "in a fleet's last ring": { ...FLEET, until: 'prod-a@' },
  },
};
