// When a metric ends, and how.

import type { AnalysisRun, Metric, MetricResult, Outcome } from '../../api/analysis.ts';
import { EXPERIMENT } from '../../api/kinds.ts';
import { ANALYSIS_TYPE } from '../../api/labels.ts';
import { controllerOf } from '../../api/objects.ts';
import { quoted } from '../../api/words.ts';
import type { Item } from './agenda.ts';
import type { Limits } from './limits.ts';
import { isMeasured } from './results.ts';

export interface Verdict {
  phase: Outcome;
  message?: string | undefined;
}

/** With no secret argument filled in. */
type Conditions = Pick<Metric, 'successCondition' | 'failureCondition'>;

/** Undefined while the metric must go on. A limit that is broken outranks any success. */
export function verdictOn(result: MetricResult, limits: Limits, conditions: Conditions): Verdict | undefined {
  const { count = 0, failed = 0, inconclusive = 0, consecutiveError = 0, consecutiveSuccess = 0 } = result;
  const broken = (phase: Outcome, tally: string, limit: keyof Limits): Verdict => ({
    phase,
    message: `${tally}, above ${limit} (${limits[limit]})${lastOf(result, conditions)}`,
  });
  if (limits.failureLimit >= 0 && failed > limits.failureLimit) {
    return broken('Failed', some(failed, 'failed measurement'), 'failureLimit');
  }
  if (inconclusive > limits.inconclusiveLimit && !limits.awaitsVerdict) {
    return broken('Inconclusive', some(inconclusive, 'inconclusive measurement'), 'inconclusiveLimit');
  }
  if (consecutiveError > limits.consecutiveErrorLimit) {
    return broken('Error', `${some(consecutiveError, 'error')} in a row`, 'consecutiveErrorLimit');
  }
  const streak = limits.consecutiveSuccessLimit;
  if (streak > 0 && consecutiveSuccess >= streak) return { phase: 'Successful' };
  if (limits.count === undefined || count < limits.count) return undefined;
  if (streak === 0) return { phase: 'Successful' };
  const message = `${some(count, 'measurement')} did not reach consecutiveSuccessLimit (${streak})`;
  return { phase: 'Inconclusive', message };
}

/** For a metric that is within its limits when the run ends. One with a count, or at a gate, was meant to prove something. */
export function verdictWhenCutShort(
  result: MetricResult,
  { provider, limits: { count, awaitsVerdict } }: Item,
  run: AnalysisRun,
): Verdict {
  if (awaitsVerdict) return { phase: 'Inconclusive', message: 'the run ended before the comparison had a verdict' };
  const hasWatched = count === undefined && !isGate(run) && isMeasured(provider, result);
  if (result.successful || hasWatched) return { phase: 'Successful' };
  return { phase: 'Inconclusive', message: 'the run ended before any measurement had succeeded' };
}

/** Whether an update or an Experiment moves on once the run is Successful. */
function isGate(run: AnalysisRun): boolean {
  const role = run.metadata.labels?.[ANALYSIS_TYPE];
  return controllerOf(run)?.kind === EXPERIMENT.kind || (role !== undefined && role !== 'Background');
}

function lastOf({ measurements }: MetricResult, { successCondition, failureCondition }: Conditions): string {
  const { message, value } = measurements?.at(-1) ?? {};
  if (message) return `; the last: ${message}`;
  if (!value) return '';
  const rules = [
    successCondition && `success is ${quoted(successCondition.trim())}`,
    failureCondition && `failure is ${quoted(failureCondition.trim())}`,
  ].filter(Boolean);
  return `; the last value was ${value}${rules.length > 0 ? `, where ${rules.join(' and ')}` : ''}`;
}

function some(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
