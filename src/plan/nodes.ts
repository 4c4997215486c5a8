// Which of the given nodes a DaemonSet's update is about. In the plan they are all ready, and have no taints.
import type { DaemonSet, Node } from '../api/in-place/objects.ts';
import type { KubeObject, Pod } from '../api/objects.ts';
import { counted } from '../api/words.ts';
import { fits, mayStart, nodeNameOf } from '../workloads/pod-owner/nodes.ts';
import { fieldsOf, records } from './loose.ts';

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
  const spec = { ...template.spec, tolerations: records(fieldsOf(template.spec).tolerations) };
  return mayStart({ spec }, { ...node, spec: { taints: records(fieldsOf(node.spec).taints) } });
}
