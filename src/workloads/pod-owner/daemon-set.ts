// Kubernetes creates every pod of a DaemonSet from its template, on the nodes that the template fits.

import type { DaemonSet, Node } from '../../api/in-place/objects.ts';
import { isLive, type NodeTerm, type Pod, type PodTemplate } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { hashOf, type Placement, slotOf } from './placement.ts';

export const DEFAULT_TOPOLOGY_KEY = 'topology.kubernetes.io/zone';

/** What is known of the stable revision. */
interface Stable {
  hash: string;
  template: PodTemplate | undefined;
}

/**
 * Two kinds of pod are kept and yet have no slot. One is on a node that only the stable's template fits, and goes when the new
 * template is promoted. The other is on a node that is not ready, which would otherwise hold up every update and every abort.
 * That never goes for a running pod of another revision than the stable, since it may be what has broken the node.
 */
export function placementInDaemonSet(
  owner: DaemonSet,
  pods: readonly Pod[],
  nodes: readonly Node[],
  stable: Stable | undefined,
): Placement {
  const nodesByName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const firsts = firstOnEachNode(pods);
  // An outline has none.
  const { template: own = {} } = owner.spec;
  const isUnwanted = (pod: Pod): boolean => {
    const node = nodesByName.get(nodeNameOf(pod));
    const fitsEither = [own, stable?.template].some((template) => template && fits(template, node));
    return firsts.get(nodeNameOf(pod)) !== pod || !fitsEither;
  };
  const counted = [...firsts].flatMap(([name, pod]) => {
    const node = nodesByName.get(name);
    const isOutOfReach = isDown(node) && (!isLive(pod) || hashOf(pod) === stable?.hash);
    return isOutOfReach || !fits(own, node) ? [] : [{ pod, node }];
  });
  // A taint that keeps new pods off a node leaves its pod running, and Kubernetes counts that as misscheduled.
  const { desiredNumberScheduled = 0, numberMisscheduled = 0 } = owner.status ?? {};
  const missing = Math.max(0, desiredNumberScheduled + numberMisscheduled - firsts.size);
  const live = pods.filter(isLive);
  return {
    owner,
    slots: Array.from({ length: counted.length + missing }, (_, i) => slotOf(i, counted[i]?.pod, counted[i]?.node)),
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

/** Until it is scheduled, a DaemonSet's pod names its node in its affinity. */
export function nodeNameOf({ spec }: Pod): string {
  return spec?.nodeName ?? requiredTerms({ spec })?.[0]?.matchFields?.[0]?.values?.[0] ?? '';
}

function isDown(node: Node | undefined): boolean {
  return node?.status?.conditions?.some(({ type, status }) => type === 'Ready' && status !== 'True') === true;
}

/** Whether the template's node name, selector and affinity allow the node. One that is not known is taken to fit. */
export function fits(template: PodTemplate, node: Node | undefined): boolean {
  if (!node) return true;
  const { name, labels } = node.metadata;
  const { nodeName = name, nodeSelector } = template.spec ?? {};
  const isAllowed = requiredTerms(template)?.some((term) => meets(node, term)) ?? true;
  return nodeName === name && matches({ matchLabels: nodeSelector }, labels) && isAllowed;
}

function requiredTerms({ spec }: PodTemplate): NodeTerm[] | undefined {
  return spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
}

/** An empty term matches no node. */
function meets({ metadata: { name, labels } }: Node, { matchExpressions = [], matchFields = [] }: NodeTerm): boolean {
  const hasLabels = matchExpressions.every((expression) => {
    const difference = Number(labels?.[expression.key]) - Number(expression.values?.[0]);
    if (expression.operator === 'Gt') return difference > 0;
    return expression.operator === 'Lt' ? difference < 0 : matches({ matchExpressions: [expression] }, labels);
  });
  const hasName = matches({ matchExpressions: matchFields }, { 'metadata.name': name });
  return matchExpressions.length + matchFields.length > 0 && hasLabels && hasName;
}
