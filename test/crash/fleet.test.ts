import { SAFETY } from '../simulation/invariants';
import { isSwitchover } from '../simulation/mixed/calls';
import { devThenProd, fleetEstate, ringViolations, tagged } from '../support/fleets';
import { BRIEF, crashAtEveryCall } from './crash';

describe('a fleet of two rings', () => {
  const request = devThenProd({ bakeMinutes: 1 });
  const inRingOrder = { history: ({ activities }) => ringViolations(activities, request.rings) };
  crashAtEveryCall(
    fleetEstate([tagged('dev-a'), tagged('prod-a')], { databases: BRIEF.databases }),
    request,
    ['dev-a@16.15', 'prod-a@16.15'],
    [...SAFETY, inRingOrder],
    // Each tree is an ordinary rollout, whose own calls the other files try.
    ({ principal, input }) => principal.includes('Fleet') || JSON.stringify(input).includes('tree#fleet#'),
  );
});

describe('a fleet that makes green in one execution, and switches over in another', () => {
  const blueGreen = { createSeconds: 20, switchovers: [{ seconds: 7 }] };
  const window = { weekly: 'mon:10:30-mon:11:00', timeZone: 'UTC' };
  const onlyInTheWindow = {
    *change({ call }) {
      if (isSwitchover(call) && (call.at < 1800 || call.at > 3600)) yield `a switchover came at ${call.at} s`;
    },
  };
  crashAtEveryCall(
    fleetEstate([tagged('prod-a')], { databases: BRIEF.databases, blueGreen }),
    { targetVersion: '16.15', strategy: 'blue-green', window, rings: [{ name: 'prod', tags: { env: 'prod' } }] },
    ['create green', 'switchover green'],
    [onlyInTheWindow],
    // The two starts, and the records that say that green is ready.
    ({ action, input }) =>
      action === 'states:StartExecution' ||
      (/^dynamodb:(Put|BatchWrite)/.test(action) && JSON.stringify(input).includes('readyAt')),
  );
});
