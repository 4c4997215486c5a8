// What the fields of a `compare` metric mean.
import type { Metric } from '../../api/analysis.ts';
import { durationMs } from '../../api/duration.ts';
import { type Criteria, DEFAULT_CRITERIA } from './judge.ts';

export type Compare = NonNullable<Metric['provider']['compare']>;
export type Counters = Compare['canary'];

export interface Settings extends Criteria {
  windowMs: number;
  lagMs: number;
  deadlineMs: number;
}

const DEFAULT_LAG = '30s';
const DEFAULT_DEADLINE = '1h';

/** The metric must be valid, with its arguments filled in. `comparisons` is how many its run has, to share alpha. */
export function settingsOf(metric: Metric, compare: Compare, comparisons: number): Settings {
  const tolerance = fractionOf(compare.tolerance);
  return {
    alpha: (fractionOf(compare.alpha) ?? DEFAULT_CRITERIA.alpha) / comparisons,
    beta: fractionOf(compare.beta) ?? DEFAULT_CRITERIA.beta,
    toleratedOddsRatio: tolerance === undefined ? DEFAULT_CRITERIA.toleratedOddsRatio : 1 + tolerance,
    cleanRate: fractionOf(compare.cleanRate) ?? DEFAULT_CRITERIA.cleanRate,
    windowMs: durationMs(metric.interval ?? '') as number,
    lagMs: durationMs(compare.lag ?? DEFAULT_LAG) as number,
    deadlineMs: durationMs(compare.deadline ?? DEFAULT_DEADLINE) as number,
  };
}

/** 0.05 for `5%`. Undefined for what is not a percentage. */
export function fractionOf(percentage: string | undefined): number | undefined {
  return percentage && /^\d+(\.\d+)?%$/.test(percentage) ? Number.parseFloat(percentage) / 100 : undefined;
}
