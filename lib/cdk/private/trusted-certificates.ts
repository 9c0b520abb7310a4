// The certificates of all regions do not fit in a task definition, so a task carries those of one.
import { Aws, CfnMapping, CfnRule, Fn, Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { KEY_TYPES, rdsCertificates } from '../../files/rds-certificates';

const MAPPING_ID = 'RdsCertificates';
const FIX = "Set caCertificate to the PEM text of that region's RDS certificate bundle.";

/** For a stack whose region only its deployment knows. */
function mappingOf(stack: Stack): CfnMapping {
  const existing = stack.node.tryFindChild(MAPPING_ID);
  if (existing) return existing as CfnMapping;
  const { regions } = rdsCertificates();
  new CfnRule(stack, 'RdsCertificatesAreKnown').addAssertion(
    Fn.conditionContains(Object.keys(regions), Aws.REGION),
    `rds-rollout has no RDS certificates for this region. ${FIX}`,
  );
  return new CfnMapping(stack, MAPPING_ID, { mapping: regions, lazy: false });
}

function regionalRoots(scope: Construct, region: string): string[] {
  if (Token.isUnresolved(region)) return KEY_TYPES.map((key) => mappingOf(Stack.of(scope)).findInMap(region, key));
  const roots = rdsCertificates().regions[region];
  if (!roots) throw new Error(`${scope.node.path}: rds-rollout has no RDS certificates for ${region}. ${FIX}`);
  return Object.values(roots);
}

/**
 * The roots of the region that the host's name shows, or else of the stack's. Amazon's public roots, which RDS Proxy
 * needs, vouch for anyone's domain, so they are trusted only while the host's name is verified.
 */
export function trustedCertificates(scope: Construct, host: string, verifiesHostName: boolean): string {
  const region = /\.([a-z]+(?:-[a-z]+)+-\d+)\.rds\.amazonaws\.com$/.exec(host.toLowerCase())?.[1];
  const roots = regionalRoots(scope, region ?? Stack.of(scope).region);
  return [...roots, ...(verifiesHostName ? [rdsCertificates().proxy] : [])].join('');
}
