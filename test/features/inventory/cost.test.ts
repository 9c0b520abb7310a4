import { priceFactorAt } from '../../../lib/features/inventory/cost';

test.each([
  ['aurora-mysql', '5.7', '2024-11-01', '2024-11-15', 0],
  ['aurora-mysql', '5.7', '2024-11-01', '2026-11-30', 1],
  ['aurora-mysql', '5.7', '2024-11-01', '2026-12-01', 2],
  ['aurora-mysql', '5.7', '2024-12-01', '2026-12-01', 2],
  ['aurora-mysql', '8.0', '2026-01-01', '2028-06-01', 1],
  ['postgres', '11', '2024-03-01', '2026-03-31', 1],
  ['aurora-postgresql', '11', '2024-03-01', '2026-04-01', 2],
  ['postgres', '12', '2025-03-01', '2027-02-28', 1],
  ['postgres', '12', '2025-03-01', '2027-03-01', 2],
  ['mysql', '5.7', '2024-03-01', '2029-07-01', 0],
])('%s %s, in Extended Support from %s, pays on %s %i times the first price', (engine, major, starts, day, factor) => {
  const extended = { starts: Date.parse(starts), ends: Date.parse('2029-06-30T23:59:59.999Z') };
  expect(priceFactorAt({ engine, major, extended }, Date.parse(day))).toBe(factor);
});
