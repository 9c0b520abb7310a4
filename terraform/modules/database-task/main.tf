# What postgres-bootstrap and sql-task share: a task definition that connects as the master user, with its role and log.

data "aws_region" "current" {}

locals {
  # Provider 5 has no attribute "region", and provider 6 deprecates "name".
  region = split(".", data.aws_region.current.endpoint)[1]

  # Account, region and repository, when the image is in a private ECR repository.
  ecr_image = try(regex("^(\\d{12})\\.dkr\\.ecr\\.([a-z0-9-]+)\\.[^/]+/([^:@]+)", var.image), null)
  partition = split(":", aws_cloudwatch_log_group.this.arn)[1]

  # Resource -> the actions allowed on it.
  permissions = merge(
    {
      "${aws_cloudwatch_log_group.this.arn}:*" = ["logs:CreateLogStream", "logs:PutLogEvents"]
      (var.master_secret_arn)                  = ["secretsmanager:GetSecretValue"]
    },
    var.master_secret_kms_key_arn == null ? {} : { (var.master_secret_kms_key_arn) = ["kms:Decrypt"] },
    local.ecr_image == null ? {} : {
      "*" = tolist(["ecr:GetAuthorizationToken"])
      "arn:${local.partition}:ecr:${local.ecr_image[1]}:${local.ecr_image[0]}:repository/${local.ecr_image[2]}" = tolist([
        "ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer",
      ])
    },
  )

  names = {
    postgres = { host = "PGHOST", port = "PGPORT", user = "PGUSER", password = "PGPASSWORD", tls = "PGSSLMODE" }
    mysql    = { host = "MYSQL_HOST", port = "MYSQL_TCP_PORT", user = "MYSQL_USER", password = "MYSQL_PWD", tls = "MYSQL_SSL_MODE" }
  }[var.container.client]
  tls_mode = {
    postgres = var.verify_host_name ? "verify-full" : "verify-ca"
    mysql    = var.verify_host_name ? "VERIFY_IDENTITY" : "VERIFY_CA"
  }[var.container.client]

  # The certificates of all regions do not fit in a task definition. Amazon's public roots, which RDS Proxy needs,
  # vouch for anyone's domain, so they are trusted only while the host's name is verified.
  certificates    = jsondecode(file("${path.module}/rds-certificates.json"))
  database_region = try(regex("\\.([a-z]+(?:-[a-z]+)+-\\d+)\\.rds\\.amazonaws\\.com$", lower(var.host))[0], local.region)
  regional_roots  = try(values(local.certificates.regions[local.database_region]), [])
  default_roots   = join("", concat(local.regional_roots, var.verify_host_name ? [local.certificates.proxy] : []))

  environment = merge(var.container.environment, {
    (local.names.host) = var.host
    (local.names.port) = tostring(var.port)
    (local.names.user) = var.master_username
    (local.names.tls)  = local.tls_mode
    CA_CERTIFICATE     = var.ca_certificate == null ? local.default_roots : var.ca_certificate
  })
  secret_keys = merge({ (local.names.password) = var.password_key }, var.master_username == null ? { (local.names.user) = "username" } : {})
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/ecs/${var.family}"
  retention_in_days = var.log_retention_days
  tags              = var.tags
}

resource "aws_iam_role" "execution" {
  name_prefix          = "${substr(var.family, 0, 37)}-"
  description          = "Lets ECS start the task ${var.family}"
  permissions_boundary = var.permissions_boundary_arn
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs-tasks.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "execution" {
  name = "start-task"
  role = aws_iam_role.execution.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [for resource, actions in local.permissions : { Effect = "Allow", Action = actions, Resource = resource }]
  })
}

resource "aws_ecs_task_definition" "this" {
  family                   = var.family
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 256
  memory                   = 512
  execution_role_arn       = aws_iam_role.execution.arn
  tags                     = var.tags

  container_definitions = jsonencode([{
    name        = var.container.name
    image       = var.image
    essential   = true
    user        = var.container.client
    entryPoint  = ["/bin/sh", "-c"]
    command     = [var.container.script]
    environment = [for name, value in local.environment : { name = name, value = value } if value != null]
    secrets     = [for name, key in local.secret_keys : { name = name, valueFrom = "${var.master_secret_arn}:${key}::" }]

    logConfiguration = {
      logDriver = "awslogs"
      options = {
        awslogs-group         = aws_cloudwatch_log_group.this.name
        awslogs-region        = local.region
        awslogs-stream-prefix = var.container.name
      }
    }
  }])

  # Whatever runs this revision must find the role's rights already in place.
  depends_on = [aws_iam_role_policy.execution]

  lifecycle {
    precondition {
      condition     = var.ca_certificate != null || length(local.regional_roots) > 0
      error_message = "rds-rollout has no RDS certificates for ${local.database_region}. Set ca_certificate to the PEM text of that region's RDS certificate bundle."
    }
  }
}
