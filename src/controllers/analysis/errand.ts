// What a call takes to the worker thread. It is copied there, for each of hundreds of calls, so it has only what is needed.
import type { AnalysisRun, Metric } from '../../api/analysis.ts';
import { memoise } from '../../api/memoise.ts';
import { argumentsUsed, literalValues, sizeOf } from '../../core/analysis/arguments.ts';
import type { Progress } from '../../core/analysis/decide.ts';

export interface Errand extends Pick<Progress, 'item' | 'result'> {
  run: AnalysisRun;
  /** The controller's own. */
  namespace: string;
}

/** In characters. Most are a tenth of this. */
const LARGE = 16 * 1024;

/** A plugin is promised the run as it is stored. */
export function errandOf(run: AnalysisRun, { item, result }: Progress, namespace: string): Errand {
  const latest = { ...result, measurements: result.measurements?.slice(-1) };
  return { run: item.provider === 'plugin' ? run : outlineOf(run, item.metric), item, result: latest, namespace };
}

export function isLarge({ run, item, result }: Errand): boolean {
  return sizeOfRun(run) + sizeOf(item.metric, literalValues(run.spec.args)) + JSON.stringify(result).length > LARGE;
}

const sizeOfRun = memoise((run: AnalysisRun) => JSON.stringify(run).length);

/** Of the other metrics, a built-in provider needs only to know how many are comparisons. */
function outlineOf({ apiVersion, kind, metadata, spec, status }: AnalysisRun, metric: Metric): AnalysisRun {
  const { name, namespace, uid } = metadata;
  const used = new Set(argumentsUsed(metric));
  const comparisons = spec.metrics.filter(({ provider }) => provider.compare);
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid },
    spec: {
      args: spec.args?.filter((argument) => used.has(argument.name)),
      metrics: comparisons.map(() => ({ name: '', provider: { compare: {} } }) as Metric),
    },
    status: status && { phase: status.phase, startedAt: status.startedAt },
  };
}
