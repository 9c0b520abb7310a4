# For databases in a shared module, where ignore_changes cannot be added: upgrade first, then tell Terraform.

module "upgrade" {
  source = "../../modules/run"

  # The name, and not an attribute of the database, which would be a cycle.
  database       = var.name
  target_version = var.engine_version
  if_missing     = "skip"
}

# These two stand for the shared module.
resource "aws_db_instance" "primary" {
  identifier                = var.name
  engine                    = "postgres"
  engine_version            = module.upgrade.engine_version
  instance_class            = "db.m6g.large"
  allocated_storage         = 20
  storage_encrypted         = true
  username                  = "postgres"
  password                  = var.master_password
  backup_retention_period   = 7
  final_snapshot_identifier = "${var.name}-final"
}

resource "aws_db_instance" "replica" {
  identifier          = "${var.name}-replica"
  replicate_source_db = aws_db_instance.primary.identifier
  instance_class      = "db.m6g.large"
  storage_encrypted   = true
  skip_final_snapshot = true
}

module "tasks" {
  source = "../../modules/run"

  database             = aws_db_instance.primary.arn
  database_resource_id = aws_db_instance.primary.resource_id
  triggers             = { engine_version = var.engine_version }
  ecs                  = var.ecs
  tasks                = [{ name = "migrate", task_definition = var.migration }]

  depends_on = [aws_db_instance.replica]
}

# Give each service depends_on = [module.tasks].

output "rds_rollout" {
  value = module.upgrade.request
}

output "engine_version" {
  value = module.upgrade.engine_version
}
