# One variable for each setting of the config file, in snake case.

variable "stack_name" {
  description = "The CloudFormation stack that holds the workflow. The CLI needs --stack for any but the default."
  type        = string
  default     = "RdsRollout"
  nullable    = false
}

variable "account" {
  description = "The account that it must be deployed in. Default: whichever the provider uses."
  type        = string
  default     = null
}

variable "region" {
  description = "The region that it must be deployed in. Default: whichever the provider uses."
  type        = string
  default     = null
}

variable "databases" {
  description = "Names, ARNs or patterns of the databases that it may change. List every member of a replica tree."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "database_tags" {
  description = "Allows, besides those, every database that has all of these tags."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "database_access" {
  description = "By the identifier of a tree's root, how the built-in scripts reach it: secret_arn, subnets, security_groups, and optionally assign_public_ip and ca_certificate."
  type        = any
  default     = {}
  nullable    = false
}

variable "ecs_clusters" {
  description = "ECS clusters that tasks may run in."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "task_families" {
  description = "Task definition families that may run, in any revision."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "passable_roles" {
  description = "The task and execution roles of those tasks."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "task_log_groups" {
  description = "Log groups from which a failed task's log may be quoted. [] turns that off."
  type        = list(string)
  default     = ["*"]
  nullable    = false
}

variable "allow_task_overrides" {
  description = "Whether a request may set a task's command or environment."
  type        = bool
  default     = false
  nullable    = false
}

variable "blue_green" {
  description = "Whether a request may use the blue/green strategy."
  type        = bool
  default     = false
  nullable    = false
}

variable "carry_parameters" {
  description = "Whether a request may have parameter groups of a new family made for it."
  type        = bool
  default     = false
  nullable    = false
}

variable "trials" {
  description = "Whether a request may be tried on a restored copy."
  type        = bool
  default     = false
  nullable    = false
}

variable "maintenance" {
  description = "Whether a request may resize, reboot or patch a database."
  type        = bool
  default     = false
  nullable    = false
}

variable "rollbacks" {
  description = "Whether a request may return a database to the version that it had before its latest rollout."
  type        = bool
  default     = false
  nullable    = false
}

variable "fleets" {
  description = "Whether a request may roll out a fleet, ring after ring."
  type        = bool
  default     = false
  nullable    = false
}

variable "terraform_gate" {
  description = "Whether to deploy the gate, through which the run module starts a rollout and waits for it."
  type        = bool
  default     = true
  nullable    = false
}

variable "roles" {
  description = "Roles that a request may name in roleArn."
  type        = list(object({ role_arn = string, external_id = optional(string) }))
  default     = []
  nullable    = false

  validation {
    condition     = length(distinct(var.roles[*].role_arn)) == length(var.roles)
    error_message = "roles has a role twice. Keep one."
  }
}

variable "presets" {
  description = "Stored requests, by name. Each is spelt as in JSON: { database = \"app\", allowMajor = true }."
  type        = any
  default     = {}
  nullable    = false
}

variable "schedules" {
  description = "Schedules, by name. Each has cron, time_zone, a request spelt as in JSON, and optionally run_tasks and enabled."
  type        = any
  default     = {}
  nullable    = false
}

variable "notification_emails" {
  description = "Addresses for notifications and alarms. Each must confirm SNS's first email."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "runbook_url" {
  description = "Where your team reads the runbook. Each alarm links to its entry there."
  type        = string
  default     = "docs/runbook.md"
  nullable    = false
}

variable "log_retention_days" {
  description = "How long the functions' logs are kept: a period that CloudWatch Logs offers."
  type        = number
  default     = 90
  nullable    = false
}

variable "permissions_boundary_arn" {
  description = "A managed policy, set as the boundary of every role."
  type        = string
  default     = null
}

variable "tags" {
  description = "Tags for the stack and the bucket."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "target_role" {
  description = "Deploys only the role that a workflow in another account assumes: trusted_account, and optionally trusted_role_arns, external_id and role_name."
  # With a type, Terraform would drop a misspelt external_id or trusted_role_arns, and the role would trust too many.
  type    = any
  default = null
}
