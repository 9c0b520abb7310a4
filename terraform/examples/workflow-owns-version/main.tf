# The workflow owns the version. Terraform uses engine_version only to create the databases.

resource "aws_db_instance" "primary" {
  identifier                = var.name
  engine                    = "postgres"
  engine_version            = var.engine_version
  instance_class            = "db.m6g.large"
  allocated_storage         = 20
  storage_encrypted         = true
  username                  = "postgres"
  password                  = var.master_password
  backup_retention_period   = 7
  final_snapshot_identifier = "${var.name}-final"

  lifecycle {
    ignore_changes = [engine_version, parameter_group_name]
  }
}

resource "aws_db_instance" "replica" {
  identifier          = "${var.name}-replica"
  replicate_source_db = aws_db_instance.primary.identifier
  instance_class      = "db.m6g.large"
  storage_encrypted   = true
  skip_final_snapshot = true

  lifecycle {
    ignore_changes = [engine_version, parameter_group_name]
  }
}

module "rollout" {
  source = "../../modules/run"

  database             = aws_db_instance.primary.arn
  database_resource_id = aws_db_instance.primary.resource_id
  target_version       = var.engine_version
  ecs                  = var.ecs
  tasks                = [{ name = "migrate", task_definition = var.migration }]

  depends_on = [aws_db_instance.replica]
}

# Give each service depends_on = [module.rollout].

output "rds_rollout" {
  value = module.rollout.request
}

output "execution_arn" {
  value = module.rollout.execution_arn
}
