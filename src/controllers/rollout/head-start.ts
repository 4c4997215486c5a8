// An update's first pods take two writes, a creation and a sizing, and each would cost a status write before it. But an empty
// ReplicaSet breaks no promise, so it can be made before the update is recorded.

import type { RolloutEvent } from '../../api/changes.ts';
import { REPLICA_SET, type Ref } from '../../api/kinds.ts';
import type { ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Decision } from '../../core/report/decision.ts';
import type { Cache } from '../../runtime/cache.ts';
import type { Executor } from '../../runtime/executor.ts';

/** Kubernetes gives a new ReplicaSet a status at once, and a sizing that was decided before that would only conflict. */
const FIRST_STATUS_MS = 1000;

/** One try for each of a Rollout's new revisions. If it fails, the creation is made, and reported, like any other write. */
export class HeadStart {
  readonly #cache: Cache;
  readonly #executor: Executor;
  #last: { ref: Ref; until: number; event?: RolloutEvent | undefined } | undefined;

  constructor(cache: Cache, executor: Executor) {
    this.#cache = cache;
    this.#executor = executor;
  }

  /** True if it tried, in which case the pass must decide again. */
  async attempt({ status }: Rollout, decision: Decision, now: number): Promise<boolean> {
    const creation = decision.chains.flat().find(({ verb, ref }) => verb === 'create' && ref.kind === REPLICA_SET);
    // Without Serin's record the CRD may be another's, under which nothing is written. Other news is recorded first.
    const isPlain =
      status?.serin && status.phase === 'Healthy' && status.collisionCount === decision.status.collisionCount;
    if (!creation || !isPlain || creation.ref.name === this.#last?.ref.name) return false;
    const created = await this.#executor.write(creation).catch(() => false);
    this.#last = { ref: creation.ref, until: now + FIRST_STATUS_MS, event: created ? creation.event : undefined };
    return true;
  }

  /** Until when a pass should wait for the new ReplicaSet's first status. */
  heldUntil(now: number): number | undefined {
    if (!this.#last || now >= this.#last.until || now < this.#last.until - FIRST_STATUS_MS) return undefined;
    const replicaSet = this.#cache.get(this.#last.ref) as ReplicaSet | undefined;
    return replicaSet && !replicaSet.status?.observedGeneration ? this.#last.until : undefined;
  }

  /** The creation's event follows those that announce the update. */
  withEvent(decision: Decision): Decision {
    const event = this.#last?.event;
    return event ? { ...decision, events: [...decision.events, event] } : decision;
  }

  announced(): void {
    if (this.#last) this.#last.event = undefined;
  }
}
