import { optionalRequest } from '../../../lib/cli/input/request-options';

test('--max-slot-lag sets the limit on slot lag', async () => {
  expect(await optionalRequest({ database: 'app', maxSlotLag: 512 })).toEqual({
    database: 'app',
    maxSlotLagMebibytes: 512,
  });
});
