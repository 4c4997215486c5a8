// Kubernetes creates every pod of a DaemonSet from its template, on the nodes that the template fits.

import type { DaemonSet, Node, PodOwner } from '../../api/in-place/objects.ts';
import { AWAITED_NODES } from '../../api/labels.ts';
import { isLive, type Pod, type PodTemplate } from '../../api/objects.ts';
import { fits, mayRun, mayStart, nodeNameOf } from './nodes.ts';
import { type Placement, slotOf } from './placement.ts';

export const DEFAULT_TOPOLOGY_KEY = 'topology.kubernetes.io/zone';

/** What a DaemonSet's revisions say about its pods. */
export interface History {
  stable: { hash: string; template: PodTemplate | undefined } | undefined;
  templateHash: string | undefined;
  hashOf(pod: Pod): string | undefined;
}

/**
 * Some pods are kept and yet have no slot. Either the template cannot start on their node, so that nothing would take their place,
 * or the node is down, and would hold up every update and every abort. That never goes for a running pod of another revision than the
 * stable, since it may be what has broken the node.
 */
export function placementInDaemonSet(
  owner: DaemonSet,
  pods: readonly Pod[],
  nodes: readonly Node[],
  history: History,
): Placement {
  const { stable, templateHash, hashOf } = history;
  const nodesByName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const firsts = firstOnEachNode(pods);
  // An outline has none.
  const { template: own = {} } = owner.spec;
  const isUnwanted = (pod: Pod): boolean => {
    const node = nodesByName.get(nodeNameOf(pod));
    const suitsEither = [own, stable?.template].some((template) => template && mayRun(template, node));
    return firsts.get(nodeNameOf(pod)) !== pod || !suitsEither;
  };
  // Whatever taint a node has, a candidate's pod there counts for its step, and an abort removes it.
  const isUnproven = (pod: Pod): boolean =>
    isLive(pod) && hashOf(pod) !== stable?.hash && [hashOf(pod), stable?.hash].includes(templateHash);
  const awaited = new Set(awaitedNodes(owner, stable?.hash, templateHash));
  const hasSlot = (pod: Pod | undefined, node: Node | undefined): boolean => {
    if (node && awaited.has(node.metadata.name)) return fits(own, node);
    if (!pod || !mayRun(own, node)) return false;
    return isDown(node) ? isLive(pod) && hashOf(pod) !== stable?.hash : mayStart(own, node) || isUnproven(pod);
  };
  const counted = [...new Set([...firsts.keys(), ...awaited])]
    .sort()
    .map((name) => ({ pod: firsts.get(name), node: nodesByName.get(name) }))
    .filter(({ pod, node }) => hasSlot(pod, node));
  const { desiredNumberScheduled = 0, numberMisscheduled = 0 } = owner.status ?? {};
  const empty = counted.filter(({ pod, node }) => !pod && mayStart(own, node)).length;
  // The status can be ahead of the pods, and then no longer counts a misscheduled one that is still among them.
  const misscheduled = Math.max(
    numberMisscheduled,
    [...firsts].filter(([name, pod]) => !isLive(pod) && !mayStart(own, nodesByName.get(name))).length,
  );
  const missing = Math.max(0, desiredNumberScheduled + misscheduled - firsts.size - empty);
  const live = pods.filter(isLive);
  return {
    owner,
    slots: Array.from({ length: counted.length + missing }, (_, index) => ({
      ...slotOf(index, counted[index]?.pod, hashOf),
      node: counted[index]?.node,
    })),
    kept: live.filter((pod) => !isUnwanted(pod)),
    unwanted: live.filter(isUnwanted),
  };
}

/** Where a surge has put two pods on a node, Kubernetes keeps the older. */
function firstOnEachNode(pods: readonly Pod[]): Map<string, Pod> {
  const keyOf = (pod: Pod): string => `${nodeNameOf(pod)} ${Number(!isLive(pod))} ${pod.metadata.creationTimestamp}`;
  const keyed = pods.map((pod) => ({ pod, key: keyOf(pod) })).sort((a, b) => (a.key < b.key ? -1 : 1));
  const firsts = new Map<string, Pod>();
  for (const { pod } of keyed) if (!firsts.has(nodeNameOf(pod))) firsts.set(nodeNameOf(pod), pod);
  return firsts;
}

export function isDown(node: Node | undefined): boolean {
  return node?.status?.conditions?.some(({ type, status }) => type === 'Ready' && status !== 'True') === true;
}

/**
 * The nodes on which Serin has removed a pod and has yet to see the next. A network agent can take its node down just by stopping,
 * and if that node then stopped counting, the next would follow at once. A return to the stable does not wait for those of the update.
 */
export function awaitedNodes(
  { metadata }: PodOwner,
  stableHash: string | undefined,
  templateHash: string | undefined,
): string[] {
  const [hash, ...names] = metadata.annotations?.[AWAITED_NODES]?.split(' ') ?? [];
  return templateHash === stableHash && hash !== stableHash ? [] : names;
}
