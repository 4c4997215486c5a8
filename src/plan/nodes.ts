// Which of the given nodes a DaemonSet's update is about. The embedded cluster knows no taints, and all its nodes are ready.
import type { DaemonSet, Node } from '../api/in-place/objects.ts';
import type { KubeObject, Pod } from '../api/objects.ts';
import { counted } from '../api/words.ts';
import { fits, nodeNameOf } from '../workloads/pod-owner/daemon-set.ts';
import { type Fields, fieldsOf, records } from './loose.ts';

/** Kubernetes adds these to every pod of a DaemonSet. */
const BUILT_IN = [
  ...['not-ready', 'unreachable'].map((name) => builtIn(name, 'NoExecute')),
  ...['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'].map((name) => builtIn(name, 'NoSchedule')),
];
const WITH_HOST_NETWORK = builtIn('network-unavailable', 'NoSchedule');

/** The ready ones that have one of the pods or would get one, and a note on the rest. They need not be valid. */
export function nodesFor(
  owner: DaemonSet,
  all: readonly KubeObject[],
  pods: readonly Pod[],
): { nodes: Node[]; note: string | undefined } {
  const taken = new Set(pods.map(nodeNameOf));
  const suited = (all as Node[]).filter((node) => taken.has(node.metadata.name) || fits(owner.spec.template, node));
  const tolerated = suited.filter((node) => taken.has(node.metadata.name) || toleratesTaints(owner, node));
  const ready = tolerated.filter(isReady);
  const causes = [
    [all.length - suited.length, "for the template's nodeSelector or affinity"],
    [suited.length - tolerated.length, 'for a taint that it does not tolerate'],
    [tolerated.length - ready.length, 'for not being ready'],
  ].flatMap(([count, cause]) => (count ? [`${count} ${cause}`] : []));
  return {
    nodes: ready.map(({ apiVersion, kind, metadata: { name, labels } }) => ({
      apiVersion,
      kind,
      metadata: { name, labels },
    })),
    note:
      causes.length > 0
        ? `Of ${counted(all.length, 'node')}, the plan leaves out ${causes.join(', and ')}.`
        : undefined,
  };
}

function isReady({ status }: Node): boolean {
  return !records(fieldsOf(status).conditions).some(
    ({ type, status }) => type === 'Ready' && status !== 'True' && status !== true,
  );
}

function toleratesTaints({ spec: { template } }: DaemonSet, node: Node): boolean {
  const { tolerations, hostNetwork } = fieldsOf(template.spec);
  const all = [...records(tolerations), ...BUILT_IN, ...(hostNetwork ? [WITH_HOST_NETWORK] : [])];
  return records(fieldsOf(node.spec).taints)
    .filter(({ effect }) => effect === 'NoSchedule' || effect === 'NoExecute')
    .every((taint) => all.some((toleration) => tolerates(toleration, taint)));
}

/** A toleration without a key or an effect is for any. */
function tolerates({ key, operator, value = '', effect }: Fields, taint: Fields): boolean {
  const isMeant = (!key || key === taint.key) && (!effect || effect === taint.effect);
  return isMeant && (operator === 'Exists' || value === (taint.value ?? ''));
}

function builtIn(name: string, effect: string): Fields {
  return { key: `node.kubernetes.io/${name}`, operator: 'Exists', effect };
}
