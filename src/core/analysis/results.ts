// One metric's entry in a run's status: what it counts, and when it is due.
import type { Measurement, MetricResult } from '../../api/analysis.ts';
import { parseTime } from '../../api/time.ts';
import type { Limits } from './limits.ts';

/** One call to a provider, judged and ready to be stored. */
export interface Reading {
  metric: string;
  /** The turn that it was taken for. It counts only while the status is at that turn, and so only once. */
  turn: string;
  measurement: Measurement;
  state?: Record<string, string> | undefined;
  /** It settles the metric. */
  final?: boolean | undefined;
}

/** How much of a metric's history the status holds. The latest measurement always stays. */
export interface Retention {
  count: number;
  characters: number;
}

const RETRY_AFTER_ERROR_MS = 10_000;
export const SHORTEST_WAIT_MS = 1000;

export function pendingOf({ measurements }: MetricResult): Measurement | undefined {
  const last = measurements?.at(-1);
  return last?.finishedAt ? undefined : last;
}

/** Whether it has shown anything. A Job that is running counts, since one that watches for the whole update never ends. */
export function isMeasured(provider: string, result: MetricResult | undefined): boolean {
  return (
    result !== undefined && ((result.count ?? 0) > 0 || (provider === 'job' && pendingOf(result)?.phase === 'Running'))
  );
}

/** The number of the measurement that is pending, or else of the next. */
export function serialOf({ count = 0, error = 0 }: MetricResult): number {
  return count + error + 1;
}

/** Names the next call to the provider. It moves on when that call's reading is stored. */
export function turnOf(result: MetricResult): string {
  return `${serialOf(result)}@${pendingOf(result)?.resumeAt ?? ''}`;
}

export function dueAt(result: MetricResult, limits: Limits, runStartedAt: number): number {
  const last = result.measurements?.at(-1);
  if (!last) return runStartedAt + limits.initialDelayMs;
  const finishedAt = parseTime(last.finishedAt);
  if (finishedAt === undefined) return parseTime(last.resumeAt) ?? 0;
  const waitMs = last.phase === 'Error' ? RETRY_AFTER_ERROR_MS : (limits.intervalMs ?? 0);
  return finishedAt + Math.max(waitMs, SHORTEST_WAIT_MS);
}

export function withReading(result: MetricResult, { measurement, state }: Reading, retention: Retention): MetricResult {
  const earlier = result.measurements?.slice(0, pendingOf(result) ? -1 : undefined) ?? [];
  return compact({
    ...result,
    ...countersAfter(result, measurement.phase),
    measurements: retained([...earlier, measurement], retention),
    metadata: state ? { ...result.metadata, ...state } : result.metadata,
  });
}

/** Without the fields that are undefined or zero, so that it equals what the API server gives back. */
export function compact<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== 0)) as T;
}

/** An error is not a measurement that `count` counts. */
function countersAfter(result: MetricResult, phase: string): Partial<MetricResult> {
  const more = (counter: keyof MetricResult): number => Number(result[counter] ?? 0) + 1;
  const judged = { count: more('count'), consecutiveError: 0, consecutiveSuccess: 0 };
  switch (phase) {
    case 'Successful':
      return { ...judged, successful: more('successful'), consecutiveSuccess: more('consecutiveSuccess') };
    case 'Failed':
      return { ...judged, failed: more('failed') };
    case 'Inconclusive':
      return { ...judged, inconclusive: more('inconclusive') };
    case 'Error':
      return { error: more('error'), consecutiveError: more('consecutiveError'), consecutiveSuccess: 0 };
    default:
      return {};
  }
}

function retained(measurements: Measurement[], { count, characters }: Retention): Measurement[] {
  const kept = measurements.slice(-count);
  let size = JSON.stringify(kept).length;
  while (size > characters && kept.length > 1) size -= JSON.stringify(kept.shift()).length + 1;
  return kept;
}
