// `npx tsx scripts/rds-certificates.ts` rewrites the certificates that the ready-made tasks trust, from aws-ssl-profiles.
// They are kept in a file because Terraform reads them too.
import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import profiles from 'aws-ssl-profiles';
import type { RdsCertificates } from '../lib/files/rds-certificates';

export function rdsCertificatesFromPackage(): RdsCertificates {
  const regions: RdsCertificates['regions'] = {};
  const roots = profiles.ca.map((pem) => ({
    pem,
    name: new X509Certificate(pem).subject.replace(/.*^CN=(.*?)$.*/ms, '$1'),
  }));
  for (const { pem, name } of roots.sort((a, b) => a.name.localeCompare(b.name, 'en'))) {
    // This leaves out the authorities of 2019, which have expired, and those of the preview environment.
    const [, region, key] = /^Amazon RDS (\S+) Root CA (\w+) G1$/.exec(name) ?? [];
    if (region && key) regions[region] = { ...regions[region], [key]: pem };
  }
  return { regions, proxy: profiles.proxyBundle.ca.join('') };
}

if (require.main === module) {
  const text = JSON.stringify(rdsCertificatesFromPackage(), undefined, 2);
  writeFileSync('terraform/modules/database-task/rds-certificates.json', `${text}\n`);
}
