import { filled, numberFrom } from '../options';
import { awsCommand, exitWith } from './command';

export const cleanup = awsCommand(
  'cleanup',
  'list the copies, greens, old blues and snapshots that rollouts have left, or delete those that you name',
  '',
  'prod-old1',
)
  .argument('[name...]', 'what to delete, as the list names it')
  .option('--deployment-region <region>', 'where the deployment is, if not in --region or your default region', filled)
  .option('--role-arn <arn>', "a role of yours in the databases' account, if that is not the deployment's", filled)
  .option('--external-id <id>', 'sent when assuming that role', filled)
  .option('--without-deployment', 'the deployment that made these is gone, so no rollout of it can be running')
  .option('--skip-final-snapshot', 'delete green or old blue without one')
  .option('-y, --yes', 'do not ask')
  .option('--interval <seconds>', 'how often to look at a deletion', numberFrom(0.05, 3600), 10)
  .action(async (names, options) => exitWith((await import('../commands/cleanup')).cleanup(names, options)));
