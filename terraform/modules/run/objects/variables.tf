# The types and rules of the run module's variables of the same names.

variable "approval" {
  description = "Pause until someone approves. {} pauses before the first change, for up to a day."
  type = object({
    before          = optional(string, "first-change")
    timeout_minutes = optional(number, 1440)
  })
  default = null

  validation {
    condition     = var.approval == null ? true : contains(["first-change", "primary", "switchover"], var.approval.before)
    error_message = "approval must have before = \"first-change\", \"primary\" or \"switchover\"."
  }

  validation {
    condition     = var.approval == null ? true : var.approval.timeout_minutes >= 1 && var.approval.timeout_minutes <= 20160 && floor(var.approval.timeout_minutes) == var.approval.timeout_minutes
    error_message = "approval must have timeout_minutes as a whole number from 1 to 20160."
  }
}

variable "ecs" {
  description = "Launch settings shared by the tasks."
  type = object({
    cluster          = optional(string)
    subnets          = optional(list(string))
    security_groups  = optional(list(string))
    assign_public_ip = optional(bool)
    launch_type      = optional(string)
    platform_version = optional(string)
    capacity_provider_strategy = optional(list(object({
      capacity_provider = string
      weight            = optional(number)
      base              = optional(number)
    })))
  })
  default = null

  validation {
    condition     = var.ecs == null ? true : contains(["FARGATE", "EC2"], coalesce(var.ecs.launch_type, "FARGATE"))
    error_message = "ecs must have launch_type = \"FARGATE\" or \"EC2\", or none."
  }
}

variable "tasks" {
  description = "ECS tasks to run in order, by default after the upgrade. Each may also have any attribute of ecs."
  type = list(object({
    name            = string
    task_definition = string
    container       = optional(string)
    run             = optional(string)
    when            = optional(string)
    host_variable   = optional(string)
    timeout_minutes = optional(number)
    command         = optional(list(string))
    environment     = optional(map(string))

    cluster          = optional(string)
    subnets          = optional(list(string))
    security_groups  = optional(list(string))
    assign_public_ip = optional(bool)
    launch_type      = optional(string)
    platform_version = optional(string)
    capacity_provider_strategy = optional(list(object({
      capacity_provider = string
      weight            = optional(number)
      base              = optional(number)
    })))
  }))
  default = null

  validation {
    condition     = length(coalesce(var.tasks, [])) <= 20
    error_message = "tasks must be 20 or fewer."
  }

  validation {
    condition     = alltrue([for task in coalesce(var.tasks, []) : can(regex("^[ -~\\x{a0}-\\x{10ffff}]{1,64}$", trimspace(task.name)))]) && length(distinct(coalesce(var.tasks, [])[*].name)) == length(coalesce(var.tasks, []))
    error_message = "tasks must each have a name of their own, of 1 to 64 characters on one line."
  }

  validation {
    condition     = alltrue([for task in coalesce(var.tasks, []) : can(regex(":\\d+$", task.task_definition))])
    error_message = "tasks must each name a revision in task_definition, such as aws_ecs_task_definition.migrate.arn or \"app-migrate:17\". Without one, a new revision would start no run."
  }

  validation {
    condition     = alltrue([for task in coalesce(var.tasks, []) : contains(["on-change", "always"], coalesce(task.run, "on-change"))])
    error_message = "tasks must each have run = \"on-change\" or \"always\", or none."
  }

  validation {
    condition     = alltrue([for task in coalesce(var.tasks, []) : contains(["before-upgrade", "before-switchover", "before-outage", "after-outage", "after-upgrade"], coalesce(task.when, "after-upgrade"))])
    error_message = "tasks must each have when = \"before-upgrade\", \"before-switchover\", \"before-outage\", \"after-outage\" or \"after-upgrade\", or none."
  }

  validation {
    condition     = alltrue([for task in coalesce(var.tasks, []) : contains(["FARGATE", "EC2"], coalesce(task.launch_type, "FARGATE"))])
    error_message = "tasks must each have launch_type = \"FARGATE\" or \"EC2\", or none."
  }

  validation {
    condition     = alltrue([for minutes in compact(coalesce(var.tasks, [])[*].timeout_minutes) : minutes >= 1 && minutes <= 10080 && floor(minutes) == tonumber(minutes)])
    error_message = "tasks must each have timeout_minutes as a whole number from 1 to 10080, or none."
  }
}
