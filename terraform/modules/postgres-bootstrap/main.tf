module "task" {
  source = "../database-task"

  family                    = var.family
  host                      = var.host
  port                      = var.port
  master_secret_arn         = var.master_secret_arn
  master_secret_kms_key_arn = var.master_secret_kms_key_arn
  password_key              = var.password_key
  master_username           = var.master_username
  ca_certificate            = var.ca_certificate
  verify_host_name          = var.verify_host_name
  image                     = var.image
  log_retention_days        = var.log_retention_days
  permissions_boundary_arn  = var.permissions_boundary_arn
  tags                      = var.tags

  container = {
    name   = "bootstrap"
    client = "postgres"
    # A checkout on Windows may have CRLF line ends, which the container's shell cannot read.
    script = replace(file("${path.module}/bootstrap.sh"), "\r\n", "\n")
    environment = {
      PGDATABASE    = var.database_name
      APP_USER      = var.username
      APP_SCHEMA    = var.schema_name
      BOOTSTRAP_SQL = replace(file("${path.module}/bootstrap.sql"), "\r\n", "\n")
    }
  }
}
