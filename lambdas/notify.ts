import { describeRollout } from '../lib/features/sections';
import { notifier } from '../lib/workflow/notify-step';

export const handler = notifier(describeRollout);
