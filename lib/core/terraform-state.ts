import { shellCommand } from './shell';

export interface SwitchedInstance {
  /** The production name. */
  name: string;
  /** The resource id of the instance that has lost the name, which is what Terraform's state holds. */
  oldResourceId: string;
}

/**
 * One shell line for each `aws_db_instance`, which Terraform finds by resource id and so follows to its new name. The line
 * looks up the resource's address in the state. Aurora's resources are found by name, and need none.
 */
export function terraformCommands(instances: readonly SwitchedInstance[]): string[] {
  return instances.map(({ name, oldResourceId }) =>
    [
      `address=$(${shellCommand(['terraform', 'state', 'list', `-id=${oldResourceId}`])})`,
      'terraform state rm "$address"',
      `terraform import "$address" ${shellCommand([name])}`,
    ].join(' && '),
  );
}
