locals {
  client = strcontains(var.engine, "postgres") ? local.postgres : local.mysql

  postgres = {
    folder = "postgres"
    port   = 5432
    image  = "public.ecr.aws/docker/library/postgres:18-alpine"
  }
  mysql = {
    folder = "mysql"
    port   = 3306
    image  = "public.ecr.aws/docker/library/mysql:8.4"
  }

  environment = merge(
    local.client.folder == "postgres" ? { PGDATABASE = var.database_name } : {},
    var.name == "check-queries" ? { ROLLOUT_SOURCE_HOST = var.host } : {},
    length(var.excused_queries) > 0 ? { ROLLOUT_EXCUSED_QUERIES = join(",", var.excused_queries) } : {},
  )

  # Put together as `rds-rollout sql` does it. A checkout on Windows may have CRLF line ends, which the shell cannot read.
  files = { for name in fileset(path.module, "**/*.{sh,sql,awk}") : name => replace(file("${path.module}/${name}"), "\r\n", "\n") }
  shell = join("\n", [for name in ["report", "${local.client.folder}/client", "${local.client.folder}/${var.name}"] : lookup(local.files, "${name}.sh", "")])
  script = join("\n", [
    for line in split("\n", local.shell) :
    startswith(line, "#include ") ? chomp(local.files["${local.client.folder}/${trimprefix(line, "#include ")}"]) : line
  ])
}

module "task" {
  source = "../database-task"

  family                    = var.family
  host                      = var.host
  port                      = coalesce(var.port, local.client.port)
  master_secret_arn         = var.master_secret_arn
  master_secret_kms_key_arn = var.master_secret_kms_key_arn
  password_key              = var.password_key
  master_username           = var.master_username
  ca_certificate            = var.ca_certificate
  verify_host_name          = var.verify_host_name
  image                     = var.image == null ? local.client.image : var.image
  log_retention_days        = var.log_retention_days
  permissions_boundary_arn  = var.permissions_boundary_arn
  tags                      = var.tags

  container = {
    name   = var.name
    client = local.client.folder
    # Without its comments and indentation, since a task definition holds only 64 KiB.
    script      = replace(local.script, "/(?m)^ *(?:(?:#|--) .*\\n)?/", "")
    environment = local.environment
  }
}
