// Which nodes Kubernetes gives a pod of a DaemonSet's template.

import type { Node } from '../../api/in-place/objects.ts';
import type { NodeTerm, Pod, PodTemplate, Taint, Toleration } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';

/** Kubernetes adds these to every pod of a DaemonSet. */
const BUILT_IN = [
  ...['not-ready', 'unreachable'].map((name) => builtIn(name, 'NoExecute')),
  ...['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'].map((name) => builtIn(name, 'NoSchedule')),
];
const WITH_HOST_NETWORK = builtIn('network-unavailable', 'NoSchedule');

/** Whether a pod that is on the node may stay. One that is not known is taken to allow anything. */
export function mayRun(template: PodTemplate, node: Node | undefined): boolean {
  return fits(template, node) && toleratesAll(template, node, 'NoExecute');
}

/** Whether Kubernetes would create a pod there. */
export function mayStart(template: PodTemplate, node: Node | undefined): boolean {
  return mayRun(template, node) && toleratesAll(template, node, 'NoSchedule');
}

/** Until it is scheduled, a DaemonSet's pod names its node in its affinity. */
export function nodeNameOf({ spec }: Pod): string {
  return spec?.nodeName ?? requiredTerms({ spec })?.[0]?.matchFields?.[0]?.values?.[0] ?? '';
}

/** Whether the template's node name, selector and affinity allow the node. */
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

function toleratesAll({ spec }: PodTemplate, node: Node | undefined, effect: string): boolean {
  const tolerations = (): Toleration[] => [
    ...(spec?.tolerations ?? []),
    ...BUILT_IN,
    ...(spec?.hostNetwork ? [WITH_HOST_NETWORK] : []),
  ];
  return (node?.spec?.taints ?? []).every(
    (taint) => taint.effect !== effect || tolerations().some((toleration) => tolerates(toleration, taint)),
  );
}

/** A toleration without a key or an effect is for any. */
function tolerates({ key, operator, value = '', effect }: Toleration, taint: Taint): boolean {
  const isMeant = (!key || key === taint.key) && (!effect || effect === taint.effect);
  return isMeant && (operator === 'Exists' || value === (taint.value ?? ''));
}

function builtIn(name: string, effect: string): Toleration {
  return { key: `node.kubernetes.io/${name}`, operator: 'Exists', effect };
}
