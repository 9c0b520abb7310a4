// A template that suits every region cannot hold the certificates of all, so each launch is given those of its own.
import certificates from '../../../../terraform/modules/database-task/rds-certificates.json';

const BY_REGION: Record<string, Record<string, string> | undefined> = certificates.regions;

/** The PEM text of RDS's root certificates in a region, if this release knows the region. */
export function rdsRootsOf(region: string): string | undefined {
  const roots = BY_REGION[region];
  return roots && Object.values(roots).join('');
}
