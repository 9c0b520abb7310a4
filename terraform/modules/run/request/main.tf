# Turns a module's variables into a request. It is shared by modules/run and the module in terraform/ itself.
# A change to a value in local.given, or to its type, starts a new run for everyone who takes this release.

locals {
  # The shared launch settings, then each task's own. Tuples, since a list would force them into one type.
  launches = [
    for given in concat([var.ecs], [for task in coalesce(var.tasks, []) : task]) : given == null ? null : {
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
    for index, task in coalesce(var.tasks, []) : merge(local.launches[index + 1], {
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

  # A conditional cannot choose between a string and an object, so these index a pair.
  window = [var.window, { weekly = var.window, timeZone = var.window_time_zone }][
    var.window == null || var.window == "maintenance" ? 0 : 1
  ]
  trial = [var.trial, { for name, value in local.trial_options : lookup(local.trial_fields, name, name) => value }][
    can(keys(var.trial)) ? 1 : 0
  ]

  # trial and rings have no type, because Terraform would drop a misspelt attribute, such as a ring's alarms.
  trial_options = try(merge(var.trial), {})
  trial_fields  = { security_groups = "securityGroups", keep_hours = "keepHours" }
  given_rings   = [[], var.rings][var.rings == null ? 0 : 1]
  ring_fields = {
    name                        = "name"
    tags                        = "tags"
    databases                   = "databases"
    regions                     = "regions"
    role_arn                    = "roleArn"
    at_once                     = "atOnce"
    max_failures                = "maxFailures"
    bake_minutes                = "bakeMinutes"
    alarms                      = "alarms"
    approval                    = "approval"
    target_version              = "targetVersion"
    allow_major                 = "allowMajor"
    parameter_groups            = "parameterGroups"
    option_groups               = "optionGroups"
    carry_parameters            = "carryParameters"
    replicas_at_once            = "replicasAtOnce"
    snapshot                    = "snapshot"
    accept                      = "accept"
    max_replica_lag_seconds     = "maxReplicaLagSeconds"
    replica_lag_timeout_minutes = "replicaLagTimeoutMinutes"
    upgrade_timeout_minutes     = "upgradeTimeoutMinutes"
    lock_timeout_minutes        = "lockTimeoutMinutes"
    window                      = "window"
    strategy                    = "strategy"
    switchover_timeout_seconds  = "switchoverTimeoutSeconds"
  }
  unknown_attributes = concat(
    [for name in setsubtract(keys(local.trial_options), keys(local.trial_fields)) : "trial.${name}"],
    flatten([
      for index, ring in local.given_rings : [
        [for name in setsubtract(keys(ring), concat(keys(local.ring_fields), ["window_time_zone"])) : "rings[${index}].${name}"],
        [for name in setsubtract(try(keys(ring.approval), []), ["timeout_minutes"]) : "rings[${index}].approval.${name}"],
      ]
    ]),
  )

  # The build takes these rules from the request's schema. In a clone that is not built, only the workflow applies them.
  checks = "${path.module}/../../deployment/built/checks"
  wrong_values = trimspace(join(" ", [
    for name, value in { rings = var.rings, trial = var.trial } :
    templatefile("${local.checks}/${name}.tftpl", { value = value }) if fileexists("${local.checks}/${name}.tftpl")
  ]))

  rings = [
    for ring in local.given_rings : merge(
      { for name, field in local.ring_fields : field => ring[name] if try(ring[name], null) != null },
      # A ring that has only a time zone keeps the request's range, in that zone.
      { for weekly in try([coalesce(try(ring.window, null), try(ring.window_time_zone, null) == null ? null : var.window)], []) : "window" => {
        weekly   = weekly
        timeZone = coalesce(try(ring.window_time_zone, null), var.window_time_zone)
      } if weekly != "maintenance" },
      { for minutes in try([ring.approval.timeout_minutes], []) : "approval" => { timeoutMinutes = minutes } },
    )
  ]

  # The request as far as the variables give it.
  given = {
    for field, value in {
      preset                   = var.preset
      database                 = var.database
      rings                    = var.rings == null ? null : local.rings
      targetVersion            = var.target_version
      allowMajor               = var.allow_major
      strategy                 = var.strategy
      switchoverTimeoutSeconds = var.switchover_timeout_seconds
      parameterGroups          = var.parameter_groups
      optionGroups             = var.option_groups
      carryParameters          = var.carry_parameters
      replicasAtOnce           = try(tonumber(var.replicas_at_once), var.replicas_at_once)
      snapshot                 = var.snapshot
      accept                   = var.accept
      maxReplicaLagSeconds     = var.max_replica_lag_seconds
      replicaLagTimeoutMinutes = var.replica_lag_timeout_minutes
      upgradeTimeoutMinutes    = var.upgrade_timeout_minutes
      lockTimeoutMinutes       = var.lock_timeout_minutes
      window                   = local.window
      approval                 = var.approval == null ? null : { before = var.approval.before, timeoutMinutes = var.approval.timeout_minutes }
      dryRun                   = var.dry_run
      trial                    = local.trial
      ifMissing                = var.if_missing
      account                  = var.account
      region                   = var.region
      roleArn                  = var.role_arn
      ecs                      = local.launches[0]
      tasks                    = var.tasks == null ? null : local.tasks
      force                    = var.force
      ledgerScope              = var.ledger_scope
    } : field => value if value != null
  }

  # A role, a preset or a ring says for itself where it runs, and so does the region in an ARN.
  runs_here   = var.role_arn == null && var.preset == null && var.rings == null
  token_parts = split(":", var.deployment_token)
  request = merge(
    local.runs_here ? { account = var.provider_account } : {},
    local.runs_here && !can(regex("^arn:[^:]+:rds:[^:]+:", var.database)) ? { region = var.provider_region } : {},
    # The same preset or tags mean other databases in another deployment, so the request says whose are meant.
    var.preset == null && var.rings == null ? {} : { deployment = { account = local.token_parts[4], region = local.token_parts[3] } },
    local.given,
  )

  subject = coalesce(var.database, var.preset, var.rings == null ? "tasks" : "fleet")

  # Base64 keeps CloudFormation from resolving anything in the request. A parameter holds 4,096 bytes.
  packed = base64gzip(jsonencode(local.request))
  parts  = [for start in range(0, length(local.packed), 4000) : substr(local.packed, start, 4000)]
}
