// Why a metric did not pass, in a phrase that fits a row of a list. The metric's own message has the counts and limits.

import type { Metric, MetricResult } from '../../api/analysis.ts';
import { quoted } from '../../api/words.ts';
import type { Ordering } from '../../lang/expr/syntax/ast.ts';
import { numbersIn, type Threshold, thresholdsOf } from './thresholds.ts';

const LONGEST_TEXT = 80;

const OPPOSITE: Record<Ordering, Ordering> = { '<': '>=', '<=': '>', '>': '<=', '>=': '<' };
const NEEDS: Record<Ordering, [words: string, isMet: (value: number, bound: number) => boolean]> = {
  '<': ['less than', (value, bound) => value < bound],
  '<=': ['at most', (value, bound) => value <= bound],
  '>': ['more than', (value, bound) => value > bound],
  '>=': ['at least', (value, bound) => value >= bound],
};
const ENDINGS: Record<string, string> = { Failed: 'failed', Error: 'could not be measured' };

/** `success-rate was 0.9786, needs at least 0.99`. No secret argument may have been filled into `metric`. */
export function describeOutcome(metric: Metric, { phase, message, measurements }: MetricResult): string {
  const name = shortened(metric.name);
  const last = measurements?.at(-1);
  // A metric can also end for want of measurements, and the last one then explains nothing.
  const decisive = last?.phase === phase ? last : undefined;
  if (decisive?.value && !decisive.message && (metric.successCondition || metric.failureCondition))
    return `${name} ${missedThreshold(metric, decisive.value, phase) ?? missedCondition(metric, decisive.value)}`;
  const reason = metric.provider.compare ? message : (decisive?.message ?? message);
  return `${name} ${ENDINGS[phase] ?? 'was inconclusive'}${reason ? `: ${reason}` : ''}`;
}

/** Undefined unless one comparison is certainly to blame. */
function missedThreshold(metric: Metric, value: string, phase: string): string | undefined {
  const { path, thresholds } = thresholdsOf(metric);
  const numbers = numbersIn(value, path);
  const missedIn = (condition: Threshold['condition']): string | undefined => {
    const missed = thresholds
      .filter((each) => each.condition === condition)
      .flatMap(({ operator, value: bound }) => {
        const [words, isMet] = NEEDS[condition === 'success' ? operator : OPPOSITE[operator]];
        const number = numbers.find((each) => !isMet(each, bound));
        return number === undefined ? [] : [`was ${rounded(number, bound)}, needs ${words} ${bound}`];
      });
    // In `result < 1 || result > 5` no bound alone is what it needs, and in `(a && b) || c` a missed `a` may not matter.
    const source = metric[`${condition}Condition`] ?? '';
    const isMixed = /&&|\band\b/.test(source) && /\|\||\bor\b/.test(source);
    return missed.length === 1 && !isMixed ? missed[0] : undefined;
  };
  if (phase !== 'Failed' || !metric.failureCondition) return missedIn('success');
  // The failure condition has decided, but the success condition says better what it needs.
  return missedIn('failure') && (missedIn('success') ?? missedIn('failure'));
}

/** Only the fraction is cut, and never so that 0.98999 reads as the 0.99 that it missed. */
function rounded(number: number, bound: number): number {
  const short = Math.abs(number) < 1000 ? Number(number.toPrecision(4)) : Math.round(number);
  return Math.sign(short - bound) === Math.sign(number - bound) ? short : number;
}

function missedCondition({ successCondition, failureCondition }: Metric, value: string): string {
  const rules = [
    successCondition && `needs ${quoted(successCondition.trim())}`,
    failureCondition && `fails if ${quoted(failureCondition.trim())}`,
  ];
  return `was ${shortened(value)}, ${rules.filter(Boolean).join(' and ')}`;
}

function shortened(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
