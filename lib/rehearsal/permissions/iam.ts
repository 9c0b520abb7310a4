import { SCRIPT_ROLE_PATH } from '../../core/tasks/built-in-scripts';
import { Deployment, type Home, type Template } from '../deployment';
import type { AccessCheck, Context } from '../model';
import type { PolicyJudge } from '../model/iam/simulation';
import { type PolicyDocument, type Role, rolesIn } from './roles';
import { isAllowed } from './simulator';

/** A stack with the role that the workflow assumes. What is left out of `account` and `roleName` matches any. */
export interface TargetRoleStack {
  template: Template;
  account?: string;
  roleName?: string;
  /** Where its built-in scripts run. @default the workflow's */
  region?: string;
}

export const deploymentOf = ({ template, account, region }: TargetRoleStack, home: Home): Deployment =>
  new Deployment(template, { ...home, account: account ?? home.account, region: region ?? home.region });

export interface Permissions {
  targetRoles?: readonly TargetRoleStack[];
  /** What the boundary of each role that has one allows. @default everything */
  boundary?: PolicyDocument;
}

const TRUSTS_ANYONE = {
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Principal: { AWS: '*' }, Action: 'sts:AssumeRole' }],
};

/** Judges calls by the policies of a deployment and of its target roles. Callers that it does not know may do anything. */
export class Iam {
  readonly #deployment: Deployment;
  readonly #targets: readonly TargetRoleStack[];
  readonly #boundary?: PolicyDocument;
  readonly #notes: string[];
  readonly #roles: Map<string, Role | undefined>;
  readonly #verdicts = new Map<string, boolean | undefined>();
  #queue: Promise<unknown> = Promise.resolve();

  /** @param notes Gets each denial, since a step may carry on after one. */
  constructor(deployment: Deployment, { targetRoles = [], boundary }: Permissions, notes: string[]) {
    this.#deployment = deployment;
    this.#targets = targetRoles;
    this.#boundary = boundary;
    this.#notes = notes;
    this.#roles = new Map(rolesIn(deployment, boundary).map((role) => [role.arn, role]));
  }

  /** The first check that fails. Answers come in the order of the questions, so a rehearsal always goes the same way. */
  firstDenied(caller: Context, checks: readonly AccessCheck[]): Promise<AccessCheck | undefined> {
    return this.#inTurn(() => this.#firstDenied(caller, checks));
  }

  /** What IAM's policy simulator is told of a role. Undefined for a role that no template describes. */
  judgePolicies(...[roleArn, check, extraPolicies]: Parameters<PolicyJudge>): ReturnType<PolicyJudge> {
    const role = this.#roleAt(roleArn);
    if (!role) return undefined;
    const allows = async (policies: PolicyDocument[]): Promise<boolean> =>
      (await isAllowed({ ...role, policies, boundary: undefined }, check)) !== false;
    return this.#inTurn(async () => {
      const byBoundary = role.boundary && (await allows([role.boundary]));
      const byRole = await allows([...role.policies, ...extraPolicies.map((text) => JSON.parse(text))]);
      return { isAllowed: byRole && byBoundary !== false, byBoundary };
    });
  }

  #inTurn<T>(ask: () => Promise<T>): Promise<T> {
    const answer = this.#queue.then(ask);
    this.#queue = answer.catch(() => undefined);
    return answer;
  }

  async #firstDenied(caller: Context, checks: readonly AccessCheck[]): Promise<AccessCheck | undefined> {
    const role = this.#roleAt(caller.principal);
    if (!role) return undefined;
    const global = {
      'aws:userid': `AROAEXAMPLE:${caller.sessionName ?? 'rehearsal'}`,
      'aws:RequestedRegion': caller.region,
    };
    for (const check of checks) {
      if ((await this.#verdict(role, { ...check, context: { ...global, ...check.context } })) !== false) continue;
      const who = role.code ? `the function ${role.code}` : role.arn;
      this.#note(`Denied: ${who} may not call ${check.action} on ${check.resource}.`);
      return check;
    }
    return undefined;
  }

  async #verdict(role: Role, check: AccessCheck): Promise<boolean | undefined> {
    const key = JSON.stringify([role.arn, check]);
    if (!this.#verdicts.has(key)) this.#verdicts.set(key, await isAllowed(role, check, this.#resourcePolicy(check)));
    return this.#verdicts.get(key);
  }

  #resourcePolicy({ action, resource }: AccessCheck): PolicyDocument | undefined {
    return action === 'sts:AssumeRole' ? (this.#roleAt(resource)?.trust ?? TRUSTS_ANYONE) : undefined;
  }

  #roleAt(arn: string): Role | undefined {
    if (!this.#roles.has(arn) && arn.includes(':role/')) {
      const [account = '', name] = [arn.split(':')[4], arn.split('/').at(-1)];
      const target = this.#targets.find(
        (stack) => (stack.account ?? account) === account && (stack.roleName ?? name) === name,
      );
      const roles = target ? rolesIn(deploymentOf({ ...target, account }, this.#deployment.home), this.#boundary) : [];
      const role = roles.find((found) => !found.arn.includes(`:role${SCRIPT_ROLE_PATH}`));
      if (!role) this.#note(`No --config describes ${arn}, so it lets the workflow in and allows everything.`);
      this.#roles.set(arn, role && { ...role, arn });
    }
    return this.#roles.get(arn);
  }

  #note(text: string): void {
    if (!this.#notes.includes(text)) this.#notes.push(text);
  }
}
