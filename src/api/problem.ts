/** Why a Rollout cannot run as written. */
export interface Problem {
  /** The field, from the object's root: `['spec', 'strategy', 'canary', 'steps', 0]`. */
  path: readonly (string | number)[];
  /** The cause and then the fix: `is 120, above the total of 100; use a weight from 0 to 100`. */
  message: string;
}

/** `spec.strategy.canary.steps[0].setWeight: is 120, …` */
export function describeProblem({ path, message }: Problem): string {
  const field = path.map((part, i) => (typeof part === 'number' ? `[${part}]` : i > 0 ? `.${part}` : part)).join('');
  return `${field}: ${message}`;
}
