// Errors that come five at a time carry a fifth of the evidence that their number suggests. The same bursts make the
// canary's share of each window's errors vary five times as much as chance would, which is how they are measured.
//
// The estimate is (10 + Pearson's χ²) / (1 + degrees of freedom), kept from 1 to 100. So it starts by assuming bursts of
// 10, and needs data to believe in smaller ones.
import type { Window } from './likelihood.ts';

/** Running sums for a weighted fit of each window's excess errors to its variance. The slope is the true difference. */
export interface Scatter {
  /** Windows, of which one with few errors is a fraction. */
  weight: number;
  squares: number;
  excess: number;
  variance: number;
  /** Over `variance`, how much of `weight` the fit itself uses up. */
  leverage: number;
}

export const NO_SCATTER: Scatter = { weight: 0, squares: 0, excess: 0, variance: 0, leverage: 0 };

/** What is assumed before there is data. It counts as one window. */
const ASSUMED = 10;

/** The variance, in errors, at which a window counts in full. */
const FULL_WINDOW = 5;

/** A canary that breaks half way through scatters too, and must not be excused for it. */
const MOST = 100;

export function withWindow(scatter: Scatter, { canary, baseline }: Window): Scatter {
  const [total, bad] = [canary.total + baseline.total, canary.bad + baseline.bad];
  const share = canary.total / total;
  const variance = (bad * share * (1 - share) * (total - bad)) / (total - 1);
  if (!(variance > 0)) return scatter;
  const excess = canary.bad - bad * share;
  const weight = Math.min(1, variance / FULL_WINDOW);
  return {
    weight: scatter.weight + weight,
    squares: scatter.squares + (weight * excess ** 2) / variance,
    excess: scatter.excess + weight * excess,
    variance: scatter.variance + weight * variance,
    leverage: scatter.leverage + weight ** 2 * variance,
  };
}

/** How many errors count as one: 1 if they are independent, and about 5 if they come in fives. */
export function dispersionOf({ weight, squares, excess, variance, leverage }: Scatter): number {
  if (weight === 0) return ASSUMED;
  const unexplained = squares - excess ** 2 / variance;
  const freedom = weight - leverage / variance;
  return Math.min(Math.max((ASSUMED + unexplained) / (1 + freedom), 1), MOST);
}
