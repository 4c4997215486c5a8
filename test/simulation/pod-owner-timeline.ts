// Tells a run with a StatefulSet or DaemonSet as text, with a line for each change that shows.
import { ReplacementChecker } from '../checker/replacement/checker.ts';
import { HASH, HIGHEST_PARTITION, isRunning, type State } from '../checker/replacement/state.ts';
import { imageOf } from './manifests.ts';
import { NAME } from './router-objects.ts';
import type { Entry } from './world.ts';

export function describePodOwnerTimeline(timeline: readonly Entry[]): string[] {
  const start = timeline[0]?.at ?? 0;
  const reader = new ReplacementChecker({ name: NAME });
  const last = new Map<string, string>();
  const images = new Map<string | undefined, string>();
  const lines = timeline.flatMap((entry) => {
    const time = `${((entry.at - start) / 1000).toFixed(3).padStart(9)}s`;
    if ('note' in entry) return `${time}  >>>>>  ${entry.note}`;
    reader.observe({ ...entry, bySerin: false });
    const state = reader.state(entry.at);
    for (const each of state.revisions) images.set(state.hashOf(each), imageOf(each.data.spec.template));
    const changed = Object.entries(partsOf(state)).filter(([part, text]) => last.get(part) !== text);
    for (const [part, text] of changed) last.set(part, text);
    return changed.map(([part, text]) => `${time}  ${entry.bySerin ? 'Serin' : '     '}  ${part}: ${text}`);
  });
  return lines.map((line) => [...images].reduce((text, [hash, image]) => text.replaceAll(String(hash), image), line));
}

/** After a pod, `?` says that it is not ready, `x` that it is stopping, and `*` that Kubernetes may delete it. */
function partsOf({ workload, status, pods, revisions, isStatefulSet }: State): Record<string, string> {
  const ownOf = (map: object = {}) =>
    Object.entries(map).flatMap(([key, value]) =>
      key.startsWith('serin.dev/') && !/update-strategy|partition/.test(key) ? `${key.slice(10)}=${value}` : [],
    );
  const describePod = (pod: any): string => {
    const isReady = pod.status?.conditions?.[0]?.status === 'True';
    const marks = isRunning(pod) ? `${isReady ? '' : '?'}${pod.metadata.labels['serin.dev/keep'] ? '' : '*'}` : 'x';
    return `${(pod.spec.nodeName ?? pod.metadata.name).split('-').at(-1)}:${pod.metadata.labels[HASH]}${marks}`;
  };
  const { type, rollingUpdate: { partition } = { partition: undefined } } = workload?.spec.updateStrategy ?? {};
  const strategy = isStatefulSet
    ? `partition ${partition === HIGHEST_PARTITION ? 'high' : partition}, current ${workload.status.currentRevision}`
    : type;
  return {
    workload: workload
      ? [imageOf(workload.spec.template), strategy, ...ownOf(workload.metadata.annotations)].join(', ')
      : 'none',
    revisions: revisions
      .map((each) => `${imageOf(each.data.spec.template)} #${each.revision} [${ownOf(each.metadata.labels)}]`)
      .join(' '),
    pods: pods.map(describePod).sort().join(' '),
    status: `stable ${status.stableRS}, current ${status.currentPodHash}, step ${status.currentStepIndex}${status.abort ? ', abort' : ''}; ${status.phase}: ${status.message ?? ''}`,
  };
}
