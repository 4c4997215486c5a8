// Kubernetes' ReplicaSet controller works first come, first served. Handing it a whole fleet's changes at once would make none
// of them quicker, and an abort's pods would queue behind them all. So the line forms in the scheduler, where an abort can pass it.

import { REPLICA_SET } from '../../api/kinds.ts';
import type { ReplicaSet } from '../../api/objects.ts';
import type { Snapshot } from '../../core/model/snapshot.ts';
import type { Decision } from '../../core/report/decision.ts';
import type { Assignment } from '../../runtime/kind-controller.ts';
import { isMereStep } from '../../runtime/scheduler/priority.ts';
import type { Release } from '../../runtime/scheduler/waiting.ts';

/** So that the line still moves when Kubernetes does not, or the watch on it lags. */
const LONGEST_STAY_MS = 2000;

/** One Rollout's place among the few updates that may change their ReplicaSets. It stays until Kubernetes has acted. */
export class ScalingTurn {
  readonly #assignment: Assignment;
  #state: 'none' | 'waiting' | 'seated' | 'written' = 'none';
  #release: Release | undefined;
  #cancelExpiry: Release | undefined;
  /** Its turn has come, and it has yet to get a pass. The turn stands, even if a long queue outlasts the stay. */
  #isCalled = false;

  constructor(assignment: Assignment) {
    this.#assignment = assignment;
  }

  /** Whether the decision's writes must wait. If so, the Rollout gets another pass when its turn comes. */
  mustWait(snapshot: Snapshot, decision: Decision, urgent: boolean): boolean {
    const wasCalled = this.#isCalled;
    this.#isCalled = false;
    if (!this.#assignment.dependencies.scheduler.hasBudget) return false;
    const changes = decision.chains.some((chain) => chain.some(({ ref }) => ref.kind === REPLICA_SET));
    const mayWait = changes && !urgent && isMereStep(snapshot, decision);
    if (this.#state === 'waiting' && !mayWait) this.leave();
    if (!mayWait || wasCalled) return false;
    if (this.#state === 'written') this.#state = 'seated';
    if (this.#state === 'none') this.#join();
    return this.#state === 'waiting';
  }

  /** A pass has made its writes, if it had any. */
  written(): void {
    if (this.#state === 'seated') this.#state = 'written';
    this.leaveIfObserved();
  }

  leaveIfObserved(): void {
    if (this.#state !== 'written') return;
    const { ref, dependencies } = this.#assignment;
    const { cache } = dependencies;
    const children = cache.store(REPLICA_SET, ref.namespace).ownedBy(ref.namespace, cache.get(ref)?.metadata.uid);
    if ((children as ReplicaSet[]).every(isObserved)) this.leave();
  }

  leave(): void {
    this.#state = 'none';
    this.#cancelExpiry?.();
    this.#release?.();
  }

  #join(): void {
    const { ref, wake, dependencies } = this.#assignment;
    const seat = dependencies.scheduler.seat('replica_set_changes', ref.namespace);
    this.#release = seat(() => {
      this.#isCalled = this.#state === 'waiting';
      this.#state = 'seated';
      this.#cancelExpiry = dependencies.runtime.clock.after(LONGEST_STAY_MS, () => this.leave());
      if (this.#isCalled) wake();
    });
    if (this.#state === 'none') this.#state = 'waiting';
  }
}

function isObserved({ metadata, status }: ReplicaSet): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}
