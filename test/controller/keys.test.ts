import { expect, test } from 'vitest';
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { concerned } from '../../src/runtime/keys.ts';

const ownerReferences = [{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'web', controller: true }];
const replicaSet = (resourceVersion, status, spec = { replicas: 2 }): any => ({
  metadata: { namespace: 'shop', name: 'web-1', resourceVersion, ownerReferences },
  spec,
  status,
});

const counts = (replicas, availableReplicas, observedGeneration = 2) => ({
  observedGeneration,
  replicas,
  availableReplicas,
});
const STARTING = replicaSet('9', counts(2, 0));

test.for([
  ['has only seen a new size', counts(3, 3, 1), counts(3, 3), [], 'background'],
  ['has created a pod that is not ready', counts(1, 1), counts(2, 1), [], 'background'],
  ['has removed a pod while others are starting', counts(3, 3), counts(2, 2), [STARTING], 'background'],
  ['has removed a pod, and none is starting', counts(3, 3), counts(2, 2), [], 'ordinary'],
  ['counts another available pod', counts(2, 0), counts(2, 1), [], 'ordinary'],
  ['has lost a pod', counts(2, 2), counts(2, 1), [STARTING], 'ordinary'],
  ['cannot create pods', counts(1, 1), { ...counts(1, 1), conditions: [{ type: 'ReplicaFailure' }] }, [], 'ordinary'],
  ['has written its first status, and pods are starting', { replicas: 0 }, counts(0, 0, 1), [], 'background'],
] as const)("the priority of a ReplicaSet's owner when Kubernetes %s", ([, before, after, siblings, priority]) => {
  const changed = replicaSet('2', after);
  const woken = concerned(REPLICA_SET, changed, replicaSet('1', before), () => [changed, ...siblings]);
  expect(woken).toContainEqual(expect.objectContaining({ kind: 'Rollout', priority }));
});

test('the first status of an empty ReplicaSet cannot wait', () => {
  const [before, after] = [{}, counts(0, 0, 1)].map((status, i) => replicaSet(String(i), status, { replicas: 0 }));
  expect(concerned(REPLICA_SET, after, before, () => [after])).toContainEqual(
    expect.objectContaining({ kind: 'Rollout', priority: 'ordinary' }),
  );
});

test('a new size cannot wait, even if it is first seen together with its acknowledgement', () => {
  const before = replicaSet('1', { observedGeneration: 1 });
  const after = replicaSet('3', { observedGeneration: 2 }, { replicas: 5 });
  expect(concerned(REPLICA_SET, after, before, () => [after])).toContainEqual(
    expect.objectContaining({ kind: 'Rollout', priority: 'ordinary' }),
  );
});

test("a command that has its author's name is urgent, and the controller's record of it is not", () => {
  const rollout = (serin): any => ({ metadata: { namespace: 'shop', name: 'web' }, status: { serin } });
  const [asked, recorded] = [
    rollout({ requests: [{ command: 'approve' }] }),
    rollout({ commands: [{ command: 'approve' }] }),
  ];
  const priorityOf = (before, after) => concerned(ROLLOUT, after, before, () => [])[0].priority;
  expect([priorityOf(rollout({}), asked), priorityOf(asked, recorded)]).toEqual(['urgent', 'ordinary']);
});
