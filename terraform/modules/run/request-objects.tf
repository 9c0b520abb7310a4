# The fields of the request that are objects, from variables whose attributes are in snake case.

# Terraform drops a misspelt attribute, such as a task's when, as it gives an object its type. So these variables get
# their types in a module of their own, and what that module dropped is refused.
module "objects" {
  source = "./objects"

  approval = var.approval
  ecs      = var.ecs
  tasks    = var.tasks
}

locals {
  given_tasks = flatten([for tasks in [var.tasks] : [for task in tasks : task] if tasks != null])
  objects = [
    for object in concat(
      [{ path = "approval", given = var.approval, typed = module.objects.approval }, { path = "ecs", given = var.ecs, typed = module.objects.ecs }],
      [for index, task in local.given_tasks : { path = "tasks[${index}]", given = task, typed = module.objects.tasks[index] }],
    ) : object if object.given != null
  ]
  capacity_providers = flatten([
    for object in local.objects : [
      for name, items in object.typed : [
        for index, item in [for given in object.given[name] : given] : { path = "${object.path}.${name}[${index}]", given = item, typed = items[index] }
      ] if name == "capacity_provider_strategy" && items != null
    ]
  ])
  dropped_attributes = flatten([
    for object in concat(local.objects, local.capacity_providers) : [
      for name in setsubtract(keys(object.given), keys(object.typed)) :
      "There is no such attribute as ${object.path}.${name}. ${object.path} takes ${join(", ", keys(object.typed))}."
    ]
  ])

  # The shared launch settings, then each task's own. Tuples, since a list would force them into one type.
  launches = [
    for given in concat([module.objects.ecs], [for task in coalesce(module.objects.tasks, []) : task]) : given == null ? null : {
      for field, value in {
        cluster         = given.cluster
        subnets         = given.subnets
        securityGroups  = given.security_groups
        assignPublicIp  = given.assign_public_ip
        launchType      = given.launch_type
        platformVersion = given.platform_version
        capacityProviderStrategy = given.capacity_provider_strategy == null ? null : [
          for item in given.capacity_provider_strategy :
          { capacityProvider = item.capacity_provider, weight = item.weight, base = item.base }
        ]
      } : field => value if value != null
    }
  ]

  tasks = [
    for index, task in coalesce(module.objects.tasks, []) : merge(local.launches[index + 1], {
      for field, value in {
        name           = task.name
        taskDefinition = task.task_definition
        container      = task.container
        run            = task.run
        when           = task.when
        hostVariable   = task.host_variable
        timeoutMinutes = task.timeout_minutes
        command        = task.command
        environment    = task.environment
      } : field => value if value != null
    })
  ]

  # The request's window, then each ring's. A ring keeps each part that it does not give, and the workflow adds the freezes.
  window_attributes = ["window_time_zone", "window_from", "window_until", "window_except"]
  window_parts = [
    for given in concat([{ window_except = var.window_except }], [for ring in local.given_rings : ring]) : {
      for field, value in {
        weekly   = [try(given.window, null), var.window][try(given.window, null) == null ? 1 : 0]
        timeZone = coalesce(try(given.window_time_zone, null), var.window_time_zone)
        from     = try(coalesce(try(given.window_from, null), var.window_from), null)
        until    = try(coalesce(try(given.window_until, null), var.window_until), null)
        except   = try(given.window_except, null)
      } : field => value if value != null
    }
  ]

  # A conditional cannot choose between a string and an object, so these index a tuple.
  windows = [
    for parts in local.window_parts :
    [parts, try(parts.weekly, null)][length(setsubtract(keys(parts), ["weekly", "timeZone"])) == 0 && try(parts.weekly == "maintenance", true) ? 1 : 0]
  ]
  trial = [var.trial, { for name, value in local.trial_options : lookup(local.trial_fields, name, name) => value }][
    can(keys(var.trial)) ? 1 : 0
  ]

  # trial and rings have no type, because Terraform would drop a misspelt attribute, such as a ring's alarms.
  trial_options = try(merge(var.trial), {})
  trial_fields  = { security_groups = "securityGroups", keep_hours = "keepHours" }
  given_rings   = [[], var.rings][var.rings == null ? 0 : 1]
  ring_fields = {
    for field in concat(local.ring_only_fields, keys(local.tree_fields)) : lower(replace(field, "/([A-Z])/", "_$1")) => field
  }
  unknown_attributes = concat(
    [for name in setsubtract(keys(local.trial_options), keys(local.trial_fields)) : "trial.${name}"],
    flatten([
      for index, ring in local.given_rings : [
        [for name in setsubtract(keys(ring), concat(keys(local.ring_fields), local.window_attributes)) : "rings[${index}].${name}"],
        [for name in setsubtract(try(keys(ring.approval), []), ["timeout_minutes"]) : "rings[${index}].approval.${name}"],
      ]
    ]),
  )

  # The build takes these rules from the request's schema. In a clone that is not built, only the workflow applies them.
  checks = "${path.module}/../deployment/built/checks"
  wrong_values = trimspace(join(" ", [
    for name, value in { rings = var.rings, trial = var.trial } :
    templatefile("${local.checks}/${name}.tftpl", { value = value }) if fileexists("${local.checks}/${name}.tftpl")
  ]))

  rings = [
    for index, ring in local.given_rings : merge(
      { for name, field in local.ring_fields : field => ring[name] if try(ring[name], null) != null },
      { for window in [local.windows[index + 1]] : "window" => window
      if window != null && anytrue([for name in concat(["window"], local.window_attributes) : try(ring[name], null) != null]) },
      { for minutes in try([ring.approval.timeout_minutes], []) : "approval" => { timeoutMinutes = minutes } },
    )
  ]
}
