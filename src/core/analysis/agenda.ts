import type { Metric, RunSpec } from '../../api/analysis.ts';
import { memoise } from '../../api/memoise.ts';
import type { Problem } from '../../api/problem.ts';
import { literalValues, withSettingsFilled } from './arguments.ts';
import { checkRun } from './check.ts';
import { type Limits, limitsOf, providersOf } from './limits.ts';
import type { Retention } from './results.ts';
import { pickedBy } from './rules.ts';

/** All that a run's spec says about one metric. */
export interface Item {
  name: string;
  /** As written, with its placeholders. */
  metric: Metric;
  provider: string;
  limits: Limits;
  dryRun: boolean;
  retention: Retention;
}

const DEFAULT_RETENTION = 10;
/** For all of a run's measurements. An object may have about 1.5 MiB. */
const HISTORY_CHARACTERS = 256 * 1024;

/** The spec need not be valid. */
export const agendaOf: (spec: RunSpec) => { items: Item[] } | { problems: Problem[] } = memoise((spec) => {
  const problems = checkRun(spec);
  return problems.length > 0 ? { problems } : { items: itemsOf(spec) };
});

function itemsOf({ metrics, args, dryRun = [], measurementRetention = [] }: RunSpec): Item[] {
  const values = literalValues(args);
  const known = metrics.map((metric) => ({ metric, settings: withSettingsFilled(metric, values) }));
  const names = known.map(({ settings }) => settings.name);
  const dry = new Set(dryRun.flatMap((rule) => pickedBy(rule, names)));
  const kept = new Map(measurementRetention.flatMap((rule) => pickedBy(rule, names).map((name) => [name, rule.limit])));
  return known.map(({ metric, settings }) => ({
    name: settings.name,
    metric,
    provider: providersOf(metric)[0] ?? '',
    limits: limitsOf(settings),
    dryRun: dry.has(settings.name),
    retention: {
      count: Math.max(kept.get(settings.name) ?? 0, 0) || DEFAULT_RETENTION,
      characters: HISTORY_CHARACTERS / metrics.length,
    },
  }));
}
