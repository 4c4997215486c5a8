// A cluster can have a hundred thousand pods of DaemonSets, and thousands of nodes. The cache keeps only what a pass reads.

import type { Node } from '../../api/in-place/objects.ts';
import type { KubeObject, Pod } from '../../api/objects.ts';
import { nodeNameOf } from './nodes.ts';

export function outlineOfPod(object: KubeObject): Pod {
  const { apiVersion, kind, metadata, status = {} } = object as Pod;
  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, ownerReferences } =
    metadata;
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, ownerReferences },
    spec: { nodeName: nodeNameOf(object as Pod) },
    status: {
      phase: status.phase,
      conditions: status.conditions?.filter(({ type }) => type === 'Ready' || type === 'DisruptionTarget'),
    },
  };
}

export function outlineOfNode(object: KubeObject): Node {
  const { apiVersion, kind, metadata, spec, status } = object as Node;
  const { name, uid, resourceVersion, labels } = metadata;
  const conditions = status?.conditions?.flatMap(({ type, status }) => (type === 'Ready' ? [{ type, status }] : []));
  return {
    apiVersion,
    kind,
    metadata: { name, uid, resourceVersion, labels },
    spec: { taints: spec?.taints },
    status: { conditions },
  };
}
