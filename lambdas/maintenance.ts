import { steps } from '../lib/features/maintenance/steps';
import { lambdaHandler } from '../lib/workflow/handler';

export const handler = lambdaHandler(steps);
