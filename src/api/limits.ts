import type { CanaryStrategy } from './rollout.ts';

/** How many pods are wanted, and how far an update may stray from that. */
export interface Limits {
  replicas: number;
  maxSurge: number;
  maxUnavailable: number;
}

export function limitsOf(canary: Pick<CanaryStrategy, 'maxSurge' | 'maxUnavailable'>, replicas: number): Limits {
  const maxSurge = resolve(canary.maxSurge ?? '25%', replicas, Math.ceil);
  const maxUnavailable = resolve(canary.maxUnavailable ?? '25%', replicas, Math.floor);
  // With no room either way, nothing could ever move.
  return { replicas, maxSurge, maxUnavailable: maxSurge === 0 && maxUnavailable === 0 ? 1 : maxUnavailable };
}

function resolve(limit: number | string, replicas: number, round: (pods: number) => number): number {
  if (typeof limit === 'number') return limit;
  // As in Argo Rollouts, a string is a percentage even without its sign.
  return round((replicas * Number.parseInt(limit, 10)) / 100);
}
