import { configuredStack } from '../../lib/cdk/stack';
import { synthesize, templateOf } from '../support/synth';
import { expectWithinIamLimits, SIZES } from './sizes';

test.each(SIZES)("%s is within IAM's limits", (_, config) => {
  expectWithinIamLimits(templateOf(config), config);
});

test.each(SIZES.filter(([, { targetRole }]) => targetRole))(
  '%s still is when the CDK rearranges policies',
  (_, config) => {
    const template = synthesize((app) => {
      app.node.setContext('@aws-cdk/aws-iam:minimizePolicies', true);
      return configuredStack(app, config);
    });
    expectWithinIamLimits(template, config);
  },
);
