import type { CanaryStrategy } from '../../api/rollout.ts';

/** How many pods are wanted, and how far an update may stray from that. */
export interface Limits {
  replicas: number;
  maxSurge: number;
  maxUnavailable: number;
}

/** A part of the traffic or of the pods. Kept as a fraction so that pod counts come from whole-number arithmetic. */
export interface Share {
  weight: number;
  total: number;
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

export function mostPods({ replicas, maxSurge }: Limits): number {
  return replicas + maxSurge;
}

export function fewestAvailable({ replicas, maxUnavailable }: Limits): number {
  return Math.max(0, replicas - maxUnavailable);
}

/** The pods that a share of the traffic needs. */
export function need({ replicas }: Pick<Limits, 'replicas'>, { weight, total }: Share): number {
  return Math.ceil((replicas * weight) / total);
}

/** The fewest pods that a share can do with, when maxSurge leaves no room for its normal need. */
export function leastNeed({ replicas, maxUnavailable }: Limits, { weight, total }: Share): number {
  return Math.max(0, Math.floor((replicas * weight) / total) - maxUnavailable);
}

/** What is left for the other side. */
export function rest({ weight, total }: Share): Share {
  return { weight: total - weight, total };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

export function sum<T>(items: readonly T[], count: (item: T) => number): number {
  return items.reduce((total, item) => total + count(item), 0);
}
