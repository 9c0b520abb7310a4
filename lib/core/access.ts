/** One call, as IAM is asked about it. */
export interface AccessQuestion {
  action: string;
  resource: string;
  /** The condition keys that the real call will have. */
  context: Readonly<Record<string, string | readonly string[]>>;
}

/** What IAM's policy simulator says of one call. */
export interface AccessAnswer {
  isAllowed: boolean;
  isDeniedByBoundary: boolean;
  isDeniedByOrganization: boolean;
  /** Condition keys that a policy tests, and that the question lacks. */
  missingKeys: string[];
}
