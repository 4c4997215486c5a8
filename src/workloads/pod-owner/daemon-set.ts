// Kubernetes creates every pod of a DaemonSet from its template, on the nodes that the template fits.

import type { DaemonSet, Node } from '../../api/in-place/objects.ts';
import { isLive, type Pod, type PodTemplate } from '../../api/objects.ts';
import { mayRun, mayStart, nodeNameOf } from './nodes.ts';
import { type Placement, slotOf } from './placement.ts';

export const DEFAULT_TOPOLOGY_KEY = 'topology.kubernetes.io/zone';

/** What a DaemonSet's revisions say about its pods. */
export interface History {
  stable: { hash: string; template: PodTemplate | undefined } | undefined;
  templateHash: string | undefined;
  /** When the newest revision was created. */
  changedAt: number;
  hashOf(pod: Pod): string | undefined;
}

/**
 * Some pods are kept and yet have no slot. Either the template cannot start on their node, so that nothing would take their place,
 * or the node is down, and would hold up every update and every abort.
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
  const hasSlot = (pod: Pod, node: Node | undefined): boolean => {
    const downAt = downSince(node);
    if (downAt !== undefined) return mayRun(own, node) && mayHaveBroken(pod, downAt, history);
    return mayStart(own, node) || (mayRun(own, node) && isUnproven(pod));
  };
  const counted = [...firsts]
    .map(([name, pod]) => ({ pod, node: nodesByName.get(name) }))
    .filter(({ pod, node }) => hasSlot(pod, node));
  // Kubernetes counts a pod as misscheduled if it would not create it again.
  const { desiredNumberScheduled = 0, numberMisscheduled = 0 } = owner.status ?? {};
  const missing = Math.max(0, desiredNumberScheduled + numberMisscheduled - firsts.size);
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

/** In the order of the nodes' names. Where a surge has put two pods on a node, Kubernetes keeps the older. */
function firstOnEachNode(pods: readonly Pod[]): Map<string, Pod> {
  const keyOf = (pod: Pod): string => `${nodeNameOf(pod)} ${Number(!isLive(pod))} ${pod.metadata.creationTimestamp}`;
  const keyed = pods.map((pod) => ({ pod, key: keyOf(pod) })).sort((a, b) => (a.key < b.key ? -1 : 1));
  const firsts = new Map<string, Pod>();
  for (const { pod } of keyed) if (!firsts.has(nodeNameOf(pod))) firsts.set(nodeNameOf(pod), pod);
  return firsts;
}

function downSince(node: Node | undefined): number | undefined {
  const ready = node?.status?.conditions?.find(({ type }) => type === 'Ready');
  return ready && ready.status !== 'True' ? timeOf(ready.lastTransitionTime) : undefined;
}

/**
 * Whether the release may be why the pod's node is down. A network agent can take its node down just by being replaced, and if
 * that node then stopped counting, the next would follow at once.
 */
function mayHaveBroken(pod: Pod, downAt: number, { stable, changedAt, hashOf }: History): boolean {
  const { creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds = 0 } = pod.metadata;
  if (deletionTimestamp) return timeOf(deletionTimestamp) - deletionGracePeriodSeconds * 1000 <= downAt;
  if (hashOf(pod) !== stable?.hash) return true;
  const ready = pod.status?.conditions?.find(({ type }) => type === 'Ready');
  const wasReady =
    ready?.status === 'True' || (timeOf(creationTimestamp) < downAt && downAt <= timeOf(ready?.lastTransitionTime));
  return !wasReady && downAt >= changedAt;
}

function timeOf(timestamp: string | undefined): number {
  return timestamp ? Date.parse(timestamp) : 0;
}
