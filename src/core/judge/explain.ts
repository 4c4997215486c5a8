// The judge's finding as a measurement, in words and numbers.
import type { Outcome } from '../../api/analysis.ts';
import { type Finding, judge, type Ledger } from './judge.ts';
import type { Counts } from './likelihood.ts';
import type { Settings } from './settings.ts';

export interface Verdict {
  type: 'verdict';
  phase: Outcome;
  /** Whether it settles the whole metric. */
  final: boolean;
  value: string;
  message: string;
}

const PHASES = { worse: 'Failed', tolerable: 'Successful', clean: 'Successful', undecided: 'Inconclusive' } as const;

/** Until it is final it is Inconclusive, so a run that is cut short has passed nothing. */
export function verdictOn(ledger: Ledger, settings: Settings, note?: string): Verdict {
  const finding = judge(ledger, settings);
  const isLate = ledger.windows * settings.windowMs >= settings.deadlineMs;
  const sentences = [
    `${conclusion(finding, settings, isLate)}: ${observed(ledger)}${note ? ` (${note})` : ''}`,
    `${strength(finding, settings)}, ${allowance(finding)}`,
  ];
  return {
    type: 'verdict',
    phase: PHASES[finding.verdict],
    final: finding.verdict !== 'undecided' || isLate,
    value: `canary ${ledger.canary.bad}/${ledger.canary.total}, baseline ${ledger.baseline.bad}/${ledger.baseline.total}`,
    message: sentences.join('. '),
  };
}

function conclusion({ verdict }: Finding, { toleratedOddsRatio, cleanRate }: Settings, isLate: boolean): string {
  switch (verdict) {
    case 'worse':
      return 'the canary is worse than the baseline';
    case 'tolerable':
      return `the canary is less than ${percent(toleratedOddsRatio - 1)} worse than the baseline`;
    case 'clean':
      return `the canary's rate of bad requests is below ${percent(cleanRate)}`;
    case 'undecided':
      return isLate ? 'no verdict by the deadline, so give it more traffic, time or tolerance' : 'no verdict yet';
  }
}

function observed({ canary, baseline, windows }: Ledger): string {
  const span = `${windows} ${windows === 1 ? 'window' : 'windows'}`;
  return `in ${span} the canary had ${shareOf(canary)} and the baseline ${shareOf(baseline)}`;
}

function shareOf({ total, bad }: Counts): string {
  return total === 0 ? 'no requests' : `${bad} bad of ${total} (${percent(bad / total)})`;
}

function strength({ verdict, evidence }: Finding, { alpha, beta }: Settings): string {
  const toFail = `to fail is ${figure(evidence.toFail)} (${figure(1 / alpha)} is needed)`;
  const toPass = `to pass is ${figure(evidence.toPass)} (${figure(1 / beta)} is needed)`;
  if (verdict === 'undecided') return `The evidence ${toFail} and ${toPass}`;
  return `The evidence ${verdict === 'worse' ? toFail : toPass}`;
}

function allowance({ dispersion }: Finding): string {
  return dispersion < 1.05 ? 'with no sign of bursts' : `allowing for bursts of ${figure(dispersion)}`;
}

function percent(fraction: number): string {
  return `${Number((100 * fraction).toPrecision(3))}%`;
}

function figure(number: number): string {
  return number > 1e7 ? 'over 10 million' : String(Number(number.toFixed(number < 100 ? 1 : 0)));
}
