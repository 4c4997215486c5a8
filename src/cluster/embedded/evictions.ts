// The Eviction API. A budget is worked out from the pods at the moment of asking, and has no status.
import { describeRef, POD, POD_DISRUPTION_BUDGET, REPLICA_SET, type Ref } from '../../api/kinds.ts';
import { controllerOf, type KubeObject, type LabelSelector, type Pod, type ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { ApiError } from '../port.ts';
import type { Preconditions } from './admission.ts';
import type { Store } from './store.ts';

interface Budget extends KubeObject {
  spec: {
    selector?: LabelSelector;
    minAvailable?: number | string;
    maxUnavailable?: number | string;
    unhealthyPodEvictionPolicy?: 'IfHealthyBudget' | 'AlwaysAllow';
  };
}

/** Like the real API server, this consults the budget before the preconditions, and not at all for a pending pod. */
export function evict(store: Store, ref: Ref, preconditions: Preconditions): void {
  const pod = store.get<Pod>(ref);
  if (pod?.status?.phase === 'Running') {
    const refusal = (status: number, cause: string): ApiError =>
      new ApiError(status, `cannot evict ${describeRef(ref)}: ${cause}`);
    const [budget, another] = store
      .list<Budget>(POD_DISRUPTION_BUDGET, { namespace: ref.namespace })
      .filter((candidate) => covers(candidate, pod));
    if (another) throw refusal(500, 'it has more than one PodDisruptionBudget');
    if (budget && !allows(store, budget, pod)) throw refusal(429, "that would violate the pod's disruption budget");
  }
  store.delete(ref, preconditions);
}

function allows(store: Store, budget: Budget, pod: Pod): boolean {
  const pods = store.list<Pod>(POD, { namespace: pod.metadata.namespace }).filter((other) => covers(budget, other));
  const healthy = pods.filter(isReady).length;
  const needed = healthyPodsNeeded(budget, expectedPods(store, pods));
  if (isReady(pod)) return healthy > needed;
  return healthy >= needed || budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow';
}

/** The sum of the sizes of the pods' ReplicaSets. */
function expectedPods(store: Store, pods: Pod[]): number {
  const owners = new Set(pods.map((pod) => controllerOf(pod)?.uid));
  return store
    .list<ReplicaSet>(REPLICA_SET)
    .reduce((sum, { metadata, spec }) => sum + (owners.has(metadata.uid) ? spec.replicas : 0), 0);
}

function healthyPodsNeeded({ spec: { minAvailable = 0, maxUnavailable } }: Budget, expected: number): number {
  const inPods = (value: number | string): number =>
    typeof value === 'number' ? value : Math.ceil((expected * Number.parseInt(value, 10)) / 100);
  return maxUnavailable === undefined ? inPods(minAvailable) : Math.max(expected - inPods(maxUnavailable), 0);
}

function covers({ spec: { selector } }: Budget, pod: Pod): boolean {
  return selector !== undefined && matches(selector, pod.metadata.labels);
}

function isReady(pod: Pod): boolean {
  return pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}
