import { expect, test } from 'vitest';
import { REPLICA_SET } from '../../src/api/kinds.ts';
import { concerned } from '../../src/runtime/keys.ts';

const ownerReferences = [{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'web', controller: true }];
const replicaSet = (resourceVersion, status, spec = { replicas: 2 }): any => ({
  metadata: { namespace: 'shop', name: 'web-1', resourceVersion, ownerReferences },
  spec,
  status,
});

test.for([
  ['has only seen a new size', { observedGeneration: 1, replicas: 1 }, { observedGeneration: 2, replicas: 1 }, false],
  ['has counted the pods too', { observedGeneration: 1, replicas: 1 }, { observedGeneration: 2, replicas: 2 }, true],
  ['has written its first status', { replicas: 0 }, { observedGeneration: 1, replicas: 0 }, true],
] as const)("whether a ReplicaSet's owner is woken when Kubernetes %s", ([, before, after, isWoken]) => {
  const kinds = concerned(REPLICA_SET, replicaSet('2', after), replicaSet('1', before)).map(({ kind }) => kind);
  expect(kinds.includes('Rollout')).toBe(isWoken);
});

test('a new size wakes the owner, even if it is first seen together with its acknowledgement', () => {
  const before = replicaSet('1', { observedGeneration: 1 });
  const after = replicaSet('3', { observedGeneration: 2 }, { replicas: 5 });
  expect(concerned(REPLICA_SET, after, before)).toContainEqual(expect.objectContaining({ kind: 'Rollout' }));
});
