# How the module runs. The fields of the request are in variables-request.tf.

variable "stack_name" {
  description = "The CloudFormation stack that holds rds-rollout. It is not looked up when service_token is set."
  type        = string
  default     = "RdsRollout"

  validation {
    condition     = var.stack_name == null || can(regex("^[A-Za-z][A-Za-z0-9-]{0,127}$", var.stack_name))
    error_message = "stack_name must be the name of a CloudFormation stack."
  }
}

variable "service_token" {
  description = "The output service_token of the deployment module, or RolloutServiceToken of the deployment's stack."
  type        = string
  default     = null

  validation {
    condition     = var.service_token == null || can(regex("^arn:[\\w-]+:lambda:[\\w-]+:\\d{12}:function:[\\w-]+$", var.service_token))
    error_message = "service_token must be the ARN of a Lambda function: the deployment's output RolloutServiceToken."
  }
}

variable "wait" {
  description = "Whether the apply waits for the rollout to end. If false it only starts it."
  type        = bool
  default     = true
  nullable    = false
}

variable "wait_minutes" {
  description = "How long an apply waits. Then it fails, the rollout goes on, and the next apply joins it."
  type        = number
  default     = 715
  nullable    = false

  validation {
    condition     = var.wait_minutes >= 1 && var.wait_minutes <= 715
    error_message = "wait_minutes must be from 1 to 715. For a longer rollout, apply again or set wait = false."
  }
}

variable "database_resource_id" {
  description = "The database's resource_id or cluster_resource_id, so that a recreated database starts a new run."
  type        = string
  default     = null
}

variable "triggers" {
  description = "Other values whose change starts a new run."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "tags" {
  description = "Tags for the next run's CloudFormation stack."
  type        = map(string)
  default     = {}
  nullable    = false
}
