// One call to a provider, with its secrets and its time limit.
import type { AnalysisRun } from '../../api/analysis.ts';
import { withinTimeLimit } from '../../cluster/clock.ts';
import { argumentsUsed, excessOf, filled } from '../../core/analysis/arguments.ts';
import type { Progress } from '../../core/analysis/decide.ts';
import type { Observation } from '../../core/analysis/observation.ts';
import { readingOf } from '../../core/analysis/reading.ts';
import { redactor } from '../../core/analysis/redaction.ts';
import { pendingOf, type Reading, serialOf, turnOf } from '../../core/analysis/results.ts';
import type { Provider, Task, Tools } from '../../providers/provider.ts';
import { fieldFor, messageOf } from '../../runtime/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { Secrets } from '../../runtime/secrets.ts';

/** The runtime's signal aborts when the call is no longer wanted. */
export interface Errand extends Progress {
  runtime: Runtime;
  run: AnalysisRun;
  provider: Provider;
  /** The controller's own. */
  namespace: string;
}

const TIME_LIMIT_MS = 5 * 60_000;
const TOO_LATE = `the provider gave no answer within ${TIME_LIMIT_MS / 60_000} minutes`;

/** Never rejects: whatever goes wrong is a measurement in the phase Error. */
export async function measure(errand: Errand): Promise<Reading> {
  const { runtime, provider, item, result } = errand;
  const secrets = secretsFor(errand);
  const startedAt = runtime.clock.now();
  const read = (observation: Observation, metric = item.metric): Reading => {
    const call = { metric, pending: pendingOf(result), startedAt, endedAt: runtime.clock.now() };
    return {
      metric: item.name,
      turn: turnOf(result),
      ...readingOf(observation, { ...call, secrets: secrets.concealed }),
    };
  };
  try {
    return await attempt(errand, secrets, async (task, tools) =>
      read(await provider.measure(task, tools), task.metric),
    );
  } catch (error) {
    return read({ type: 'verdict', phase: 'Error', message: messageOf(error) });
  }
}

/** Tried once, since the run has ended either way. */
export async function cancel(errand: Errand): Promise<void> {
  const { runtime, provider, run, item } = errand;
  if (!provider.cancel) return;
  const secrets = secretsFor(errand);
  try {
    await attempt(errand, secrets, async (task, tools) => provider.cancel?.(task, tools));
  } catch (error) {
    const fields = { ...fieldFor(run), metric: item.name, error: redactor(secrets.concealed)(messageOf(error)) };
    if (!runtime.signal.aborted) runtime.log.warn(fields, 'measurement not cancelled');
  }
}

function secretsFor({ runtime, run, namespace }: Errand): Secrets {
  return new Secrets(runtime.cluster, { run: run.metadata.namespace ?? '', controller: namespace });
}

function attempt<T>(errand: Errand, secrets: Secrets, work: (task: Task, tools: Tools) => Promise<T>): Promise<T> {
  const { runtime, run, item, result } = errand;
  return withinTimeLimit(runtime, TIME_LIMIT_MS, TOO_LATE, async (signal) => {
    const values = await secrets.values(run.spec.args, argumentsUsed(item.metric));
    const excess = excessOf(item.metric, values);
    if (excess) throw new Error(`with its Secrets, the metric ${excess}`);
    const metric = filled(item.metric, values);
    signal.throwIfAborted();
    return work(
      { run, metric, serial: serialOf(result), pending: pendingOf(result), state: result.metadata ?? {} },
      {
        cluster: runtime.cluster,
        clock: runtime.clock,
        signal,
        secret: (name, from, plain) => secrets.whole(name, from, plain),
        conceal: (secret) => secrets.concealed.add(secret),
      },
    );
  });
}
