import { scratch } from '../files/scratch';
import { databases, NOW } from '../support/estates';
import { awaitingReboot, pendingActions } from '../support/pending';
import { cli, served } from './harness';

const certificate = (ValidTill) => ({ CertificateDetails: { CAIdentifier: 'rds-ca-rsa2048-g1', ValidTill } });
const ESTATE = awaitingReboot(
  {
    ...databases(
      { id: 'app', fields: certificate('2026-04-11T00:00:00Z') },
      { id: 'shop', engine: 'aurora-postgresql', members: 2, memberFields: certificate('2027-01-01T00:00:00Z') },
    ),
    ...pendingActions({
      app: ['db-upgrade'],
      'cluster:shop': [{ Action: 'system-update', AutoAppliedAfterDate: '2026-06-01T00:00:00Z' }],
      'shop-2': [{ Action: 'system-update', ForcedApplyDate: '2026-03-12T00:00:00Z' }],
    }),
    simulate: { now: NOW },
  },
  'cluster:shop-1',
);
const offline = (estate, ...args) =>
  cli(['inventory', '--estate', `${scratch({ 'e.json': JSON.stringify(estate) })}/e.json`, ...args]);

test('the table has each action by what it does, each reboot, and each certificate that expires soon', async () => {
  const { stdout } = await offline(ESTATE);
  const lines = stdout.split('\n').map((line) =>
    line
      .replace(/ +111122223333 +us-east-2/, '')
      .replace(/ +/g, ' ')
      .trim(),
  );
  const first = lines.findIndex((line) => line.includes('applyPending')) + 1;
  expect(lines.slice(first, lines.indexOf('', first))).toEqual([
    'app an engine update (db-upgrade) optional',
    'app its server certificate expires in 40 days: 2026-04-11',
    'shop an engine update (system-update) in 91 days: first window after 2026-06-01',
    'shop-2 an operating system update (system-update) in 10 days: forced 2026-03-12 os',
    'shop-1 a reboot for parameters (pending-reboot) parameters',
  ]);
});

test("a cluster's row in the CSV answers for its members", async () => {
  const { stdout } = await offline(ESTATE, '--format', 'csv');
  expect(stdout).toMatch(
    /^id,.*,pendingActions,autoAppliedAfterDate,forcedApplyDate,awaitingReboot,certificateExpires,/m,
  );
  expect(stdout).toMatch(/^shop,.*,shop:system-update shop-2:system-update,2026-06-01,2026-03-12,shop-1,2027-01-01,/m);
});

test.each([
  ['9', 0, []],
  ['10', 1, ['maintenance shop']],
  ['40', 1, ['maintenance shop', 'certificate app']],
])('--fail-within %s exits %i', async (days, expected, problems) => {
  const { code, stderr } = await offline(ESTATE, '--fail-within', days);
  const said = [...stderr.matchAll(/(maintenance|certificate).* (\w+)\.$/gm)].map(([, what, id]) => `${what} ${id}`);
  expect([code, said]).toEqual([expected, problems]);
});

test('a capture keeps what is pending, and both commands go on without the right to read that', async () => {
  const { stage, run } = await served(ESTATE);
  const captured = JSON.parse((await run(['capture'])).stdout);
  const rowsOf = async (estate) =>
    JSON.parse((await offline(estate, '--json')).stdout).databases.map((row) => [
      row.pendingActions,
      row.awaitingReboot,
      row.certificateExpires,
    ]);
  expect(await rowsOf({ ...captured, simulate: ESTATE.simulate })).toEqual(await rowsOf(ESTATE));

  stage.model.intercept = ({ action }) =>
    action.includes('PendingMaintenance') ? { error: 'AccessDenied' } : undefined;
  const listed = await run(['inventory', '--json']);
  expect([listed.code, JSON.parse(listed.stdout).databases[0].pendingActions]).toEqual([0, null]);
  expect(listed.stderr).toContain('rds:DescribePendingMaintenanceActions');
  expect((await run(['capture'])).stderr).toContain('the file has no pending maintenance');
});
