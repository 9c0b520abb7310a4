# The settings that every ready-made task has are validated in ../database-task.

variable "name" {
  description = "The task: precheck, or for PostgreSQL also analyze, update-extensions or check-queries."
  type        = string
  nullable    = false

  validation {
    condition     = contains(["precheck", "analyze", "update-extensions", "check-queries"], var.name)
    error_message = "name must be precheck, analyze, update-extensions or check-queries."
  }
}

variable "engine" {
  description = "The engine, as RDS names it."
  type        = string
  nullable    = false

  validation {
    condition     = contains(["postgres", "aurora-postgresql", "mysql", "aurora-mysql"], var.engine)
    error_message = "engine must be postgres, aurora-postgresql, mysql or aurora-mysql."
  }
}

variable "family" {
  description = "Family of the task definition. It also names the log group and the execution role."
  type        = string
  nullable    = false
}

variable "host" {
  description = "Host name of the primary, or of the cluster's writer endpoint."
  type        = string
  nullable    = false
}

variable "port" {
  description = "Port of the database. By default 5432 for PostgreSQL, and 3306 for MySQL."
  type        = number
  default     = null
}

variable "database_name" {
  description = "For PostgreSQL, the database in which the others are listed. The task works in all of them."
  type        = string
  default     = "postgres"
  nullable    = false

  validation {
    condition     = var.database_name != "" && length(base64encode(var.database_name)) <= 84
    error_message = "database_name must be 1 to 63 bytes long."
  }
}

variable "excused_queries" {
  description = "For check-queries, the ids, as the task prints them, of statements that may fail on the new version."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for id in var.excused_queries : can(regex("^-?\\d{1,19}$", id))])
    error_message = "excused_queries must be query ids, such as \"-4211867291\"."
  }
}

variable "master_secret_arn" {
  description = "Full ARN of the Secrets Manager secret whose JSON holds the master user's password."
  type        = string
  nullable    = false
}

variable "master_secret_kms_key_arn" {
  description = "ARN of the secret's KMS key, if that is a customer managed one."
  type        = string
  default     = null
}

variable "password_key" {
  description = "JSON key of the password in the secret."
  type        = string
  default     = "password"
  nullable    = false
}

variable "master_username" {
  description = "The master user. By default it is read from the key username of the secret."
  type        = string
  default     = null
}

variable "ca_certificate" {
  description = "PEM text of the certificate authorities with which the server is verified. By default RDS's for the region, and those of RDS Proxy."
  type        = string
  default     = null

  validation {
    condition     = var.ca_certificate == null || try(length(var.ca_certificate) <= 12288, false)
    error_message = "ca_certificate must be at most 12 KiB, to fit in a task definition beside the script. Pass the bundle of one region."
  }
}

variable "verify_host_name" {
  description = "Whether the server's certificate must name host. Set it to false for a private DNS name. Any server with a certificate from RDS in the region, or from ca_certificate, is then trusted."
  type        = bool
  default     = true
  nullable    = false
}

variable "image" {
  description = "Your copy of the official image. By default postgres:18-alpine or mysql:8.4, from Amazon ECR Public."
  type        = string
  default     = null
}

variable "log_retention_days" {
  description = "How long the task's log is kept: a period that CloudWatch Logs offers, or 0 for ever."
  type        = number
  default     = 30
  nullable    = false
}

variable "permissions_boundary_arn" {
  description = "Permissions boundary for the execution role."
  type        = string
  default     = null
}

variable "tags" {
  description = "Tags for the task definition, the role and the log group."
  type        = map(string)
  default     = {}
  nullable    = false
}
