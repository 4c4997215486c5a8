// What Kayenta is to compare, and over what time.
import type { Metric } from '../../../api/analysis.ts';
import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import { durationMs } from '../../../api/duration.ts';
import { parseTime, timestampInSeconds } from '../../../api/time.ts';
import type { Task } from '../../provider.ts';
import { checkGiven, checkUrl, type SettingsOf } from '../../source.ts';

export type KayentaSettings = SettingsOf<'kayenta'>;
type Pair = KayentaSettings['scopes'][number];

export function* checkKayenta(kayenta: KayentaSettings, { interval }: Metric): Problems {
  yield* checkUrl('address', kayenta.address);
  yield* checkGiven(kayenta, 'application', 'canaryConfigName');
  if (kayenta.scopes.length === 0) yield problem(['scopes'], 'is empty; add what to compare');
  const hasDefaultStart = Boolean(kayenta.lookback || interval);
  for (const [i, pair] of kayenta.scopes.entries()) yield* under(['scopes', i], checkPair(pair, hasDefaultStart));
}

function* checkPair({ controlScope, experimentScope }: Pair, hasDefaultStart: boolean): Problems {
  for (const field of ['start', 'end'] as const) {
    if (Boolean(controlScope[field]) === Boolean(experimentScope[field])) continue;
    const given = controlScope[field] ? 'controlScope' : 'experimentScope';
    yield problem([given, field], 'is set in only one of the two scopes; set it in both, or in neither');
  }
  if (!hasDefaultStart && !controlScope.start && !experimentScope.start) {
    yield problem([], "has no start; set one in both scopes, or lookback, or the metric's interval");
  }
}

/** Unless a scope says otherwise, it covers the metric's last interval, or with `lookback` the whole run. */
export function scopesFor({ scopes, lookback }: KayentaSettings, { run, metric }: Task, now: number): object {
  const from = lookback ? (parseTime(run.status?.startedAt) ?? now) : now - (durationMs(metric.interval ?? 0) ?? 0);
  const side = ({ scope, region, step, start, end }: Pair['controlScope']): object => ({
    scope,
    location: region,
    step,
    start: start || timestampInSeconds(from),
    end: end || timestampInSeconds(now),
  });
  return Object.fromEntries(
    scopes.map((pair) => [
      pair.name,
      { controlScope: side(pair.controlScope), experimentScope: side(pair.experimentScope) },
    ]),
  );
}
