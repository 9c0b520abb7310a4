variable "name" {
  description = "Identifier of the primary. The replica is NAME-replica."
  type        = string
  default     = "app"
}

variable "engine_version" {
  description = "The PostgreSQL version. Change it and apply."
  type        = string
}

variable "master_password" {
  description = "The master user's password. RDS makes no replica of a database whose password it manages itself."
  type        = string
  sensitive   = true
}

variable "ecs" {
  description = "Where the migration runs."
  type        = object({ cluster = string, subnets = list(string), security_groups = list(string) })
}

variable "migration" {
  description = "The migration's task definition, with its revision."
  type        = string
}
