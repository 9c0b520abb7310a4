locals {
  given = {
    stack_name               = var.stack_name
    account                  = var.account
    region                   = var.region
    databases                = var.databases
    database_tags            = var.database_tags
    database_access          = var.database_access
    ecs_clusters             = var.ecs_clusters
    task_families            = var.task_families
    passable_roles           = var.passable_roles
    task_log_groups          = var.task_log_groups
    allow_task_overrides     = var.allow_task_overrides
    blue_green               = var.blue_green
    carry_parameters         = var.carry_parameters
    trials                   = var.trials
    fleets                   = var.fleets
    maintenance              = var.maintenance
    rollbacks                = var.rollbacks
    terraform_gate           = var.terraform_gate
    roles                    = var.roles
    presets                  = var.presets
    schedules                = var.schedules
    notification_emails      = var.notification_emails
    runbook_url              = var.runbook_url
    log_retention_days       = var.log_retention_days
    permissions_boundary_arn = var.permissions_boundary_arn
    tags                     = var.tags
    target_role              = var.target_role
  }
}

module "check" {
  source   = "./check"
  for_each = toset(keys(local.given))

  name  = each.key
  value = local.given[each.key]
}

locals {
  checked = { for name, check in module.check : name => check.value }

  settings = merge(
    local.checked,
    { for list in ["ecs_clusters", "task_families", "passable_roles", "task_log_groups"] : list => distinct(local.checked[list]) },
    {
      # RDS stores names in lower case.
      databases       = distinct([for entry in local.checked.databases : lower(entry)])
      database_access = { for identifier, access in local.checked.database_access : lower(identifier) => access }
      target_role     = merge({ trusted_role_arns = null, external_id = null, role_name = null }, local.checked.target_role)
    },
  )

  # Each stored request, with its preset filled in.
  requests = merge(
    { for name, preset in local.checked.presets : "presets.${name}" => preset },
    {
      for name, schedule in local.checked.schedules : "schedules.${name}" => merge(
        try(local.checked.presets[schedule.request.preset], {}),
        { for field, value in schedule.request : field => value if value != null },
      )
    },
  )

  changes_databases = {
    for name, request in local.requests : name => try(request.targetVersion, null) != null || anytrue([
      for field in ["instanceClass", "applyPending"] : try(length(request[field]), 0) > 0
    ])
  }

  # The tasks that the workflow will see. A schedule without run_tasks keeps only those that guard its upgrade.
  keeps_only_guards = [for name, schedule in local.checked.schedules : "schedules.${name}" if try(schedule.run_tasks, null) != true]
  tasks = {
    for name, request in local.requests : name => try([
      for task in request.tasks : task
      if !contains(local.keeps_only_guards, name) || (
        coalesce(try(task.when, null), "after-upgrade") != "after-upgrade" && local.changes_databases[name] && try(request.rings, null) == null
      )
    ], [])
  }

  # Mistakes that take more than one field to see.
  conflicts = flatten([
    [
      for name, request in local.requests : [
        for problem, is_there in {
          "has no database, rings or tasks. Add one."                           = try(request.database, null) == null && try(request.rings, null) == null && (length(local.tasks[name]) == 0 || local.changes_databases[name])
          "names a preset that is not in presets. Add it, or correct the name." = try(request.preset != null && !contains(keys(local.checked.presets), request.preset), false)
          "has a task with no cluster. Set ecs.cluster, or the task's own."     = anytrue([for task in local.tasks[name] : !can(coalesce(try(task.cluster, null), try(request.ecs.cluster, null)))])
          "has two tasks of one name. Give each its own."                       = length(distinct(local.tasks[name][*].name)) < length(local.tasks[name])
        } : "${name} ${problem}" if is_there
      ]
    ],
    [
      for name, schedule in local.checked.schedules : [
        for problem, is_there in {
          "has tasks that follow the upgrade. Set run_tasks to run them, or remove them." = try(anytrue([for task in schedule.request.tasks : coalesce(try(task.when, null), "after-upgrade") == "after-upgrade"]), false) && try(schedule.run_tasks, null) != true
          "would never do anything. Give it a targetVersion, or tasks and run_tasks."     = length(local.tasks["schedules.${name}"]) == 0 && !can(regex("\"(targetVersion|instanceClass|applyPending)\":[\\[{]?\"", jsonencode(local.requests["schedules.${name}"])))
          "has a task definition with no revision. Pin it, as in \"app-migrate:17\"."     = anytrue([for task in local.tasks["schedules.${name}"] : !can(regex(":\\d+$", task.taskDefinition))])
        } : "schedules.${name} ${problem}" if is_there
      ]
    ],
    [
      for name in ["allow_task_overrides", "roles", "presets", "schedules", "notification_emails"] :
      "${name} has no effect beside target_role, which deploys only the role. Move it to the workflow's own call of the module."
      if var.target_role != null && !contains(["false", "[]", "{}"], jsonencode(local.checked[name]))
    ],
  ])
}
