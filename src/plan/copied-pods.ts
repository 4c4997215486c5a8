// The pods of a StatefulSet or DaemonSet are objects, which a world carries from one cluster to another.
import { isDaemonSet, isPodOwner } from '../api/in-place/objects.ts';
import { POD } from '../api/kinds.ts';
import { isLive, type KubeObject, type Pod } from '../api/objects.ts';
import type { EmbeddedCluster } from '../cluster/embedded/cluster.ts';
import { availableAt } from '../core/observe/pods.ts';
import { nodeNameOf } from '../workloads/pod-owner/nodes.ts';
import { type Entry, releasedIn, type World } from './world.ts';

/** The embedded cluster numbers a DaemonSet's pods so, and each new cluster counts from the start again. */
const NUMBERED = /-0[0-9a-z]{4}$/;

export function isPod({ kind }: Entry): boolean {
  return kind.kind === POD.kind;
}

/**
 * No kubelet looks after a copy, which would stay as it is for ever. So a pod that is stopping is left out, and one that has yet
 * to become ready, or to crash, is started anew.
 */
export function copyPods(cluster: EmbeddedCluster, world: World, crashes: (pod: Pod) => boolean): void {
  const owner = releasedIn(world)?.object;
  if (!owner || !isPodOwner(owner)) return;
  const pods = world.others.filter(isPod).map(({ object }) => object as Pod);
  const copies = pods.filter(isLive).map((pod) => copyOf(pod, owner));
  const isLeftAlone = (pod: Pod): boolean => isReady(pod) && !crashes(pod);
  for (const pod of copies.filter(isLeftAlone)) cluster.store.restore(POD, pod);
  for (const pod of copies) if (!isLeftAlone(pod)) cluster.podOwners.kubelets.create(owner, pod, pod.metadata.name);
}

export function isReady(pod: Pod): boolean {
  return Number.isFinite(availableAt(pod, { minReadySeconds: 0 }));
}

/** Nothing here would take a finalizer off. */
function copyOf(pod: Pod, owner: KubeObject): Pod {
  const { finalizers: _, name, ...metadata } = pod.metadata;
  const freeName = isDaemonSet(owner) && NUMBERED.test(name) ? `${name}-${metadata.resourceVersion}` : name;
  return { ...pod, metadata: { ...metadata, name: freeName }, spec: { ...pod.spec, nodeName: nodeNameOf(pod) } };
}
