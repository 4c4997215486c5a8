// The Eviction API. A budget is worked out from the pods at the moment of asking.
import {
  DAEMON_SET,
  describeRef,
  POD,
  POD_DISRUPTION_BUDGET,
  REPLICA_SET,
  type Ref,
  refTo,
  STATEFUL_SET,
} from '../../api/kinds.ts';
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
  if (pod?.status?.phase === 'Running' && !pod.metadata.deletionTimestamp) {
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

/** Writes the status of the budgets that cover any of these pods. Serin reads it only for a StatefulSet's or DaemonSet's. */
export function reportBudgets(store: Store, namespace: string, pods: readonly Pod[]): void {
  for (const budget of store.list<Budget>(POD_DISRUPTION_BUDGET, { namespace })) {
    if (!pods.some((pod) => covers(budget, pod))) continue;
    const status = { disruptionsAllowed: Math.max(0, sparePods(store, budget)) };
    store.patch(refTo(POD_DISRUPTION_BUDGET, budget), { status }, 'status');
  }
}

function allows(store: Store, budget: Budget, pod: Pod): boolean {
  if (isReady(pod)) return sparePods(store, budget) > 0;
  return sparePods(store, budget) >= 0 || budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow';
}

/** How many more healthy pods there are than the budget needs. */
function sparePods(store: Store, budget: Budget): number {
  const pods = store.list<Pod>(POD, { namespace: budget.metadata.namespace }).filter((other) => covers(budget, other));
  const { minAvailable, maxUnavailable } = budget.spec;
  // A DaemonSet has no scale subresource, so Kubernetes cannot tell how many pods it should have, and allows nothing.
  const needsScale = maxUnavailable !== undefined || typeof minAvailable === 'string';
  if (needsScale && pods.some((pod) => controllerOf(pod)?.kind === DAEMON_SET.kind)) return -1;
  return pods.filter(isReady).length - healthyPodsNeeded(budget, expectedPods(store, pods));
}

/** The sum of the sizes of the pods' ReplicaSets and StatefulSets. */
function expectedPods(store: Store, pods: Pod[]): number {
  const owners = new Set(pods.map((pod) => controllerOf(pod)?.uid));
  return [REPLICA_SET, STATEFUL_SET]
    .flatMap((kind) => store.list<ReplicaSet>(kind))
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
  if (pod.metadata.deletionTimestamp) return false;
  return pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}
