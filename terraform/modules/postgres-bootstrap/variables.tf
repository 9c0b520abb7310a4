# The settings that every ready-made task has are validated in ../database-task.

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
  description = "Port of the database."
  type        = number
  default     = 5432
  nullable    = false
}

# length() counts characters, and PostgreSQL counts bytes: 63 of them make 84 in base64.

variable "database_name" {
  description = "Existing database on which the user gets rights."
  type        = string
  nullable    = false

  validation {
    condition     = var.database_name != "" && length(base64encode(var.database_name)) <= 84
    error_message = "database_name must be 1 to 63 bytes long."
  }
}

variable "username" {
  description = "The application's user, which is created for IAM authentication. Letter case is kept."
  type        = string
  nullable    = false

  validation {
    condition     = var.username != "" && length(base64encode(var.username)) <= 84
    error_message = "username must be 1 to 63 bytes long."
  }

  validation {
    condition     = !can(regex("^(pg_|public$|none$)", var.username))
    error_message = "username is reserved by PostgreSQL. It cannot be public or none, or begin with pg_."
  }
}

variable "schema_name" {
  description = "Schema on which the user gets rights. It is created if it is missing."
  type        = string
  default     = "public"
  nullable    = false

  validation {
    condition     = var.schema_name != "" && length(base64encode(var.schema_name)) <= 84
    error_message = "schema_name must be 1 to 63 bytes long."
  }

  validation {
    condition     = !startswith(var.schema_name, "pg_")
    error_message = "schema_name is reserved by PostgreSQL. It cannot begin with pg_."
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
}

variable "verify_host_name" {
  description = "Whether the server's certificate must name host. Set it to false for a private DNS name. Any server with a certificate from RDS in the region, or from ca_certificate, is then trusted."
  type        = bool
  default     = true
  nullable    = false
}

variable "image" {
  description = "The official postgres image, or your copy of it. Only its psql is used, so its version need not match the server's."
  type        = string
  default     = "public.ecr.aws/docker/library/postgres:18-alpine"
  nullable    = false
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
