import { moduleFile } from './sql-scripts';

/** The root certificates, as PEM text, with which a ready-made task verifies its server. */
export interface RdsCertificates {
  /** For each region, its root for each of `KEY_TYPES`. */
  regions: Record<string, Record<string, string>>;
  /** Amazon's public roots, which sign the certificates of RDS Proxy. */
  proxy: string;
}

/** In the order in which Terraform's `values` gives them, so that both ways to deploy make the same container. */
export const KEY_TYPES = ['ECC384', 'RSA2048', 'RSA4096'];

export const rdsCertificates = (): RdsCertificates =>
  JSON.parse(moduleFile('database-task/rds-certificates.json')) as RdsCertificates;
