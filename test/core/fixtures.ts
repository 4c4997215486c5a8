import { applyPatch } from '../../src/api/merge-patch.ts';
import { controlledBy } from '../../src/api/objects.ts';
import { stepHash } from '../../src/api/step-hash.ts';
import { replicaSets as workload } from '../../src/workloads/replica-sets/index.ts';

export const NOW = Date.parse('2030-01-01T00:00:00Z');

export function template(image) {
  return { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image }] } };
}

/** A Rollout that is updating from revision `v1` to `v2`. */
export function updating({ replicas = 4, canary = {}, spec = {}, status = {} }: any = {}): any {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Rollout',
    metadata: { name: 'web', namespace: 'shop', uid: 'web-uid', generation: 2, resourceVersion: '1' },
    spec: {
      replicas,
      selector: { matchLabels: { app: 'web' } },
      template: template('v2'),
      strategy: { canary },
      ...spec,
    },
    status: { stableRS: 'v1', currentPodHash: 'v2', currentStepHash: stepHash(canary.steps), ...status },
  };
}

/** A ReplicaSet whose hash is its image, such as `v1`. */
export function replicaSet(image, size, available = size, patch = {}): any {
  const object = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: {
      name: `web-${image}`,
      namespace: 'shop',
      resourceVersion: '1',
      labels: { app: 'web', 'rollouts-pod-template-hash': image },
      annotations: { 'rollout.argoproj.io/revision': image.slice(1) },
      ownerReferences: [controlledBy(updating())],
    },
    spec: { replicas: size, selector: {}, template: template(image) },
    status: { replicas: size, readyReplicas: available, availableReplicas: available },
  };
  return applyPatch(object, patch);
}

export function snapshot(rollout, replicaSets, others = []): any {
  return {
    now: NOW,
    options: { settleSeconds: 5, verifyWeights: false },
    rollout,
    workload,
    children: replicaSets,
    get: (ref) =>
      [...replicaSets, ...others].find(({ kind, metadata }) => kind === ref.kind.kind && metadata.name === ref.name),
    canRead: () => true,
    list: () => [],
    ownedBy: (kind, owner) =>
      others.filter(
        (object) => object.kind === kind.kind && object.metadata.ownerReferences?.[0]?.name === owner?.metadata.name,
      ),
    podsOf: () => ({ pods: [] }),
    stampSeenAt: () => NOW,
    answer: () => undefined,
    failure: undefined,
    isRefused: () => false,
  };
}

/** The sizes that a Decision writes, in order, as `[hash, size]`. */
export function resizes(decision) {
  return decision.chains
    .flat()
    .filter((write) => write.ref.kind.kind === 'ReplicaSet')
    .map((write) => [write.ref.name.slice('web-'.length), (write.patch ?? write.object)?.spec?.replicas])
    .filter(([, size]) => size !== undefined);
}
