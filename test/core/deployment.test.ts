import { changeSessionPrefix, fitSessionName } from '../../lib/core/deployment';

const LONG = `${'shop-production-'.repeat(4)}20260302-1f3a`;

test.each(['rds-rollout-read-', changeSessionPrefix('trial-deletion'), ''])(
  'a long session name that begins with "%s" keeps that, and the end of the execution',
  (prefix) => {
    expect(fitSessionName(prefix + LONG)).toBe(prefix + LONG.slice(prefix.length - 64));
  },
);

test('a short session name stays whole, with only characters that STS takes', () => {
  expect(fitSessionName('rds-rollout-read-été (1)')).toBe('rds-rollout-read--t---1-');
});
