import { judge } from '../../../lib/features/rights/checks';

const DENIED = { isAllowed: false, isDeniedByBoundary: false, isDeniedByOrganization: false, missingKeys: [] };

test.each([
  [{ isAllowed: true, missingKeys: ['aws:SourceVpc'] }, 'allowed'],
  [{}, 'lacking in role'],
  [{ missingKeys: ['aws:ResourceTag/env', 'kms:ViaService'] }, 'lacking in role'],
  [{ isDeniedByBoundary: true }, 'lacking in boundary'],
  [{ isDeniedByBoundary: true, missingKeys: ['aws:PrincipalTag/team'] }, 'unknown'],
  [{ isDeniedByOrganization: true }, 'unknown'],
])("the simulator's answer %j counts as %s", (answer, verdict) => {
  expect(judge({ ...DENIED, ...answer })).toBe(verdict);
});
