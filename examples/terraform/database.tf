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
  db_subnet_group_name      = var.db_subnet_group_name
  vpc_security_group_ids    = var.security_groups

  lifecycle {
    ignore_changes = [engine_version, parameter_group_name]
  }
}

resource "aws_db_instance" "replica" {
  identifier             = "${var.name}-replica"
  replicate_source_db    = aws_db_instance.primary.identifier
  instance_class         = "db.m6g.large"
  storage_encrypted      = true
  skip_final_snapshot    = true
  vpc_security_group_ids = var.security_groups

  lifecycle {
    ignore_changes = [engine_version, parameter_group_name]
  }
}
