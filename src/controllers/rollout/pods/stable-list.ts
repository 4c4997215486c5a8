import { controllerOf, type KubeObject } from '../../../api/objects.ts';
import type { PodInterest, PodReading } from '../../../core/model/guard.ts';
import type { Assignment } from '../../../runtime/kind-controller.ts';
import { messageOf } from '../../../runtime/log.ts';
import { healthIn, listPods } from './feed.ts';

type Interest = Extract<PodInterest, { mode: 'list' }>;

/** In an outage every Rollout loses pods at once, and each list draws on the budget that aborts need too. */
const LEAST_INTERVAL_MS = 10_000;

/** Lists the pods of a stable at rest when it loses a ready one, and at each change for as long as it is in trouble. */
export class StableList {
  readonly #assignment: Assignment;
  #interest: Interest;
  #pods: KubeObject[] | undefined;
  #isWanted = false;
  #isBusy = false;
  #isStopped = false;
  #cancelRest: (() => void) | undefined;

  constructor(assignment: Assignment, interest: Interest) {
    this.#assignment = assignment;
    this.#interest = { ...interest, isInTrouble: false };
  }

  get hash(): string {
    return this.#interest.hash;
  }

  read(owner: string | undefined): PodReading {
    return { pods: this.#pods?.filter((pod) => controllerOf(pod)?.uid === owner).map(healthIn) } as PodReading;
  }

  /** Called after each decision. */
  follow(interest: Interest): void {
    const { ready, size, isInTrouble } = interest;
    const last = this.#interest;
    this.#interest = interest;
    const hasLostPod = ready < Math.min(last.ready, size);
    const isNews = isInTrouble && (ready !== last.ready || (!last.isInTrouble && !this.#pods));
    if (!isInTrouble) this.#pods = undefined;
    this.#isWanted ||= hasLostPod || isNews;
    void this.#list();
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelRest?.();
  }

  async #list(): Promise<void> {
    if (!this.#isWanted || this.#isBusy) return;
    const { dependencies, ref, key, wake } = this.#assignment;
    const { runtime } = dependencies;
    [this.#isWanted, this.#isBusy] = [false, true];
    try {
      this.#pods = await listPods(runtime, ref.namespace, [this.hash]);
      wake();
    } catch (error) {
      if (!runtime.signal.aborted) runtime.log.warn({ rollout: key, error: messageOf(error) }, 'cannot list its pods');
      this.#isWanted ||= this.#interest.isInTrouble;
    }
    if (this.#isStopped || runtime.signal.aborted) return;
    this.#cancelRest = runtime.clock.after(LEAST_INTERVAL_MS, () => {
      this.#isBusy = false;
      void this.#list();
    });
  }
}
