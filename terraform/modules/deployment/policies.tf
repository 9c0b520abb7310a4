# A role's inline policies share 10,240 characters, and it may have 10 managed policies of 6,144. So each role's
# statements are laid end to end and cut into policies, as lib/cdk/private/role-policies.ts does.

locals {
  # The margins are for a role's other inline policies, and for the JSON around a policy's statements.
  inline_characters  = 9200
  managed_characters = 6100

  policies = { for id, resource in local.filled.Resources : id => resource if resource.Type == "AWS::IAM::Policy" }

  # A long list of ECS clusters in a condition is shared out among copies of its statement.
  statements = {
    for id, policy in local.policies : id => flatten([
      for statement in policy.Properties.PolicyDocument.Statement : try([
        for clusters in chunklist([for cluster in statement.Condition.ArnLike["ecs:cluster"] : jsonencode(cluster)], local.clusters_in_a_statement) :
        merge(statement, { Condition = merge(statement.Condition, { ArnLike = { "ecs:cluster" = [for cluster in clusters : jsondecode(cluster)] } }) })
      ], [statement])
    ])
  }
  clusters_in_a_statement = floor(1500 / (45 + max(0, [for cluster in local.settings.ecs_clusters : length(cluster)]...)))

  # For each statement, the length of its JSON without resources, and then that of each resource, once CloudFormation
  # has put in the partition and the account. An ARN that only CloudFormation knows counts as 150 characters.
  sizes = {
    for id, statements in local.statements : id => [
      for statement in statements : [
        for part in split("\n", replace(replace(
          join("\n", [for part in concat([merge(statement, { Resource = [] })], try(statement.Resource, [])) : jsonencode(part)]),
          "/\\{\"Fn::Join\":\\[\"\",\\[|\\]\\]\\}/", ""), "/\",\\{\"Ref\":\"AWS::\\w+\"\\},\"/", "123456789012",
        )) : max(length(part) + 1, can(regex("\\{\"(Ref|Fn::)", part)) ? 150 : 0)
      ]
    ]
  }
  totals = { for id, statements in local.sizes : id => [for sizes in statements : sum(sizes)] }

  # A statement that is cut is repeated in the next policy, and a resource may reach past the cut.
  overlap = { for id, statements in local.sizes : id => max([for sizes in statements : sizes[0] + max(0, slice(sizes, 1, length(sizes))...)]...) }

  # Each resource of each statement, by the number of its policy. Number 0 is the inline policy.
  parts = {
    for id, statements in local.statements : id => {
      for part in flatten([
        for index, start in [for index in range(length(statements)) : sum(concat([0], slice(local.totals[id], 0, index)))] : [
          for place, resource in try(statements[index].Resource, [null]) : {
            statement = index
            resource  = resource
            policy = max(0, 1 + floor(
              (start + sum(slice(local.sizes[id][index], 0, place + 1)) - local.inline_characters + local.overlap[id]) /
              max(1, local.managed_characters - local.overlap[id])
            ))
          }
        ]
      ]) : part.policy => part...
    }
  }
  documents = {
    for id, policies in local.parts : id => {
      for number, parts in policies : number => {
        Version = "2012-10-17"
        Statement = [
          for index, resources in { for part in parts : part.statement => part.resource... } :
          merge(local.statements[id][index], { for key in ["Resource"] : key => resources if resources[0] != null })
        ]
      }
    }
  }
  fits_iam = alltrue([
    for id, documents in local.documents : length(documents) <= 11 && local.overlap[id] < local.inline_characters / 2
  ])

  policy_resources = merge([
    for id, policy in local.policies : merge(
      { (id) = merge(policy, { Properties = merge(policy.Properties, { PolicyDocument = try(local.documents[id]["0"], null) }) }) },
      {
        for number, document in local.documents[id] : "${id}AllowList${number}" => {
          Type       = "AWS::IAM::ManagedPolicy"
          Properties = { PolicyDocument = document, Roles = policy.Properties.Roles }
        } if number != "0"
      },
    )
  ]...)
}
