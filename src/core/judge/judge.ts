// A sequential comparison of canary and baseline, which may be read after every window.
// docs/reference/judge.md has its error rates.
//
// In one window the canary has n requests and the baseline m. Of the e bad ones, c are the canary's. If the canary's odds
// of a bad request are ψ times the baseline's, c follows Fisher's noncentral hypergeometric distribution, whatever the
// error rate is and however traffic was split. Each window adds to one log likelihood ratio for each multiplier g:
//
// Z(ψ) = Σ over j of C(n, j) · C(m, e − j) · ψ^j
// L[g] += c · ln g − ln Z(ψ₀ · g) + ln Z(ψ₀)
// E = the mean over g of exp(L[g] / φ)
//
// To fail a canary, ψ₀ is 1, g is each of WORSE, and E must reach 1/alpha. To pass one, ψ₀ is the tolerated odds ratio, g
// is each of BETTER, and the mean of E and E′ must reach 1/beta. E′ is the same for the canary alone: a binomial rate of
// each of CLEANER times `cleanRate`, against `cleanRate`. Failing wins a tie.
//
// With independent requests and φ = 1, E does not grow in expectation while ψ₀ is true. So by Ville's inequality it reaches
// 1/alpha with a chance of at most alpha, however often it is read. A larger φ only makes that less likely. φ allows for
// bursts, and dispersion.ts estimates it. Since it is an estimate, the bounds under bursts rest on simulation and not on
// proof.
import { dispersionOf, NO_SCATTER, type Scatter, withWindow } from './dispersion.ts';
import { type Counts, logLikelihoodRatios, logRateRatios, type Window } from './likelihood.ts';

export interface Criteria {
  /** The chance of failing a canary that is no worse. */
  alpha: number;
  /** The chance of passing one that is beyond both of the bounds below. */
  beta: number;
  toleratedOddsRatio: number;
  /** A share of bad requests that passes whatever the baseline's is. 0 for none. */
  cleanRate: number;
}

export const DEFAULT_CRITERIA: Criteria = { alpha: 0.05, beta: 0.05, toleratedOddsRatio: 1.5, cleanRate: 0.001 };

/** All that is kept of the windows so far. */
export interface Ledger extends Window {
  windows: number;
  /** Log likelihood ratios, one for each multiplier. */
  worse: number[];
  tolerable: number[];
  clean: number[];
  scatter: Scatter;
}

// A stored ledger is in this order, so a change here needs a new version of the state.
const WORSE = [1.25, 1.5, 2, 3, 5, 10];
const BETTER = [1.1, 1.25, 1.5, 2, 4].map((g) => 1 / g);
const CLEANER = [1 / 2, 1 / 10, 1 / 100];

export const EMPTY_LEDGER: Ledger = {
  windows: 0,
  canary: { total: 0, bad: 0 },
  baseline: { total: 0, bad: 0 },
  worse: WORSE.map(() => 0),
  tolerable: BETTER.map(() => 0),
  clean: CLEANER.map(() => 0),
  scatter: NO_SCATTER,
};

export function record(ledger: Ledger, window: Window, { toleratedOddsRatio, cleanRate }: Criteria): Ledger {
  return {
    windows: ledger.windows + 1,
    canary: together(ledger.canary, window.canary),
    baseline: together(ledger.baseline, window.baseline),
    worse: added(ledger.worse, logLikelihoodRatios(window, 1, WORSE)),
    tolerable: added(ledger.tolerable, logLikelihoodRatios(window, toleratedOddsRatio, BETTER)),
    clean: cleanRate > 0 ? added(ledger.clean, logRateRatios(window.canary, cleanRate, CLEANER)) : ledger.clean,
    scatter: withWindow(ledger.scatter, window),
  };
}

export interface Finding {
  verdict: 'worse' | 'tolerable' | 'clean' | 'undecided';
  /** Each starts at 1, and settles the matter at 1/alpha or 1/beta. */
  evidence: { toFail: number; toPass: number };
  dispersion: number;
}

export function judge(ledger: Ledger, { alpha, beta, cleanRate }: Criteria): Finding {
  const dispersion = dispersionOf(ledger.scatter);
  const toFail = evidenceIn(ledger.worse, dispersion);
  const [tolerable, clean] = [evidenceIn(ledger.tolerable, dispersion), evidenceIn(ledger.clean, dispersion)];
  // The two ways to pass share beta.
  const toPass = cleanRate > 0 ? (tolerable + clean) / 2 : tolerable;
  const pass = clean > tolerable ? 'clean' : 'tolerable';
  const verdict = toFail >= 1 / alpha ? 'worse' : toPass >= 1 / beta ? pass : 'undecided';
  return { verdict, evidence: { toFail, toPass }, dispersion };
}

/** To divide the logs is to count `dispersion` requests as one. */
export function evidenceIn(logRatios: readonly number[], dispersion: number): number {
  return logRatios.reduce((sum, log) => sum + Math.exp(log / dispersion), 0) / logRatios.length;
}

function together(a: Counts, b: Counts): Counts {
  return { total: a.total + b.total, bad: a.bad + b.bad };
}

function added(sums: readonly number[], terms: readonly number[]): number[] {
  return sums.map((sum, i) => sum + (terms[i] ?? 0));
}
