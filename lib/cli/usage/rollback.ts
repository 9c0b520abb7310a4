import { WEEK_MINUTES } from '../../core/window';
import { collect, filled, numberFrom } from '../options';
import { awsCommand, exitWith } from './command';
import { INTERVAL } from './rollouts';

export const rollback = awsCommand(
  'rollback',
  'return a database to the version that it had before its latest rollout: plan, ask, start and watch',
  'shop',
  'shop --accept lose-writes --yes',
)
  .argument('<database>', 'an instance or cluster, or its ARN', filled)
  .option('--accept <hazard>', 'consent to a hazard, such as lose-writes (repeatable)', collect)
  .option('--role-arn <arn>', "a role of the deployment's, for a database in another account", filled)
  .option(
    '--lock-timeout <minutes>',
    "how long to wait for another rollout's lock",
    numberFrom(0, WEEK_MINUTES, { whole: true }),
  )
  .option('--dry-run', 'only show the plan')
  .option('-y, --yes', 'do not ask')
  .option('--no-wait', 'return once it has started')
  .option(...INTERVAL)
  .action(async (database, options) => exitWith((await import('../commands/rollback')).rollback(database, options)));
