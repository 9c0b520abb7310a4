data "aws_caller_identity" "current" {}

data "aws_region" "current" {}

data "aws_cloudformation_stack" "deployment" {
  count = var.stack_name == null ? 0 : var.service_token == null ? 1 : 0

  name = var.stack_name

  lifecycle {
    postcondition {
      condition     = can(self.outputs["RolloutServiceToken"])
      error_message = "The stack ${var.stack_name} has no output RolloutServiceToken. Set stack_name to the stack that holds rds-rollout, or set service_token."
    }
  }
}

locals {
  service_token = var.service_token != null ? var.service_token : one(data.aws_cloudformation_stack.deployment[*].outputs["RolloutServiceToken"])

  # Provider 5 has no attribute "region", and provider 6 warns of "name" and "id".
  provider_region = split(".", data.aws_region.current.endpoint)[1]

  # A role, a preset or a ring says for itself where it runs, and so does the region in an ARN.
  runs_here   = var.role_arn == null && var.preset == null && var.rings == null
  token_parts = split(":", local.service_token)
  request = merge(
    local.runs_here ? { account = data.aws_caller_identity.current.account_id } : {},
    local.runs_here && !can(regex("^arn:[^:]+:rds:[^:]+:", var.database)) ? { region = local.provider_region } : {},
    # The same preset or tags mean other databases in another deployment, so the request says whose are meant.
    var.preset == null && var.rings == null ? {} : { deployment = { account = local.token_parts[4], region = local.token_parts[3] } },
    local.given,
  )

  subject      = coalesce(var.database, var.preset, var.rings == null ? "tasks" : "fleet")
  stack_prefix = "rds-rollout-run-${substr(replace(regex("[^:]*$", local.subject), "/[^A-Za-z0-9]+/", "-"), 0, 63)}"

  # Base64 keeps CloudFormation from resolving anything in the request. A parameter holds 4,096 bytes.
  packed = base64gzip(jsonencode(local.request))
  parts  = [for start in range(0, length(local.packed), 4000) : substr(local.packed, start, 4000)]

  # From the resource, so that a refresh-only plan goes by what was applied, not by the configuration.
  fingerprint = substr(sha256(jsonencode(terraform_data.run.triggers_replace)), 0, 12)
}

resource "aws_cloudformation_stack" "run" {
  # Random, so that the stack of an apply that was killed before it saved its state is not in the next one's way.
  name          = "${local.stack_prefix}-${local.fingerprint}-${substr(uuid(), 0, 8)}"
  template_body = file("${path.module}/gate.json")
  on_failure    = "DO_NOTHING"
  tags          = var.tags

  parameters = merge(
    { ServiceToken = local.service_token, Wait = tostring(var.wait), WaitMinutes = tostring(var.wait_minutes) },
    { for index, part in local.parts : "Request${index + 1}" => part },
  )

  timeouts {
    # Longer than the custom resource's 30 minutes and the wait condition's 12 hours together.
    create = "13h"
  }

  lifecycle {
    # A wait condition cannot be updated, so a stack stays as it is until the next run replaces it.
    ignore_changes       = all
    replace_triggered_by = [terraform_data.run]

    precondition {
      condition     = length(local.parts) <= 4
      error_message = "The request is over 12,000 bytes when compressed. Move long commands and environments into the task definitions."
    }
    precondition {
      condition     = split(":", local.service_token)[3] == local.provider_region
      error_message = "The deployment is in ${split(":", local.service_token)[3]}, and this module's provider in ${local.provider_region}. Pass it a provider for the deployment's region, and set region to that of the database."
    }
    postcondition {
      condition     = strcontains(self.name, local.fingerprint)
      error_message = "An earlier apply recorded this request but never started it. Apply again with -replace and the address of this module's aws_cloudformation_stack.run."
    }
  }
}
