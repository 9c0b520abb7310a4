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

  names = var.connection_variables
  environment = merge(var.container.environment, {
    (local.names.host) = var.host
    (local.names.port) = tostring(var.port)
    (local.names.user) = var.master_username
    CA_CERTIFICATE     = var.ca_certificate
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
    user        = var.container.user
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
}
