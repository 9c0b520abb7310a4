// The pattern of docs/guides/resize-reboot-or-patch.md, with the real provider.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AURORA, BIG, classesIn, QUICK, resizes } from '../features/maintenance/estates';
import { estateOf } from '../support/estates';
import { succeeded, workspaceOn } from './terraform-workspace';

const configuration = (lifecycle) => `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "instance_class" {
  type = string
}

import {
  for_each = toset(["app-1", "app-2"])
  to       = aws_rds_cluster_instance.app[each.key]
  id       = each.key
}

resource "aws_rds_cluster_instance" "app" {
  for_each           = toset(["app-1", "app-2"])
  identifier         = each.key
  cluster_identifier = "app"
  engine             = "aurora-postgresql"
  instance_class     = var.instance_class
  promotion_tier     = 1
  ${lifecycle}
}

module "resize" {
  source         = "../../modules/run"
  database       = "app"
  instance_class = var.instance_class
  depends_on     = [aws_rds_cluster_instance.app]
}
`;

test('a new class goes through the rollout, and the plan is empty afterwards, with or without ignore_changes', async () => {
  const ignoring = configuration('lifecycle {\n    ignore_changes = [instance_class]\n  }');
  const estate = estateOf(
    { ...AURORA, members: 2, memberFields: { AutoMinorVersionUpgrade: true, PromotionTier: 1 } },
    QUICK,
  );
  const { stage, folder, set, apply, expectEmptyPlan } = await workspaceOn(estate, 'examples/resize', {
    'main.tf': ignoring,
  });
  set({ instance_class: BIG });
  succeeded(await apply());
  expect(resizes(stage)).toEqual(['resize app-2', 'failover app-2', 'resize app-1']);
  expect(classesIn(stage)).toEqual({ 'app-1': BIG, 'app-2': BIG });
  await expectEmptyPlan();

  // So the plan is empty because the classes agree, and not only because they are ignored.
  writeFileSync(join(folder, 'main.tf'), configuration(''));
  await expectEmptyPlan();
});
