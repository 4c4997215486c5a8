import { safeHash } from '../../api/hash.ts';
import { DEPLOYMENT, REPLICA_SET, type Ref, refTo } from '../../api/kinds.ts';
import { controlledBy, controllerOf, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { type Store, sameKind } from './store.ts';

/** The fields that are read here are those that a ReplicaSet has too. */
type Deployment = ReplicaSet;

const TEMPLATE_HASH = 'pod-template-hash';

/** The Deployment controller, without rolling updates: a new template replaces every pod at once. */
export function runDeployments(store: Store, clock: Clock, reactionMs: number): void {
  store.onChange(({ kind, before, after, isRestore }) => {
    const object = (after ?? before) as KubeObject;
    const changed =
      sameKind(kind, DEPLOYMENT) && (isRestore || after?.metadata.generation !== before?.metadata.generation);
    const owner = sameKind(kind, REPLICA_SET) ? controllerOf(object) : undefined;
    if (!changed && owner?.kind !== DEPLOYMENT.kind) return;
    const ref = { ...refTo(DEPLOYMENT, object), name: owner?.name ?? object.metadata.name };
    clock.after(reactionMs, () => sync(store, ref));
  });
}

function sync(store: Store, ref: Ref): void {
  const deployment = store.get<Deployment>(ref);
  if (!deployment) return;
  const wanted = replicaSetFor(deployment);
  const own = refTo(REPLICA_SET, wanted);
  for (const other of store.list(REPLICA_SET, { namespace: ref.namespace })) {
    const isOutdated = controllerOf(other)?.uid === deployment.metadata.uid && other.metadata.name !== own.name;
    if (isOutdated) store.delete(refTo(REPLICA_SET, other));
  }
  const { replicas, minReadySeconds = null } = deployment.spec;
  const { status: found } = store.get(own)
    ? store.patch<ReplicaSet>(own, { spec: { replicas, minReadySeconds } })
    : store.create(REPLICA_SET, wanted);
  const status = {
    replicas: found?.replicas || null,
    updatedReplicas: found?.replicas || null,
    readyReplicas: found?.readyReplicas ?? null,
    availableReplicas: found?.availableReplicas ?? null,
    observedGeneration: deployment.metadata.generation,
  };
  store.patch(ref, { status }, 'status');
}

function replicaSetFor(deployment: Deployment): ReplicaSet {
  const { name, namespace } = deployment.metadata;
  const { replicas, minReadySeconds, selector, template } = deployment.spec;
  const hash = safeHash(JSON.stringify(template));
  const labels = { ...template.metadata?.labels, [TEMPLATE_HASH]: hash };
  return {
    apiVersion: REPLICA_SET.apiVersion,
    kind: REPLICA_SET.kind,
    metadata: { name: `${name}-${hash}`, namespace, labels, ownerReferences: [controlledBy(deployment)] },
    spec: {
      replicas,
      minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector.matchLabels, [TEMPLATE_HASH]: hash } },
      template: { ...template, metadata: { ...template.metadata, labels } },
    },
  };
}
