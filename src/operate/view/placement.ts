// The pods of a StatefulSet or DaemonSet, by revision and by where they run.

import { NODE, POD, STATEFUL_SET } from '../../api/kinds.ts';
import { controllerOf, isLive, type KubeObject, type Pod } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { topologyKeyOf } from '../../status/pod-owner.ts';
import { nodeNameOf } from '../../workloads/pod-owner/nodes.ts';
import { hashOf } from '../../workloads/pod-owner/placement.ts';
import { imagesOf } from '../../workloads/template.ts';
import type { RolloutObjects } from '../state/objects.ts';
import type { Kept } from '../state/revisions.ts';
import { type PodView, podView, type ReplicaSetView, statusOfGroup } from './pods.ts';

export interface ZoneView {
  /** Empty for the nodes without the label. */
  name: string;
  pods: number;
  /** Those of the current revision. */
  updated: number;
  ready: number;
}

const byWords = new Intl.Collator('en', { numeric: true }).compare;

export function controllerRevisionView(objects: RolloutObjects, { object, hash, template }: Kept): ReplicaSetView {
  const owner = controllerOf(object);
  const isOwn = (each: KubeObject): boolean =>
    each.kind === POD.kind && controllerOf(each)?.uid === owner?.uid && hashOf(each as Pod) === hash;
  const own = objects.others.filter(isOwn) as Pod[];
  const placeOf = owner?.kind === STATEFUL_SET.kind ? ordinalOf : nodeAmong(objects);
  const pods = own.map((pod) => ({ ...podView(pod), ...placeOf(pod) })).sort(byPlace);
  const { replicas, available } = objects.denied.includes(POD.kind)
    ? countsInStatus(objects.subject, hash)
    : { replicas: own.filter(isLive).length, available: pods.filter(({ ready }) => ready).length };
  return {
    kind: 'ControllerRevision',
    name: object.metadata.name,
    createdAt: object.metadata.creationTimestamp,
    hash,
    status: statusOfGroup(replicas, available),
    replicas,
    available,
    images: imagesOf(template),
    scaleDownAt: undefined,
    trouble: undefined,
    pods,
  };
}

type Place = Pick<PodView, 'ordinal' | 'node' | 'zone'>;

function ordinalOf({ metadata: { name } }: Pod): Place {
  return { ordinal: Number(name.slice(name.lastIndexOf('-') + 1)) };
}

function nodeAmong({ subject, others }: RolloutObjects): (pod: Pod) => Place {
  const key = topologyKeyOf(subject) ?? '';
  const nodes = others.filter(({ kind }) => kind === NODE.kind);
  const zones = new Map(nodes.map(({ metadata }) => [metadata.name, metadata.labels?.[key] || undefined]));
  return (pod) => ({ node: nodeNameOf(pod) || undefined, zone: zones.get(nodeNameOf(pod)) });
}

function byPlace(a: PodView, b: PodView): number {
  return byWords(a.zone ?? '', b.zone ?? '') || byWords(a.node ?? a.name, b.node ?? b.name);
}

/** The status does not say whose pods are not ready, and in an update those are most likely the new ones. */
function countsInStatus({ status = {} }: Rollout, hash: string): Pick<ReplicaSetView, 'replicas' | 'available'> {
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, currentPodHash, stableRS } = status;
  const older = replicas - updatedReplicas;
  if (hash === currentPodHash) return { replicas: updatedReplicas, available: Math.max(0, readyReplicas - older) };
  return hash === stableRS
    ? { replicas: older, available: Math.min(older, readyReplicas) }
    : { replicas: 0, available: 0 };
}

/** Undefined unless some pod is known to be in a zone. */
export function zoneViews(groups: readonly ReplicaSetView[], currentHash: string | undefined): ZoneView[] | undefined {
  const zones = new Map<string, ZoneView>();
  for (const { hash, pods } of groups)
    for (const { zone: name = '', ready } of pods) {
      const zone = zones.get(name) ?? { name, pods: 0, updated: 0, ready: 0 };
      zone.pods++;
      if (hash === currentHash) zone.updated++;
      if (ready) zone.ready++;
      zones.set(name, zone);
    }
  return [...zones.keys()].some(Boolean) ? [...zones.values()].sort((a, b) => byWords(a.name, b.name)) : undefined;
}
