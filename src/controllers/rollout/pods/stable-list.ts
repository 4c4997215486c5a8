import type { KubeObject } from '../../../api/objects.ts';
import type { PodInterest, PodReading } from '../../../core/model/guard.ts';
import type { Assignment } from '../../../runtime/kind-controller.ts';
import { messageOf } from '../../../runtime/log.ts';
import { backoffMs } from '../../../runtime/runtime.ts';
import type { Revision } from '../../../workloads/workload.ts';
import { healthOfRevision, listPods } from './feed.ts';

type Interest = Extract<PodInterest, { mode: 'list' }>;

/** In an outage every Rollout loses pods at once, and each list draws on the budget that aborts need too. */
const [SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS] = [10_000, 300_000];

/**
 * Lists the pods of a stable at rest when it loses a ready one, and from then on until it is well. A pod that never gets ready
 * again changes no count on its ReplicaSet, so only another list shows that it goes on crashing.
 */
export class StableList {
  readonly #assignment: Assignment;
  #interest: Interest;
  #pods: KubeObject[] | undefined;
  /** It has lost a ready pod, and has yet to get it back. */
  #isShort = false;
  #hasNews = false;
  /** A list may arrive between a decision and its `follow`. */
  #isRead = false;
  /** The lists in a row that followed no news. Each makes the next wait longer. */
  #repeats = 0;
  #listedAt = Number.NEGATIVE_INFINITY;
  #state: 'idle' | 'listing' | 'stopped' = 'idle';
  #cancelList: (() => void) | undefined;

  /** `wasReady` is how many of its pods have been ready, as far as is known. */
  constructor(assignment: Assignment, interest: Interest, wasReady: number) {
    this.#assignment = assignment;
    this.#interest = { ...interest, ready: wasReady, isInTrouble: false };
  }

  has(hash: string | undefined): boolean {
    return this.#interest.hashes[0] === hash;
  }

  read(revision: Revision): PodReading {
    this.#isRead = true;
    return this.#pods ? { pods: healthOfRevision(revision, this.#pods) } : { pods: undefined };
  }

  /** Called after each decision. */
  follow(interest: Interest): void {
    const { ready, size, isInTrouble } = interest;
    const last = this.#interest;
    const hasLostPod = ready < Math.min(last.ready, size);
    const hasChanged = ready !== last.ready || size !== last.size || !last.isInTrouble;
    this.#interest = interest;
    this.#isShort = hasLostPod || (this.#isShort && ready < size);
    this.#hasNews ||= hasLostPod || (isInTrouble && hasChanged);
    if (!isInTrouble && this.#isRead) this.#pods = undefined;
    this.#schedule();
  }

  stop(): void {
    this.#state = 'stopped';
    this.#cancelList?.();
  }

  #schedule(): void {
    const { clock, signal } = this.#assignment.dependencies.runtime;
    this.#cancelList?.();
    const isWanted = this.#hasNews || this.#isShort || this.#interest.isInTrouble;
    if (this.#state !== 'idle' || !isWanted || signal.aborted) return;
    const intervalMs = backoffMs(this.#hasNews ? 1 : this.#repeats + 1, SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS);
    this.#cancelList = clock.after(Math.max(0, this.#listedAt + intervalMs - clock.now()), () => void this.#list());
  }

  async #list(): Promise<void> {
    const { dependencies, ref, key, wake } = this.#assignment;
    const { runtime } = dependencies;
    this.#repeats = this.#hasNews ? 0 : this.#repeats + 1;
    this.#hasNews = false;
    this.#state = 'listing';
    try {
      this.#pods = await listPods(runtime, ref.namespace, this.#interest);
      this.#isRead = false;
      wake();
    } catch (error) {
      if (!runtime.signal.aborted) runtime.log.warn({ rollout: key, error: messageOf(error) }, 'cannot list its pods');
    }
    this.#listedAt = runtime.clock.now();
    if (this.#state === 'listing') this.#state = 'idle';
    this.#schedule();
  }
}
