output "request" {
  value = local.request
}

output "triggers" {
  description = "What starts a new run when it changes."

  # Nothing here comes from a data source: under depends_on those are unknown whenever a dependency changes.
  value = {
    request              = local.given
    database_resource_id = var.database_resource_id
    triggers             = var.triggers
    wait                 = var.wait
  }

  precondition {
    condition     = var.database != null || var.rings != null || var.preset != null || length(local.tasks) > 0
    error_message = "There is nothing to do. Set database, rings, tasks or preset."
  }
  precondition {
    condition     = var.target_version == null || var.database != null || var.rings != null || var.preset != null
    error_message = "target_version is set, but database is missing. Name the database to upgrade."
  }
  precondition {
    condition     = var.rings == null || (var.database == null && length(local.tasks) == 0 && (var.trial == null || var.trial == false))
    error_message = "rings is set beside database, tasks or trial. Give those a call of the module of their own."
  }
  precondition {
    condition     = length(local.unknown_attributes) == 0
    error_message = "There is no such attribute as ${join(", ", local.unknown_attributes)}. A ring takes ${join(", ", keys(local.ring_fields))} and window_time_zone; a trial takes ${join(", ", keys(local.trial_fields))}."
  }
  precondition {
    condition     = local.wrong_values == "" || length(local.unknown_attributes) > 0
    error_message = try(nonsensitive(local.wrong_values), local.wrong_values)
  }
  precondition {
    condition     = var.if_missing != "skip" || length(local.tasks) == 0
    error_message = "if_missing is \"skip\", which would skip the tasks unnoticed. Run them from a second call of the module."
  }
  precondition {
    condition     = var.preset != null || alltrue([for task in coalesce(var.tasks, []) : task.cluster != null || try(var.ecs.cluster, null) != null])
    error_message = "tasks must each have a cluster. Set ecs.cluster, or the task's own."
  }
  precondition {
    condition     = var.preset != null || length(setsubtract(coalesce(var.force, []), coalesce(var.tasks, [])[*].name)) == 0
    error_message = "force must hold only the names of tasks."
  }
  precondition {
    condition     = var.stack_name != null || var.service_token != null
    error_message = "stack_name is null, so service_token must be set."
  }
}

output "stack_prefix" {
  description = "Begins the name of a run's stack."
  value       = "rds-rollout-run-${substr(replace(regex("[^:]*$", local.subject), "/[^A-Za-z0-9]+/", "-"), 0, 63)}"
}

output "parameters" {
  description = "For gate.json."
  value = merge(
    { ServiceToken = var.deployment_token, Wait = tostring(var.wait), WaitMinutes = tostring(var.wait_minutes) },
    { for index, part in local.parts : "Request${index + 1}" => part },
  )

  precondition {
    condition     = length(local.parts) <= 4
    error_message = "The request is over 12,000 bytes when compressed. Move long commands and environments into the task definitions."
  }
}
