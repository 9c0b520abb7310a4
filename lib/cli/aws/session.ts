import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { parseKnownFiles } from '@smithy/core/config';
import { ownClient } from '../../aws/clients';
import { parseArn, REGION_CODE } from '../../core/arn';
import type { Place } from '../../core/request/place';
import { shellCommand } from '../../core/shell';
import { formatList } from '../../core/text';
import { UsageError } from '../../files/usage-error';
import { CommandError, EXIT } from '../exit-codes';

export interface AwsOptions {
  readonly profile?: string;
  readonly region?: string;
  readonly stack?: string;
  readonly json?: boolean;
}

/** Who is calling, and where. */
export interface Session {
  readonly caller: string;
  readonly home: Place;
  readonly options: AwsOptions;
}

/** The region that applies without `--region`. Ask before opening a session, which overwrites it. */
export async function defaultRegion({ profile }: AwsOptions): Promise<string | undefined> {
  const { AWS_REGION, AWS_DEFAULT_REGION, AWS_PROFILE } = process.env;
  return AWS_REGION || AWS_DEFAULT_REGION || (await parseKnownFiles({}))[profile ?? (AWS_PROFILE || 'default')]?.region;
}

/**
 * Settles the profile and the region in the environment, where every client looks, and asks AWS who that is.
 *
 * @param arn Something that the command names. Its region counts unless `--region` is given.
 */
export async function openSession(options: AwsOptions, arn = ''): Promise<Session> {
  const { env } = process;
  const profiles = await parseKnownFiles({});
  const profile = options.profile ?? env.AWS_PROFILE;
  if (profile && profile !== 'default' && !Object.hasOwn(profiles, profile)) {
    const names = Object.keys(profiles).filter((name) => !/^(sso-session|services)\./.test(name));
    const fix = names.length > 0 ? `The profiles are ${formatList(names)}.` : 'Make one with "aws configure".';
    throw new CommandError(EXIT.unreachable, `There is no AWS profile named ${profile}. ${fix}`);
  }
  if (options.profile) {
    env.AWS_PROFILE = options.profile;
    // The flag beats keys in the environment, as in the AWS CLI, but a profile may take those keys as its source.
    if (!Object.values(profiles).some((settings) => settings.credential_source === 'Environment'))
      for (const name of ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN']) delete env[name];
  }

  const region = options.region || parseArn(arn)?.region || (await defaultRegion(options));
  if (!region) throw new CommandError(EXIT.unreachable, 'No AWS region is set. Pass --region, or set AWS_REGION.');
  if (!REGION_CODE.test(region))
    throw new UsageError(`The region is "${region}". It must be a region's code, such as us-east-2.`);
  env.AWS_REGION = region;

  const { Account: account = '', Arn: caller = '' } = await ownClient(STSClient).send(new GetCallerIdentityCommand());
  return { caller, home: { partition: parseArn(caller)?.partition ?? 'aws', account, region }, options };
}

/** A command line, for pasting, that reaches the same deployment as this one did. */
export function commandLine({ options: { profile, stack }, home }: Session, ...words: string[]): string {
  const flags = Object.entries({ region: home.region, profile, stack }).flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  return shellCommand(['rds-rollout', ...words, ...flags]);
}
