# The files in built/ are the CDK app's template, with expressions where its settings go. scripts/terraform makes them.

locals {
  built    = "${path.module}/built"
  is_built = fileexists("${local.built}/templates/workflow.tftpl")
  kind     = var.target_role == null ? "workflow" : "target_role"
  filled = jsondecode(
    local.is_built ? templatefile("${local.built}/templates/${local.kind}.tftpl", { settings = local.settings }) : "{\"Resources\":{}}"
  )

  template = jsonencode(merge(local.filled, { Resources = merge(local.filled.Resources, local.policy_resources) }))
}
