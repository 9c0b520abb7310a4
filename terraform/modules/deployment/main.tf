data "aws_caller_identity" "current" {}

data "aws_partition" "current" {}

data "aws_region" "current" {}

locals {
  # Provider 5 has no attribute "region", and provider 6 warns of "name" and "id".
  region = split(".", data.aws_region.current.endpoint)[1]
}

# CloudFormation takes a template of this size, and the functions' code, only from S3.
resource "aws_s3_bucket" "assets" {
  bucket_prefix = "rds-rollout-assets-"
  force_destroy = true
  tags          = var.tags

  # Everything else depends on the bucket, so nothing is made while one of these fails.
  lifecycle {
    precondition {
      condition     = local.is_built
      error_message = "This copy of the module is not built: take source from a release's archive or npm package, or run \"npm ci\" in this clone."
    }
    precondition {
      condition     = var.account == null || var.account == data.aws_caller_identity.current.account_id
      error_message = "account is ${coalesce(var.account, "null")}, but the provider is in account ${data.aws_caller_identity.current.account_id}. Pass the module a provider for that account."
    }
    precondition {
      condition     = var.region == null || var.region == local.region
      error_message = "region is ${coalesce(var.region, "null")}, but the provider is in ${local.region}. Pass the module a provider for that region."
    }
    precondition {
      condition     = length(local.conflicts) == 0
      error_message = try(nonsensitive(join(" ", local.conflicts)), join(" ", local.conflicts))
    }
    precondition {
      condition     = length(jsonencode(var.presets)) <= 100 * 1024
      error_message = "presets come to over 100 KiB. Move long overrides into the task definitions, or use two deployments."
    }
    precondition {
      condition     = local.fits_iam
      error_message = "The allow-lists, such as databases, are too long for the policies that IAM lets a role have. Put patterns, such as \"shop-*\", in place of names."
    }
  }
}

resource "aws_s3_bucket_public_access_block" "assets" {
  bucket                  = aws_s3_bucket.assets.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

# Each key is a digest of the content, so a new release is a change to the stack.
resource "aws_s3_object" "function" {
  for_each = toset([for file in fileset(local.built, "functions/*.zip") : basename(file) if local.kind == "workflow"])

  bucket = aws_s3_bucket.assets.id
  key    = each.key
  source = "${local.built}/functions/${each.key}"

  # An S3 object takes at most 10 tags, and the provider may have more.
  override_provider {
    default_tags {
      tags = {}
    }
  }

  lifecycle {
    # A rollback needs the old code, so that goes only once the stack has been updated.
    create_before_destroy = true
    # The module's folder differs from one checkout to the next.
    ignore_changes = [source]
  }
}

resource "aws_s3_object" "template" {
  bucket  = aws_s3_bucket.assets.id
  key     = "${sha256(local.template)}.json"
  content = local.template

  # An S3 object takes at most 10 tags, and the provider may have more.
  override_provider {
    default_tags {
      tags = {}
    }
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_cloudformation_stack" "deployment" {
  name         = var.stack_name
  template_url = "https://${aws_s3_bucket.assets.id}.s3.${local.region}.${data.aws_partition.current.dns_suffix}/${aws_s3_object.template.key}"
  capabilities = ["CAPABILITY_NAMED_IAM"]
  tags         = var.tags

  parameters = {
    AssetBucket    = aws_s3_bucket.assets.id
    TemplateDigest = sha256(local.template)
  }

  depends_on = [aws_s3_object.function]
}
