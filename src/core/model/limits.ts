import type { Limits } from '../../api/limits.ts';

/** A part of the traffic or of the pods. Kept as a fraction so that pod counts come from whole-number arithmetic. */
export interface Share {
  weight: number;
  total: number;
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
