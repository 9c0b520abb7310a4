import { blueGreenCase } from '../support/blue-green';
import { withAccess } from '../support/database-access';
import { served } from './harness';

test("the report has the scripts' findings, as text, whether the rollout failed or succeeded", async () => {
  const scripts = {
    precheck: [{ log: ['Warning: the index <b>sale</b>'] }],
    'check-queries': [{ exitCode: 1, log: ['Blocks: query 7 fails'] }, { log: ['Coverage: 9 of 10 were checked'] }],
  };
  const { estate, request } = blueGreenCase({ id: 'app' }, {}, { scripts });
  const { stage, run } = await served(estate, withAccess('app'));
  const reportOfNextRun = async () => {
    const { name } = await stage.finish(stage.start(request));
    return (await run(['report', name, '--format', 'html'])).stdout;
  };
  const [failed, succeeded] = [await reportOfNextRun(), await reportOfNextRun()];

  expect(failed).toContain('Blocks: query 7 fails');
  expect(succeeded).toContain('Coverage of check-queries: 9 of 10 were checked');
  expect(failed).toMatch(/From precheck: the index &[^;]+;b/);
  expect(succeeded).toMatch(/From precheck: the index &[^;]+;b/);
});
