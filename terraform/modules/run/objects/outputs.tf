output "approval" {
  description = "The variable, with every attribute of its type and no other."
  value       = var.approval
}

output "ecs" {
  description = "The variable, with every attribute of its type and no other."
  value       = var.ecs
}

output "tasks" {
  description = "The variable, with every attribute of its type and no other."
  value       = var.tasks
}
