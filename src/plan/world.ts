// The controller keeps all its memory in the cluster. So a copy of the objects is enough to take an update up again
// elsewhere: from a live cluster, or from any step of a rehearsal.
import { type DaemonSet, isDaemonSet, type Node } from '../api/in-place/objects.ts';
import { inPlaceRefOf } from '../api/in-place/rollout.ts';
import { type Kind, NODE, POD, ROLLOUT } from '../api/kinds.ts';
import { applyPatch, type MergePatch } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { timestamp } from '../api/time.ts';
import type { Store } from '../cluster/embedded/store.ts';
import { DEFAULT_SETTLE_SECONDS } from '../controllers/controller.ts';
import { stampOf, withStamp } from '../core/model/stamp.ts';
import { scaleTargetOf } from '../manifests/autoscalers.ts';
import { fits } from '../workloads/pod-owner/nodes.ts';
import { asReleased } from './in-place.ts';

export interface Entry {
  kind: Kind;
  object: KubeObject;
}

/** One Rollout and its objects at an instant. Those without a uid have yet to be applied. */
export interface World {
  /** Undefined when no object tells of a time. */
  now?: number;
  rollout: Rollout;
  others: Entry[];
}

export function withRollout(world: World, patch: MergePatch): World {
  return { ...world, rollout: applyPatch(world.rollout, patch) as Rollout };
}

/** The Rollout as the controller runs it, which in place is with its workload's settings. */
export function runningIn(world: World): Rollout {
  const workload = releasedIn(world)?.object;
  if (!workload) return world.rollout;
  const objects = world.others.map(({ object }) => object);
  const nodes = objects.filter(({ kind }) => kind === NODE.kind);
  return asReleased(world.rollout, workload, objects.filter(scaleTargetOf), nodeCountOf(workload, nodes));
}

/** On how many of the nodes a DaemonSet runs. Undefined for any other workload. */
export function nodeCountOf(workload: KubeObject, nodes: readonly KubeObject[]): number | undefined {
  if (!isDaemonSet(workload)) return undefined;
  return nodes.filter((node) => fits((workload as DaemonSet).spec.template, node as Node)).length;
}

/** In place, the size is the workload's, and a DaemonSet's is that of its nodes. */
export function withReplicas(world: World, replicas: number | undefined): World {
  const patch = { spec: { replicas } };
  const workload = releasedIn(world)?.object;
  if (!workload) return withRollout(world, patch);
  return isDaemonSet(workload) ? world : withReleased(world, patch);
}

/** Patches the workload that the Rollout releases in place, if there is one. */
export function withReleased(world: World, patch: MergePatch): World {
  const workload = releasedIn(world);
  const patched = ({ kind, object }: Entry): Entry => ({ kind, object: applyPatch(object, patch) as KubeObject });
  return { ...world, others: world.others.map((entry) => (entry === workload ? patched(entry) : entry)) };
}

export function releasedIn({ rollout, others }: World): Entry | undefined {
  const ref = inPlaceRefOf(rollout);
  return others.find(({ kind, object }) => kind.kind === ref?.kind.kind && object.metadata.name === ref.name);
}

/** Pods are left to `copyPods`. */
export function populate(store: Store, world: World): void {
  const entries = [
    ...world.others.filter(({ kind }) => kind.kind !== POD.kind),
    { kind: ROLLOUT, object: world.rollout },
  ];
  // New objects come last, since their uids follow from the store's version.
  for (const { kind, object } of entries) if (object.metadata.uid) store.restore(kind, longSettled(object, world));
  for (const { kind, object } of entries) if (!object.metadata.uid) store.create(kind, object);
}

/** A controller that has just started waits for recent traffic changes anew. The one that it stands in for would not. */
function longSettled(object: KubeObject, { rollout, now = 0 }: World): KubeObject {
  const stamp = stampOf(object, rollout);
  const seconds = rollout.spec.strategy?.canary?.trafficRouting?.settleSeconds ?? DEFAULT_SETTLE_SECONDS;
  if (!stamp || stamp.at + seconds * 1000 > now) return object;
  // A recent object with an old stamp would be taken for one that has just been restored.
  const aged = { ...object, metadata: { ...object.metadata, creationTimestamp: timestamp(0) } };
  return withStamp(aged, rollout, { ...stamp, at: 0 });
}
