locals {
  # Null when the apply does not wait.
  result = try(jsondecode(base64decode(jsondecode(aws_cloudformation_stack.run.outputs["Signals"])["rollout"])), null)
}

output "request" {
  description = "The request. As a root output named rds_rollout, the CLI can plan, start and rehearse it."
  value       = local.request
}

output "execution_arn" {
  description = "ARN of the execution that the last run started or joined."
  value       = try(aws_cloudformation_stack.run.outputs["ExecutionArn"], null)
}

output "outcome" {
  description = "How the last run ended: changed, unchanged, planned, skipped or trial. Null without wait."
  value       = try(local.result.outcome, null)
}

output "summary" {
  description = "What the last run did, in a sentence or two. Null without wait."
  value       = try(local.result.summary, null)
}

output "engine_version" {
  description = "The version to give the database, known only once the run has ended. Null without wait."
  value = try(
    # A major stays a major, so that later minor upgrades are no drift.
    startswith(local.result.engineVersion, "${var.target_version}.") ? var.target_version : local.result.engineVersion,
    local.result.engineVersion,
    local.result.outcome == "skipped" && var.target_version != "latest-minor" ? var.target_version : null,
    null,
  )
}
