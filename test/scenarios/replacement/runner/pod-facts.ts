// Where the pods of a StatefulSet or DaemonSet are, worked out with none of Serin's own code.

import { backFrom, type Version as ObjectVersion } from '../../../checker/history.ts';
import type { Counts, Version } from '../../runner/facts.ts';
import { ZONE } from './manifests.ts';

export interface PodFacts {
  /** The revision at each ordinal, or on each node in the order of their names: `v1 - v2`, where `-` has no pod. */
  layout: string;
  /** The same by ordinal or node. A pod that is stopping counts as none. */
  on: Record<string, Version | undefined>;
  pods: Counts;
  ready: Counts;
  /** All that there have ever been. */
  created: Counts;
  /** The ordinal or node of each pod that was told to stop, in order. */
  removed: string[];
  /** How many of those were evicted. Only the real API server marks an eviction. */
  evicted: number;
  /** How many ordinals, or ready nodes that the template selects, lack a ready pod. */
  down: number;
  /** How many zones those are in. */
  zonesDown: number;
  /** How many zones have pods of more than one revision. */
  zonesMixed: number;
  stopping: number;
  /** The running pods that lack the label which keeps Kubernetes from deleting them. */
  unkept: number;
}

export function podFactsOf(workload: any, versions: ObjectVersion[], nodes: any[]): PodFacts {
  const existing: any[] = versions.flatMap(({ object }) => object ?? []);
  const live = existing.filter(isLive);
  const due = workload.kind === 'StatefulSet' ? ordinalsOf(workload) : nodesOf(workload, nodes);
  const on = Object.fromEntries(live.map((pod) => [placeOf(pod), versionOf(pod)]));
  const places = [...new Set([...due, ...Object.keys(on)])].sort(byName);
  const up = new Set(live.filter(isReady).map(placeOf));
  const down = due.filter((place) => !up.has(place));
  const zones = new Map(nodes.map(({ metadata }) => [shortName(metadata.name), metadata.labels[ZONE]]));
  const zoneOf = (place: string) => zones.get(place);
  const mixed = places.filter((a) => places.some((b) => on[a] && on[b] && on[a] !== on[b] && zoneOf(a) === zoneOf(b)));
  const history = versions.flatMap((latest) => [...backFrom(latest)]);
  const stops = history
    .filter(({ object, previous }) => isLive(previous?.object) && !isLive(object))
    .sort((a, b) => a.resourceVersion - b.resourceVersion);
  return {
    layout: places.map((place) => on[place] ?? '-').join(' '),
    on,
    pods: count(live),
    ready: count(live.filter(isReady)),
    created: count(history.flatMap(({ object, previous }) => (object && !previous?.object ? [object] : []))),
    removed: stops.map(({ previous }) => placeOf(previous?.object)),
    evicted: stops.filter(({ object, previous }) => hasCondition(object ?? previous?.object, 'DisruptionTarget'))
      .length,
    down: down.length,
    zonesDown: new Set(down.map(zoneOf)).size,
    zonesMixed: new Set(mixed.map(zoneOf)).size,
    stopping: existing.length - live.length,
    unkept: live.filter(({ metadata }) => !metadata.labels['serin.dev/keep']).length,
  };
}

/** Here only a DaemonSet's pods have a node selector. Until one is scheduled, it names its node in its affinity. */
export function placeOf({ metadata, spec }: any): string {
  if (!spec.nodeSelector) return shortName(metadata.name);
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return shortName(spec.nodeName ?? required.nodeSelectorTerms[0].matchFields[0].values[0]);
}

export function isLive(pod: any): boolean {
  return pod !== undefined && !pod.metadata.deletionTimestamp;
}

function ordinalsOf({ spec: { replicas, ordinals } }: any): string[] {
  return Array.from({ length: replicas }, (_, index) => String((ordinals?.start ?? 0) + index));
}

function nodesOf({ spec }: any, nodes: any[]): string[] {
  const wanted = Object.entries(spec.template.spec.nodeSelector);
  return nodes
    .filter(({ metadata }) => wanted.every(([key, value]) => metadata.labels[key] === value))
    .filter((node) => !hasCondition(node, 'Ready', 'Unknown'))
    .map(({ metadata }) => shortName(metadata.name));
}

const shortName = (name: string) => name.slice(name.lastIndexOf('-') + 1);
const byName = new Intl.Collator('en', { numeric: true }).compare;
const versionOf = (pod: any): Version => pod.spec.containers[0].image;
const isReady = (pod: any) => hasCondition(pod, 'Ready');

function hasCondition(object: any, type: string, status = 'True'): boolean {
  return object.status?.conditions?.some((each: any) => each.type === type && each.status === status) === true;
}

function count(pods: any[]): Counts {
  const counts = { v1: 0, v2: 0, v3: 0, v4: 0, missing: 0, total: pods.length };
  for (const pod of pods) counts[versionOf(pod)]++;
  return counts;
}
