// What the providers that ask a server are made of.

import type { Metric } from '../api/analysis.ts';
import { type Problems, problem, under } from '../api/checks/problems.ts';
import { durationMs } from '../api/duration.ts';
import { describeProblem, type Problem } from '../api/problem.ts';
import { quoted } from '../api/words.ts';
import { hasPlaceholder } from '../core/analysis/arguments.ts';
import type { Observation } from '../core/analysis/observation.ts';
import { SafeError, safeMessageOf } from '../core/analysis/safe-error.ts';
import type { Http } from '../http/client.ts';
import { isHttp } from '../http/message.ts';
import type { Provider, Task, Tools } from './provider.ts';

export type Network = Pick<Http, 'env' | 'call'>;

type Key = keyof Metric['provider'];
export type SettingsOf<Name extends Key> = NonNullable<Metric['provider'][Name]>;

/** A provider whose `measure` gets only settings that `check` finds no fault with. Its paths start at the settings. */
export function source<Name extends Key>(
  name: Name,
  check: (settings: SettingsOf<Name>, metric: Metric) => Problems,
  measure: (settings: SettingsOf<Name>, task: Task, tools: Tools) => Promise<Observation>,
): Provider {
  const settingsOf = (metric: Metric): SettingsOf<Name> => metric.provider[name] as SettingsOf<Name>;
  const faultsOf = (metric: Metric): Problem[] => [...under(['provider', name], check(settingsOf(metric), metric))];
  return {
    check: (metric) => faultsOf(metric).filter(({ path }) => !awaitsArgument(metric, path)),
    async measure(task, tools) {
      const [fault] = faultsOf(task.metric);
      if (fault) throw new SafeError(describeProblem(fault));
      return measure(settingsOf(task.metric), task, tools);
    },
  };
}

function awaitsArgument(metric: Metric, path: Problem['path']): boolean {
  const value = path.reduce<unknown>((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], metric);
  return typeof value === 'string' && hasPlaceholder(value);
}

export function* checkGiven<Settings>(settings: Settings, ...fields: (keyof Settings & string)[]): Problems {
  for (const field of fields) {
    if (!String(settings[field] ?? '').trim()) yield problem([field], 'is missing; add it');
  }
}

/** The text is not quoted, since it may hold credentials. */
export function* checkUrl(field: string, text: string | undefined): Problems {
  const url = URL.parse(text?.trim() ?? '');
  if (!text) yield problem([field], "is missing; give the server's URL");
  else if (!url || !isHttp(url)) yield problem([field], 'is not a URL that starts with http:// or https://');
}

/** An empty one stands for its default. */
export function* checkDuration(field: string, text: string | undefined): Problems {
  if (text && !durationMs(text)) {
    yield problem([field], `is ${quoted(text)}; use a duration above zero, such as 30s or 5m`);
  }
}

export function* checkSeconds(field: string, seconds = 0): Problems {
  if (seconds < 0) yield problem([field], 'is negative; give it in seconds');
}

/**
 * `state` must come from the metric's settings. An error is returned and not thrown, because the query as it was sent
 * matters most when it fails.
 */
export async function withState(
  state: Record<string, string>,
  observing: Promise<Observation>,
  { signal }: Tools,
): Promise<Observation> {
  try {
    const observation = await observing;
    return { ...observation, state, safe: { ...observation.safe, state } };
  } catch (error) {
    signal.throwIfAborted();
    return {
      type: 'verdict',
      phase: 'Error',
      message: (error as Error).message,
      state,
      safe: { message: safeMessageOf(error), state },
    };
  }
}
