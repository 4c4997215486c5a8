// Feeds the judge with windows of counts from Prometheus.

import { checkCompare } from '../../core/analysis/check-compare.ts';
import type { Observation } from '../../core/analysis/observation.ts';
import { NOT_SHOWN, rethrowAsSafe, SafeError } from '../../core/analysis/safe-error.ts';
import { LABEL, type Reading, readWindow, windowQuery } from '../../core/judge/counting.ts';
import { verdictOn } from '../../core/judge/explain.ts';
import { EMPTY_LEDGER, record } from '../../core/judge/judge.ts';
import { type Progress, progressIn, stateOf } from '../../core/judge/progress.ts';
import { type Compare, type Settings, settingsOf } from '../../core/judge/settings.ts';
import type { Http } from '../../http/client.ts';
import type { Provider, Task, Tools } from '../provider.ts';
import { queryPrometheus } from './prometheus/query.ts';

/** How many windows one measurement may catch up on, after errors or a controller's absence. */
const MOST_WINDOWS = 20;

export function compareProvider(http: Http): Provider {
  return {
    async measure(task, tools) {
      const compare = task.metric.provider.compare as Compare;
      const settings = checkedSettings(task, compare);
      const now = tools.clock.now();
      const progress = safely(() => progressIn(task.state)) ?? { through: Math.floor(now), ledger: EMPTY_LEDGER };
      const read = (end: number): Promise<Reading> => readAt(http, compare, settings.windowMs, end, tools);
      const observation = await advance(progress, settings, now, read);
      // The judge is given numbers alone, so its words are never the server's.
      const value = observation.type === 'verdict' ? observation.value : undefined;
      return { ...observation, safe: { message: observation.message, value } };
    },
  };
}

/** Only now are the arguments in the provider's fields known. */
function checkedSettings({ run, metric }: Task, compare: Compare): Settings {
  const [problem] = checkCompare(metric);
  if (problem) throw new SafeError(`${problem.path.join('.')} ${problem.message}`);
  return settingsOf(metric, compare, run.spec.metrics.filter(({ provider }) => provider.compare).length);
}

/** Windows are of one length and follow each other, so the verdict does not depend on when they are read. */
async function advance(
  progress: Progress,
  settings: Settings,
  now: number,
  read: (end: number) => Promise<Reading>,
): Promise<Exclude<Observation, { type: 'result' }>> {
  const { windowMs, lagMs } = settings;
  const due = Math.min(Math.floor((now - lagMs - progress.through) / windowMs), MOST_WINDOWS);
  if (due < 1) {
    const resumeAt = progress.through + windowMs + lagMs;
    return { type: 'pending', resumeAt, message: 'waiting for a window of traffic', figures: stateOf(progress) };
  }
  let { through, ledger } = progress;
  for (let taken = 1; ; taken++) {
    through += windowMs;
    const { window, note } = await read(through);
    ledger = record(ledger, window, settings);
    const verdict = verdictOn(ledger, settings, note);
    if (verdict.final || taken === due) return { ...verdict, figures: stateOf({ through, ledger }) };
  }
}

async function readAt(http: Http, compare: Compare, windowMs: number, end: number, tools: Tools): Promise<Reading> {
  const query = windowQuery(compare, windowMs);
  const { series, warnings } = await queryPrometheus(http, compare.prometheus ?? {}, query, tools, end);
  // In a partial answer an old counter can look new, and a window is read only once.
  if (warnings.length > 0) {
    const fault = "Prometheus' answer may be incomplete";
    throw new SafeError(`${fault}; its warning is ${NOT_SHOWN}`, `${fault}: ${warnings[0]}`);
  }
  const counts = new Map(series.map(({ labels, samples }) => [labels[LABEL] ?? '', samples[0]?.value ?? 0]));
  return safely(() => readWindow(compare, counts));
}

/** The judge's errors have only its own words, and numbers. */
function safely<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    return rethrowAsSafe(error);
  }
}
