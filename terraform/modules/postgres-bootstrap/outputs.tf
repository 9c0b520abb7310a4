output "task_definition_arn" {
  description = "ARN of the task definition, with its revision, for a task of the request."
  value       = module.task.task_definition_arn
}

output "family" {
  description = "Family of the task definition, which the workflow must be allowed to run."
  value       = module.task.family
}

output "execution_role_arn" {
  description = "ARN of the execution role, which the workflow must be allowed to pass."
  value       = module.task.execution_role_arn
}

output "log_group_name" {
  description = "Name of the log group that holds psql's messages."
  value       = module.task.log_group_name
}
