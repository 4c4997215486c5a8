// Facts that are read from Pods, which a ReplicaSet's status reports late or not at all. They need `watchPods`.
import { POD_HASH } from '../../../src/api/labels.ts';
import type { Pod } from '../../../src/api/objects.ts';
import type { Version as Stored, View } from '../../checker/history.ts';
import type { Counts, Version } from './facts.ts';

export interface PodFacts {
  /** Each revision's Pods. Here and below, those that are terminating count as gone. */
  podObjects: Record<Version, Pod[]>;
  ready: Counts;
  /** Those created before `restartAt`. */
  stale: Counts;
  /** All that there have ever been. */
  created: Counts;
}

export function podFactsOf(view: View, rollout: any, withoutHashes: (text: string) => string): PodFacts {
  const stored = [...view.values()].filter(({ kind }) => kind === 'Pod') as Stored<Pod>[];
  const ever = stored.flatMap(({ object, previous }) => object ?? previous?.object ?? []).filter(isRollouts);
  const live = stored
    .flatMap(({ object }) => (object && !object.metadata.deletionTimestamp ? object : []))
    .filter(isRollouts);
  const named = (pod: Pod) => {
    const { affinity } = pod.spec as { affinity?: object };
    return affinity ? { ...pod, spec: JSON.parse(withoutHashes(JSON.stringify(pod.spec))) } : pod;
  };
  const restartAt = Date.parse(rollout.spec.restartAt);
  return {
    podObjects: byVersion(live.map(named), (pods) => pods),
    ready: count(live.filter(isReady)),
    stale: count(live.filter(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') < restartAt)),
    created: count(ever),
  };
}

const isRollouts = ({ metadata }: Pod) => metadata.labels?.[POD_HASH] !== undefined;
const isReady = ({ status }: Pod) =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
const count = (pods: Pod[]): Counts => ({ ...byVersion(pods, ({ length }) => length), total: pods.length });

function byVersion<T>(pods: Pod[], read: (pods: Pod[]) => T): Record<Version, T> {
  const of = (image: Version) => read(pods.filter(({ spec }: any) => spec.containers[0].image === image));
  return { v1: of('v1'), v2: of('v2'), v3: of('v3'), v4: of('v4') };
}
