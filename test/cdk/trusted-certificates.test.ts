import { X509Certificate } from 'node:crypto';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { PostgresAnalyzeTask } from '../../lib';
import { rdsCertificates } from '../../lib/files/rds-certificates';
import { rdsCertificatesFromPackage } from '../../scripts/rds-certificates';
import { synthesizeBootstrap } from './bootstrap-container';

const trustedBy = (props) =>
  synthesizeBootstrap(props)
    .environment.CA_CERTIFICATE.match(/-----BEGIN[^-]+-----[^-]+-----END[^-]+-----/g)
    .map((pem) => /^CN=(.*)/m.exec(new X509Certificate(pem).subject)[1]);
const rootsOf = (region) => ['ECC384', 'RSA2048', 'RSA4096'].map((key) => `Amazon RDS ${region} Root CA ${key} G1`);

test('the stored certificates are those of the package', () => {
  expect(JSON.stringify(rdsCertificates())).toBe(JSON.stringify(rdsCertificatesFromPackage()));
});

test("a task trusts the roots of its host's region or else its stack's, and the public ones only with the host's name", () => {
  expect(trustedBy({ host: 'app.proxy-c1a2.eu-west-1.rds.amazonaws.com' })).toEqual([
    ...rootsOf('eu-west-1'),
    ...[1, 2, 3, 4].map((number) => `Amazon Root CA ${number}`),
    expect.stringContaining('Starfield'),
  ]);
  expect(trustedBy({ host: 'db.internal', verifyHostName: false })).toEqual(rootsOf('us-east-1'));
});

test('a region without certificates asks for caCertificate', () => {
  const host = 'app.c1a2.us-gov-west-1.rds.amazonaws.com';
  expect(() => synthesizeBootstrap({ host })).toThrow(/us-gov-west-1\. Set caCertificate/);
  expect(() => synthesizeBootstrap({ host, caCertificate: rdsCertificates().proxy })).not.toThrow();
});

test('a stack with no region looks its roots up as it is deployed, in one mapping for all its tasks', () => {
  const stack = new Stack(new App(), 'Stack');
  const props = { host: 'db.internal', masterSecret: new Secret(stack, 'Secret') };
  new PostgresAnalyzeTask(stack, 'One', props);
  new PostgresAnalyzeTask(stack, 'Other', props);

  const { Mappings, Rules, Resources } = Template.fromStack(stack).toJSON();

  expect(Mappings).toEqual({ RdsCertificates: rdsCertificates().regions });
  expect(JSON.stringify(Rules.RdsCertificatesAreKnown)).toContain('Set caCertificate');
  expect(JSON.stringify(Resources)).toContain('{"Fn::FindInMap":["RdsCertificates",{"Ref":"AWS::Region"},"RSA2048"]}');
});
