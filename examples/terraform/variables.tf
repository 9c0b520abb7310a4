variable "name" {
  description = "Names the database, the ECS cluster and the task."
  type        = string
  default     = "app"
}

variable "engine_version" {
  description = "The PostgreSQL version."
  type        = string
}

variable "master_password" {
  description = "The master user's password. RDS makes no replica of a database whose password it manages itself."
  type        = string
  sensitive   = true
}

variable "image" {
  description = "The application's image, by a tag or digest that changes with each release. Its ./migrate is run."
  type        = string
}

variable "subnets" {
  description = "Private subnets that reach the image, Secrets Manager and CloudWatch Logs."
  type        = list(string)
}

variable "security_groups" {
  description = "For the databases and the task. They must let their members reach each other on port 5432."
  type        = list(string)
}

variable "db_subnet_group_name" {
  description = "A DB subnet group in the same VPC. Default: that of the default VPC."
  type        = string
  default     = null
}

variable "notification_emails" {
  description = "Who is told when a rollout ends."
  type        = list(string)
  default     = []
}
