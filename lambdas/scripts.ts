import { steps } from '../lib/features/tasks/scripts/steps';
import { lambdaHandler } from '../lib/workflow/handler';

export const handler = lambdaHandler(steps);
