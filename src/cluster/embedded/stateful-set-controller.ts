// Kubernetes' StatefulSet controller, without volume claims and without the feature gate for `maxUnavailable`.

import type { ControllerRevision, StatefulSet } from '../../api/in-place/objects.ts';
import { POD } from '../../api/kinds.ts';
import { isLive, type Pod } from '../../api/objects.ts';
import { hashOf } from '../../workloads/pod-owner/placement.ts';
import { isOrdered, partitionOf, podNameOf } from '../../workloads/pod-owner/stateful-set.ts';
import type { Sync } from './pod-owner-sync.ts';

export function syncStatefulSet(sync: Sync<StatefulSet>): void {
  const update = sync.recordTemplate();
  const current = sync.revisions.find(({ metadata }) => metadata.name === sync.owner.status?.currentRevision) ?? update;
  try {
    managePods(sync, current, update);
  } finally {
    saveStatus(sync, current.metadata.name, update.metadata.name);
    sync.pruneHistory([current, update]);
  }
}

function managePods(sync: Sync<StatefulSet>, current: ControllerRevision, update: ControllerRevision): void {
  const { owner } = sync;
  const names = Array.from({ length: owner.spec.replicas ?? 1 }, (_, index) => podNameOf(owner, index));
  const byName = new Map(sync.pods.map((pod) => [pod.metadata.name, pod]));
  const isUp = (pod: Pod | undefined): boolean => pod !== undefined && isLive(pod) && sync.isAvailable(pod);
  for (const [index, name] of names.entries()) {
    if (!byName.has(name)) sync.createPod(index < partitionOf(owner) ? current : update, { name });
    if (isOrdered(owner) && !isUp(byName.get(name))) return;
  }

  const wanted = new Set(names);
  const condemned = [...byName.values()]
    .filter(({ metadata }) => !wanted.has(metadata.name))
    .sort((a, b) => b.metadata.name.localeCompare(a.metadata.name, 'en', { numeric: true }));
  const [highest] = condemned;
  if (highest && isOrdered(owner)) {
    const mayGo = isLive(highest) && (isUp(highest) || condemned.slice(1).every(isUp));
    if (mayGo) sync.delete(POD, [highest]);
    return;
  }
  sync.delete(POD, condemned.filter(isLive));

  if (owner.spec.updateStrategy?.type === 'OnDelete') return;
  for (const name of names.slice(partitionOf(owner)).reverse()) {
    const pod = byName.get(name);
    const isOld = pod && isLive(pod) && hashOf(pod) !== update.metadata.name;
    if (isOld) sync.delete(POD, [pod]);
    if (isOld || !isUp(pod)) return;
  }
}

function saveStatus(sync: Sync<StatefulSet>, current: string, update: string): void {
  const { pods, owner } = sync;
  const { replicas = 1, updateStrategy } = owner.spec;
  const countOf = (revision: string): number => pods.filter((pod) => isLive(pod) && hashOf(pod) === revision).length;
  const ready = pods.filter((pod) => sync.isReady(pod)).length;
  const isComplete =
    updateStrategy?.type !== 'OnDelete' && [pods.length, ready, countOf(update)].every((count) => count === replicas);
  const currentRevision = isComplete ? update : current;
  sync.saveStatus({
    replicas: pods.length,
    readyReplicas: ready || undefined,
    availableReplicas: pods.filter((pod) => sync.isAvailable(pod)).length,
    currentReplicas: countOf(currentRevision) || undefined,
    updatedReplicas: countOf(update) || undefined,
    currentRevision,
    updateRevision: update,
  });
}
