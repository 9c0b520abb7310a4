import { earlierOperation } from '../../../lib/features/in-place/earlier-upgrades';
import { PAIR } from '../../support/estates';
import { treeOf } from '../../support/trees';

const MINUTE = 60_000;

test.each([
  ['16.15', '16.15', true, 60],
  ['16.15', 'latest-minor', false, 10],
  ['17.11', '17', false, 10],
  ['16.15', undefined, false, 120],
  ['16.15', '16', false, 120],
  ['16.15', '16.13', true, 120],
  ['17.11', 'latest-minor', true, 120],
])(
  'a silent upgrade to %s, met by a request for %s (accepted: %s), is waited for %d minutes',
  (version, wanted, isAccepted, minutes) => {
    const { earlier } = earlierOperation(
      { target: 'app', details: { version }, isAccepted, at: 0 },
      treeOf(PAIR).named,
      wanted,
      0,
    );

    expect(earlier.silenceMs).toBe(minutes * MINUTE);
  },
);
