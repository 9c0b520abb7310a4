# The settings that every ready-made task has. The modules that call this one describe them.

variable "family" {
  type = string

  validation {
    condition     = can(regex("^[A-Za-z0-9_-]{1,255}$", var.family))
    error_message = "family must be 1 to 255 letters, digits, hyphens and underscores."
  }
}

variable "host" {
  type = string

  validation {
    condition     = can(regex("^[A-Za-z0-9_.-]+$", var.host))
    error_message = "host must be a host name with no port. Of an aws_db_instance, use address rather than endpoint."
  }
}

variable "port" {
  type = number

  validation {
    condition     = var.port >= 1 && var.port <= 65535 && floor(var.port) == var.port
    error_message = "port must be a whole number from 1 to 65535."
  }
}

variable "master_secret_arn" {
  type = string

  validation {
    condition     = can(regex("^arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\\d{12}:secret:[^:*]+-[A-Za-z0-9]{6}$", var.master_secret_arn))
    error_message = "master_secret_arn must be a secret's full ARN, ending in its six random characters, with no key after it."
  }
}

variable "master_secret_kms_key_arn" {
  type = string

  validation {
    condition     = var.master_secret_kms_key_arn == null || can(regex("^arn:[a-z-]+:kms:[a-z0-9-]+:\\d{12}:key/[\\w-]+$", var.master_secret_kms_key_arn))
    error_message = "master_secret_kms_key_arn must be the ARN of a key, not an alias or an id."
  }
}

variable "password_key" {
  type = string

  validation {
    condition     = can(regex("^[^:]+$", var.password_key))
    error_message = "password_key cannot be empty or hold a colon, which ECS takes for the end of the key."
  }
}

variable "master_username" {
  type = string

  validation {
    condition     = var.master_username != ""
    error_message = "master_username is empty. Leave it out to read it from the secret."
  }
}

variable "ca_certificate" {
  type = string

  validation {
    condition     = var.ca_certificate == null || try(strcontains(var.ca_certificate, "-----BEGIN CERTIFICATE-----") && length(var.ca_certificate) <= 32768, false)
    error_message = "ca_certificate must be PEM text of at most 32 KiB. Pass file() of the bundle of one region, not the global one."
  }
}

variable "verify_host_name" {
  type = bool
}

variable "image" {
  type = string

  validation {
    condition     = can(regex("^\\S+$", var.image))
    error_message = "image must be an image reference, such as postgres:18-alpine."
  }
}

variable "log_retention_days" {
  type = number

  validation {
    condition     = contains([0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653], var.log_retention_days)
    error_message = "log_retention_days must be a period that CloudWatch Logs offers, such as 7, 30, 90 or 365, or 0 for ever."
  }
}

variable "container" {
  description = "The container's name, its client (postgres or mysql), its script, and the environment apart from the connection."
  type        = object({ name = string, client = string, script = string, environment = map(string) })
}

variable "permissions_boundary_arn" {
  type = string
}

variable "tags" {
  type = map(string)
}
