import { steps } from '../lib/features/rollback/steps';
import { lambdaHandler } from '../lib/workflow/handler';

export const handler = lambdaHandler(steps);
