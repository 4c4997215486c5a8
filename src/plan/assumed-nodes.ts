// Nodes for a DaemonSet whose own are not known.
import type { Node } from '../api/in-place/objects.ts';
import { NODE } from '../api/kinds.ts';
import type { Labels, NodeTerm, PodTemplate } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { counted } from '../api/words.ts';
import { fits } from '../workloads/pod-owner/nodes.ts';
import { topologyKeyOf } from './placement.ts';

/** Three zones of ten, so that weights in tens show as they are meant. */
export const ASSUMED_NODES = 30;
const ZONES = ['zone-a', 'zone-b', 'zone-c'];
const HOSTNAME = 'kubernetes.io/hostname';
/** A step's `nodeSelector` matches one node in so many. */
const ONE_IN = 10;

/** They suit the template where that can be done, and some have the labels that each step asks for. */
export function assumedNodes(rollout: Rollout, template: PodTemplate, count: number): Node[] {
  const key = topologyKeyOf(rollout);
  const selectors = selectorsOf(rollout);
  const named = [...new Set(selectors.flatMap((selector) => selector[key] ?? []))];
  const zones = [...named, ...ZONES.filter((zone) => !named.includes(zone))].slice(
    0,
    Math.max(named.length, ZONES.length),
  );
  const nodes = Array.from({ length: count }, (_, index) => {
    const name = `node-${String(index + 1).padStart(String(count).length, '0')}`;
    return suiting(template, index, name, { ...(key && { [key]: zones[index % zones.length] }), [HOSTNAME]: name });
  });
  const free = new Set(nodes.keys());
  for (const { [key]: zone, ...labels } of selectors) {
    if (Object.keys(labels).length === 0) continue;
    const labelled = (index: number): Node => withLabels(nodes[index] as Node, labels);
    const isSuited = (node: Node): boolean =>
      fits(template, node) && (zone === undefined || node.metadata.labels?.[key] === zone);
    const wanted = HOSTNAME in labels ? 1 : Math.ceil(count / ONE_IN);
    for (const index of [...free].filter((each) => isSuited(labelled(each))).slice(0, wanted)) {
      nodes[index] = labelled(index);
      free.delete(index);
    }
  }
  return [...new Map(nodes.map((node) => [node.metadata.name, node])).values()];
}

export function noteOnAssumedNodes(rollout: Rollout, nodes: readonly Node[]): string {
  const key = topologyKeyOf(rollout);
  const zones = new Set(nodes.map(({ metadata }) => metadata.labels?.[key]));
  const spread = key ? ` in ${counted(zones.size, 'zone')}` : '';
  const hasLabels = selectorsOf(rollout).some((selector) =>
    Object.keys(selector).some((each) => each !== key && each !== HOSTNAME),
  );
  const chosen = hasLabels ? `, and one in ${ONE_IN} to have the labels of each nodeSelector step` : '';
  return `The DaemonSet is assumed to have ${counted(nodes.length, 'node')}${spread}${chosen}. For others, pass --nodes or Node manifests.`;
}

/** Each once. */
function selectorsOf({ spec }: Rollout): Labels[] {
  const all = (spec.strategy?.canary?.steps ?? []).flatMap(({ nodeSelector }) => (nodeSelector ? [nodeSelector] : []));
  return [...new Map(all.map((selector) => [JSON.stringify(selector), selector])).values()];
}

/** The nodes take the terms of the affinity in turn, and the values of each. */
function suiting({ spec = {} }: PodTemplate, index: number, name: string, labels: Labels): Node {
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const { matchExpressions, matchFields } = terms[index % terms.length] ?? {};
  const round = Math.floor(index / (terms.length || 1));
  const metadata = {
    name: spec.nodeName ?? meeting(matchFields, round)['metadata.name'] ?? name,
    labels: { ...labels, ...meeting(matchExpressions, round), ...spec.nodeSelector },
  };
  return { apiVersion: NODE.apiVersion, kind: NODE.kind, metadata };
}

function meeting(expressions: NodeTerm['matchExpressions'] = [], round: number): Labels {
  const entries = expressions.flatMap(({ key, operator, values = [] }) => {
    if (operator === 'Gt' || operator === 'Lt')
      return [[key, String(Number(values[0]) + (operator === 'Gt' ? 1 : -1))]];
    return operator === 'In' || operator === 'Exists' ? [[key, values[round % values.length] ?? 'true']] : [];
  });
  return Object.fromEntries(entries);
}

function withLabels(node: Node, labels: Labels): Node {
  return { ...node, metadata: { ...node.metadata, labels: { ...node.metadata.labels, ...labels } } };
}
