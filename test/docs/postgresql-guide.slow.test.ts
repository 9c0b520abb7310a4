// Follows the guide, command by command, on the example's estate and under the guide's own deployment.
import { cli, QUICKLY, served } from '../cli/harness';
import { projectRoot } from '../support/programs';
import { templateOf } from '../support/synth';
import { blocks, commands, read } from './manual';

const inGuide = (found) =>
  found.flatMap(([page, content]) => (page.endsWith('postgresql-13-to-17.md') ? [content] : []));

test('each command of "A PostgreSQL major" does what the guide says', async () => {
  const [request, config] = ['json request', 'json'].map((kind) => JSON.parse(inGuide(blocks(kind))[0]));
  const [rehearse, plan, terraform, trial, start] = inGuide(commands('rds-rollout')).map((args) =>
    args.filter((word) => !['request.json', '>', 'parameter-groups.tf'].includes(word)),
  );
  const estate = JSON.parse(read('examples/major/estate.json'));
  const { stage, run, json } = await served(estate, { template: templateOf(config), permissions: {} });
  expect(JSON.parse(read('examples/major/request.json'))).toEqual(request);
  expect(JSON.parse(read('examples/major/config.json'))).toEqual(config);

  expect(await cli(rehearse, { cwd: projectRoot })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('SUCCEEDED'),
  });
  expect(await run(plan, { request: { ...request, accept: [] } })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('vacuum_defer_cleanup_age'),
  });
  const planned = await run(plan, { request });
  expect(planned.code).toBe(0);
  for (const said of [
    /kept +work_mem/,
    /kept +shared_buffers = \{/,
    /renamed +force_parallel_mode -> debug_parallel_query/,
    /dropped +vacuum_defer/,
    /kept +rds\.force_ssl = 0/,
  ])
    expect(planned.stdout).toMatch(said);
  expect((await run(terraform, { request })).stdout).toMatch(/^import \{.*family += "postgres17"/ms);

  for (const [args, outcome, scripts] of [
    [trial, 'trial', ['precheck', 'precheck', 'analyze', 'check-queries']],
    [start, 'changed', ['precheck', 'analyze']],
  ]) {
    const { code, cause, output } = await json([...args, '--yes', ...QUICKLY], { request, seconds: 120 });
    expect({ code, cause }).toEqual({ code: 0 });
    const passed = output.tasks.filter(({ status }) => status === 'succeeded').map(({ script }) => script);
    expect([output.outcome, passed]).toEqual([outcome, scripts]);
  }
  expect(stage.model.notes.filter((note) => note.includes('Denied'))).toEqual([]);
});
