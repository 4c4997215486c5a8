// One call to a provider, with its secrets and its time limit.

import type { AnalysisRun, Metric } from '../../api/analysis.ts';
import { withinTimeLimit } from '../../cluster/clock.ts';
import type { Item } from '../../core/analysis/agenda.ts';
import { argumentsUsed, excessOf, filled } from '../../core/analysis/arguments.ts';
import { withSecretReferences } from '../../core/analysis/job-secrets.ts';
import type { Observation } from '../../core/analysis/observation.ts';
import { hasUsedSecret, readingOf } from '../../core/analysis/reading.ts';
import { redactor } from '../../core/analysis/redaction.ts';
import { pendingOf, type Reading, serialOf, turnOf } from '../../core/analysis/results.ts';
import { rethrowAsSafe, safeMessageOf } from '../../core/analysis/safe-error.ts';
import { MESSAGE_NOT_SHOWN } from '../../core/analysis/withholding.ts';
import type { Provider, Task, Tools } from '../../providers/provider.ts';
import { messageOf } from '../../runtime/log.ts';
import { Secrets } from '../../runtime/secrets.ts';
import type { Context } from '../../runtime/threads/calls.ts';
import type { Errand } from './errand.ts';

/** What may run on a worker thread: the provider, and the conditions that judge its result. */
export type Measuring = {
  /** Never rejects: whatever goes wrong is a measurement in the phase Error. */
  measure(errand: Errand, context: Context): Promise<Reading>;
  /** Gives the reason if it fails. It is tried once, since the run has ended either way. */
  cancel(errand: Errand, context: Context): Promise<string | undefined>;
};

const TIME_LIMIT_MS = 5 * 60_000;
const TOO_LATE = `the provider gave no answer within ${TIME_LIMIT_MS / 60_000} minutes`;

export function measuringWith(providerOf: (item: Item) => Provider): Measuring {
  return {
    measure: (errand, context) => measure(providerOf(errand.item), errand, context),
    cancel: (errand, context) => cancel(providerOf(errand.item), errand, context),
  };
}

/** The reading of a call that came to nothing. */
export function errorReading({ item, result }: Errand, message: string, startedAt: number, endedAt: number): Reading {
  const call = { metric: item.metric, pending: pendingOf(result), startedAt, endedAt, secrets: [] };
  return { metric: item.name, turn: turnOf(result), ...readingOf({ type: 'verdict', phase: 'Error', message }, call) };
}

async function measure(provider: Provider, errand: Errand, context: Context): Promise<Reading> {
  const { item, result } = errand;
  const { clock, pace } = context;
  const secrets = secretsFor(errand, context);
  const startedAt = clock.now();
  const read = (observation: Observation, metric = item.metric): Reading => {
    const call = { metric, pending: pendingOf(result), startedAt, endedAt: clock.now() };
    return {
      metric: item.name,
      turn: turnOf(result),
      ...readingOf(observation, { ...call, secrets: secrets.concealed }),
    };
  };
  try {
    return await attempt(errand, context, secrets, async (task, tools) => {
      const observation = await provider.measure(task, tools);
      await pace.turn();
      return read(observation, task.metric);
    });
  } catch (error) {
    return read({
      type: 'verdict',
      phase: 'Error',
      message: messageOf(error),
      safe: { message: safeReasonFor(error) },
    });
  }
}

async function cancel(provider: Provider, errand: Errand, context: Context): Promise<string | undefined> {
  if (!provider.cancel) return undefined;
  const secrets = secretsFor(errand, context);
  try {
    await attempt(errand, context, secrets, async (task, tools) => provider.cancel?.(task, tools));
    return undefined;
  } catch (error) {
    return redactor(secrets.concealed)(hasUsedSecret(secrets.concealed) ? safeReasonFor(error) : messageOf(error));
  }
}

function safeReasonFor(error: unknown): string {
  return safeMessageOf(error) ?? (messageOf(error) === TOO_LATE ? TOO_LATE : MESSAGE_NOT_SHOWN);
}

function secretsFor({ run, namespace }: Errand, { cluster, pace }: Context): Secrets {
  return new Secrets(cluster, { run: run.metadata.namespace ?? '', controller: namespace }, pace);
}

async function withArguments(metric: Metric, { spec: { args } }: AnalysisRun, secrets: Secrets): Promise<Metric> {
  if (metric.provider.job) return withSecretReferences(metric, args);
  const values = await secrets.values(args, argumentsUsed(metric));
  const excess = excessOf(metric, values);
  if (excess) throw new Error(`with its Secrets, the metric ${excess}`);
  return filled(metric, values);
}

function attempt<T>(
  { run, item, result }: Errand,
  context: Context,
  secrets: Secrets,
  work: (task: Task, tools: Tools) => Promise<T>,
): Promise<T> {
  return withinTimeLimit(context, TIME_LIMIT_MS, TOO_LATE, async (signal) => {
    const metric = await withArguments(item.metric, run, secrets).catch(rethrowAsSafe);
    signal.throwIfAborted();
    return work(
      { run, metric, serial: serialOf(result), pending: pendingOf(result), state: result.metadata ?? {} },
      {
        ...context,
        signal,
        secret: (name, from, plain) => secrets.forProvider(item.provider, name, from, plain).catch(rethrowAsSafe),
        conceal: (secret) => secrets.concealed.add(secret),
      },
    );
  });
}
