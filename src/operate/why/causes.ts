// What lies under a wait or a failure: pods that do not come up, and measurements that went badly.
import { isOutcome } from '../../api/analysis.ts';
import { counted } from '../../api/words.ts';
import type { Trouble } from '../../core/model/guard.ts';
import type { AnalysisRunView, MetricView } from '../view/analysis.ts';
import type { ReplicaSetView } from '../view/pods.ts';
import type { RolloutView } from '../view/rollout.ts';

export interface Cause {
  kind: Trouble['kind'] | 'metric';
  /** `2 pods of revision 3 cannot pull web:2` */
  text: string;
  /** Kubernetes' or the provider's own words. */
  detail: string | undefined;
  fix: string;
  /** The words of a kubectl command that shows more, but for the namespace. */
  kubectl: string[];
}

const FIXES: Record<Trouble['kind'], string> = {
  'image-pull': "Check the image's name and tag, and the pod's imagePullSecrets.",
  'crash-loop': 'Read the log of the run that crashed.',
  config: 'Create what the container refers to, or correct the template.',
  unschedulable: "Add room to the cluster, or relax the pod's requests, affinity or tolerations.",
  readiness: 'If this lasts, check the readiness probe and what it depends on.',
  evicted: "Check the node, and the pod's requests.",
  quota: 'Raise the ResourceQuota or ask for less: an update runs extra pods for a while.',
  rejected: 'Change the template so that the cluster admits its pods.',
};

export function podCauses({ revisions }: RolloutView): Cause[] {
  return revisions.flatMap(({ number, replicaSet, experiments }) => [
    ...causesIn(replicaSet, `revision ${number}`),
    ...experiments.flatMap(({ replicaSets }) => replicaSets.flatMap((each) => causesIn(each, each.name))),
  ]);
}

/** One for each kind of trouble, however many pods have it. */
function causesIn({ name, replicas, available, pods, trouble }: ReplicaSetView, owner: string): Cause[] {
  if (available >= replicas) return [];
  const groups = new Map<string, { trouble: Trouble; pod: string; count: number }>();
  for (const pod of pods) {
    if (!pod.trouble) continue;
    const group = groups.get(pod.trouble.text) ?? { trouble: pod.trouble, pod: pod.name, count: 0 };
    groups.set(pod.trouble.text, { ...group, count: group.count + 1 });
  }
  const cause = (who: string, { kind, text, detail }: Trouble, kubectl: string[]): Cause => ({
    kind,
    text: `${who} of ${owner} ${text}`,
    detail,
    fix: FIXES[kind],
    kubectl,
  });
  const describe = trouble?.kind === 'quota' ? ['describe', 'resourcequota'] : ['describe', 'replicaset', name];
  return [
    ...(trouble ? [cause('Pods', trouble, describe)] : []),
    ...[...groups.values()].map(({ trouble, pod, count }) =>
      cause(counted(count, 'pod'), trouble, inspection(pod, trouble)),
    ),
  ];
}

function inspection(pod: string, { kind, container }: Trouble): string[] {
  return kind === 'crash-loop' && container ? ['logs', pod, '-c', container, '--previous'] : ['describe', 'pod', pod];
}

/** The metrics that count and have had a measurement that was not good, unless they have passed all the same. */
export function metricCauses(run: AnalysisRunView, summary: string): Cause[] {
  return run.metrics
    .filter((metric) => !metric.dryRun && metric.phase !== 'Successful')
    .flatMap((metric) => metricCause(run, metric, summary));
}

function metricCause(run: AnalysisRunView, metric: MetricView, summary: string): Cause[] {
  const last = metric.measurements.findLast(({ phase }) => isOutcome(phase) && phase !== 'Successful');
  if (!last) return [];
  if (last.phase === 'Inconclusive' && metric.provider === 'compare') {
    const idle = withoutRequests(run, metric.name, last);
    // A comparison's measurements are inconclusive until it has a verdict.
    if (idle.length > 0 || !isOutcome(metric.phase)) return idle;
  }
  const { name, successful, failed, inconclusive, error, successCondition, failureCondition } = metric;
  const bad = { Failed: `failed ${failed}`, Error: `could not take ${error}` }[last.phase];
  const taken = successful + failed + inconclusive + error;
  const rules = [
    last.value && `It measured ${last.value}`,
    !summary.includes(last.message ?? '') && last.message,
    last.value && successCondition && `success is ${successCondition}`,
    last.value && failureCondition && `failure is ${failureCondition}`,
  ];
  const counts = `${bad ?? `could not judge ${inconclusive}`} of ${counted(taken, 'measurement')}`;
  // A comparison has one verdict, on all of its measurements together.
  const isWorse = metric.provider === 'compare' && last.phase === 'Failed';
  return [
    {
      kind: 'metric',
      text: `Metric ${name} ${isWorse ? `failed after ${counted(taken, 'measurement')}` : counts}`,
      detail: rules.filter(Boolean).join('; ') || undefined,
      fix: last.phase === 'Error' ? "Check the metric's address, query and credentials." : 'Look at the measurements.',
      kubectl: last.job ? ['logs', `job/${last.job}`] : ['describe', 'analysisrun', run.name],
    },
  ];
}

/** A comparison that counts nothing on one side will never have a verdict. */
function withoutRequests(run: AnalysisRunView, name: string, last: MetricView['measurements'][number]): Cause[] {
  const sides = ['canary', 'baseline'].filter((side) => last.value?.includes(`${side} 0/0`));
  const cause: Cause = {
    kind: 'metric',
    text: `Metric ${name} has counted no request of the ${sides.join(' or the ')}`,
    detail: last.message,
    fix: 'Run its selectors in Prometheus. If they match no series, correct their labels; if they do, send the pods requests.',
    kubectl: ['describe', 'analysisrun', run.name],
  };
  return sides.length > 0 ? [cause] : [];
}
