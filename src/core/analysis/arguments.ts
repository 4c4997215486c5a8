// `{{args.NAME}}` in a metric. Other text in double braces, such as a Go template in a Job's script, is left alone.
import type { Metric, RunSpec } from '../../api/analysis.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';

export type Argument = NonNullable<RunSpec['args']>[number];
export type Values = ReadonlyMap<string, string>;

const PLACEHOLDER = /\{\{\s*args\.([^\s{}]+)\s*\}\}/g;

/** Characters that arguments may add to one metric. A large value in many places could otherwise use up all memory. */
const MOST_ADDED = 256 * 1024;

const placeholdersOf = memoise((metric: Metric) => namesIn(metric));

/** The names of the arguments that the metric uses, each once. */
export const argumentsUsed: (metric: Metric) => string[] = memoise((metric) => [...new Set(placeholdersOf(metric))]);

/** Why the values cannot be put into the metric, if they are too large. */
export function excessOf(metric: Metric, values: Values): string | undefined {
  return addedTo(metric, values) > MOST_ADDED
    ? `would grow past the limit of ${MOST_ADDED / 1024} KiB; use smaller arguments`
    : undefined;
}

/** In characters, as it is written and with the values put in. Values that are too large never are put in. */
export function sizeOf(metric: Metric, values: Values): number {
  return writtenSizeOf(metric) + Math.min(addedTo(metric, values), MOST_ADDED);
}

const writtenSizeOf = memoise((metric: Metric) => JSON.stringify(metric).length);

function addedTo(metric: Metric, values: Values): number {
  return placeholdersOf(metric).reduce((sum, name) => sum + (values.get(name)?.length ?? 0), 0);
}

export function hasPlaceholder(value: unknown): boolean {
  return namesIn(value).length > 0;
}

/** The values that are written out in the spec. Those from Secrets are not among them. */
export function literalValues(args: readonly Argument[] = []): Values {
  const literal = args.filter(({ value, valueFrom }) => value !== undefined && !valueFrom?.secretKeyRef);
  return new Map(literal.map(({ name, value = '' }) => [name, value]));
}

/**
 * Puts the values into every string, as text and in one pass: a value can neither change the structure around it nor
 * call up another argument. A placeholder that has no value stays.
 */
export function filled<T>(subject: T, values: Values): T {
  if (typeof subject === 'string') return subject.replace(PLACEHOLDER, (text, name) => values.get(name) ?? text) as T;
  if (Array.isArray(subject)) return subject.map((item) => filled(item, values)) as T;
  if (!isRecord(subject)) return subject;
  return Object.fromEntries(Object.entries(subject).map((entry) => filled(entry, values))) as T;
}

/** The arguments outside the metric's provider, and the last result of putting them in. */
const settingsOf = memoise(({ provider: _, ...settings }: Metric) => ({
  names: [...new Set(namesIn(settings))],
  last: undefined as { key: string; metric: Metric } | undefined,
}));

/**
 * The metric with the values in all but its provider, which only a measurement needs. The same values give the same
 * object again, so that what is known about it is not worked out on every pass.
 */
export function withSettingsFilled(metric: Metric, values: Values): Metric {
  const known = settingsOf(metric);
  if (known.names.length === 0) return metric;
  const key = JSON.stringify(known.names.map((name) => values.get(name)));
  const { provider, ...settings } = metric;
  if (known.last?.key !== key) known.last = { key, metric: { ...filled(settings, values), provider } };
  return known.last.metric;
}

/** The argument of each placeholder, in strings and in keys. */
export function namesIn(subject: unknown): string[] {
  if (typeof subject === 'string') return [...subject.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  if (Array.isArray(subject)) return subject.flatMap(namesIn);
  return isRecord(subject) ? Object.entries(subject).flatMap(namesIn) : [];
}
