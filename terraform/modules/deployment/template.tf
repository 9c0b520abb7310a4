# The files in built/ are the CDK app's template, with expressions where its settings go. scripts/terraform makes them.

locals {
  built    = "${path.module}/built"
  is_built = fileexists("${local.built}/templates/workflow.tftpl")
  kind     = var.target_role == null ? "workflow" : "target_role"
  filled = jsondecode(
    local.is_built ? templatefile("${local.built}/templates/${local.kind}.tftpl", { settings = local.settings }) : "{\"Resources\":{}}"
  )

  # A role's inline policies share 10,240 characters, and it may have 10 managed policies of 6,144. So a statement with
  # a long list of resources is spread over managed policies, as lib/cdk/private/role-policies.ts does.
  policies = { for id, resource in local.filled.Resources : id => resource if resource.Type == "AWS::IAM::Policy" }
  statements = {
    for id, policy in local.policies : id => [
      for statement in policy.Properties.PolicyDocument.Statement : {
        statement  = statement
        frame_size = length(jsonencode(merge(statement, { Resource = [] })))
        # The length of each ARN once CloudFormation has put in the partition and the account.
        sizes = [
          for resource in split("\n", replace(replace(
            join("\n", [for resource in statement.Resource : jsonencode(resource)]),
            "/\\{\"Fn::Join\":\\[\"\",\\[|\\]\\]\\}/", ""), "/\",\\{\"Ref\":\"AWS::\\w+\"\\},\"/", "123456789012",
          )) : length(resource) + 1
        ]
      }
    ]
  }
  inline = { for id, items in local.statements : id => [for item in items : item if sum(item.sizes) <= 1200] }
  spread = {
    for id, items in local.statements : id => flatten([
      for item in items : [
        for part in chunklist([for resource in item.statement.Resource : jsonencode(resource)], max(1, floor((6000 - item.frame_size) / max(item.sizes...)))) :
        merge(item.statement, { Resource = [for resource in part : jsondecode(resource)] })
      ] if sum(item.sizes) > 1200
    ])
  }
  # The margin is for a role's other inline policies, and for ARNs that only CloudFormation knows.
  fits_iam = alltrue([
    for id, items in local.inline :
    length(local.spread[id]) <= 10 && sum(concat([0], [for item in items : item.frame_size + sum(item.sizes)])) <= 9500
  ])

  template = jsonencode(merge(local.filled, {
    Resources = merge(
      local.filled.Resources,
      {
        for id, policy in local.policies : id => merge(policy, {
          Properties = merge(policy.Properties, {
            PolicyDocument = merge(policy.Properties.PolicyDocument, { Statement = local.inline[id][*].statement })
          })
        })
      },
      merge([
        for id, policy in local.policies : {
          for index, statement in local.spread[id] : "${id}AllowList${index + 1}" => {
            Type = "AWS::IAM::ManagedPolicy"
            Properties = {
              PolicyDocument = merge(policy.Properties.PolicyDocument, { Statement = [statement] })
              Roles          = policy.Properties.Roles
            }
          }
        }
      ]...),
    )
  }))
}
