// The PromQL that counts one window's requests, and what its answer means.
//
// `increase()` will not do: it extrapolates, so neighbouring windows overlap, and it misses a new series' first sample,
// which is where a canary's first errors are. Here each series counts from its last sample before the window to its last
// one inside it, so every request falls in one window.
//
// A missed scrape moves its requests to the window of the next sample. A counter reset loses the part of its window that
// came before it, and a sample that arrives later than `lag` is lost.
import type { Counts, Window } from './likelihood.ts';
import type { Compare, Counters } from './settings.ts';

/** A series that has been silent for longer than this is taken for a new one. */
const LOOKBACK = '1h';

/** Beyond this the counters are not of requests, and the sums would take too long. */
const MOST_REQUESTS = 1e10;

export const LABEL = 'serin_count';

/** To be evaluated at the window's end. It is one query, so that all its parts see the same samples. */
export function windowQuery({ canary, baseline }: Compare, windowMs: number): string {
  const inside = (selector: string): string => `${selector.trim()}[${windowMs}ms]`;
  const before = (selector: string): string => `last_over_time(${selector.trim()}[${LOOKBACK}] offset ${windowMs}ms)`;
  // A series that is new, or was reset, counts from zero.
  const rise = (selector: string): string => {
    const [start, end] = [before(selector), `last_over_time(${inside(selector)})`];
    return `sum((${end} - ${start} and min_over_time(${inside(selector)}) >= ${start}) or ${end})`;
  };
  const parts = {
    history: `count(${before(baseline.total)})`,
    canaryTotal: rise(canary.total),
    canaryPart: rise(partOf(canary)),
    baselineTotal: rise(baseline.total),
    baselinePart: rise(partOf(baseline)),
  };
  return Object.entries(parts)
    .map(([name, query]) => `label_replace(${query}, "${LABEL}", "${name}", "", "")`)
    .join(' or ');
}

function partOf({ bad, good }: Counters): string {
  return (bad || good) as string;
}

export interface Reading {
  window: Window;
  /** What a person should know of a selector that matched nothing. */
  note?: string;
}

const NOTHING: Counts = { total: 0, bad: 0 };

/** Reads the answer to `windowQuery`, by each series' LABEL. Throws if the selectors cannot be right. */
export function readWindow(compare: Compare, answer: ReadonlyMap<string, number>): Reading {
  // With no earlier samples, as in a Prometheus that has just started, every counter would seem new and count whole.
  if (!answer.has('history')) {
    return { window: { canary: NOTHING, baseline: NOTHING }, note: 'baseline.total matches no series' };
  }
  if (compare.baseline.good && answer.has('baselineTotal') && !answer.has('baselinePart')) {
    throw new Error(
      'baseline.good matches no series, though baseline.total does; check that the histogram has that bucket',
    );
  }
  const window = {
    canary: countsOf(compare.canary, answer.get('canaryTotal'), answer.get('canaryPart')),
    baseline: countsOf(compare.baseline, answer.get('baselineTotal'), answer.get('baselinePart')),
  };
  const silent = ['canary', 'baseline'].find((side) => !answer.has(`${side}Total`));
  if (silent) return { window, note: `${silent}.total has no samples in the last window` };
  return answer.has('canaryPart') || answer.has('baselinePart')
    ? { window }
    : { window, note: 'bad matches no series yet' };
}

function countsOf({ good }: Counters, all = 0, part = 0): Counts {
  if (![all, part].every((count) => count >= 0 && count <= MOST_REQUESTS)) {
    throw new Error(`a window has ${all} and ${part} requests; select counters of requests, not gauges or sums`);
  }
  const total = Math.round(all);
  // A reset can leave the two a little out of step.
  const some = Math.min(Math.round(part), total);
  return { total, bad: good ? total - some : some };
}
