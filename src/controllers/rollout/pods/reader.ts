import { isDeepStrictEqual } from 'node:util';
import type { PodInterest, PodReading, PodSelection } from '../../../core/model/guard.ts';
import type { Assignment } from '../../../runtime/kind-controller.ts';
import type { Revision } from '../../../workloads/workload.ts';
import type { PodFeed, Subscriber } from './feed.ts';
import type { PodFeeds } from './feeds.ts';
import { StableList } from './stable-list.ts';

/** Gives one Rollout's passes the pods that its last decision asked for. */
export class PodReader {
  readonly #assignment: Assignment;
  readonly #feeds: PodFeeds;
  #watch: { subscriber: Subscriber; feed: PodFeed; restores: number } | undefined;
  #isNew = true;
  #list: StableList | undefined;

  constructor(assignment: Assignment, feeds: PodFeeds) {
    this.#assignment = assignment;
    this.#feeds = feeds;
  }

  /** A watch that was open through a restore of etcd may say nothing of it. */
  distrustIfRestored(): void {
    const { restores } = this.#assignment.dependencies.cache;
    if (!this.#watch || this.#watch.restores === restores) return;
    this.#watch.restores = restores;
    this.#watch.feed.relist();
  }

  read(revision: Revision): PodReading {
    const { hash, object } = revision;
    const watch = this.#watch;
    if (!object) return { pods: [] };
    if (this.#list?.has(hash)) return this.#list.read(revision);
    if (!watch?.subscriber.hashes.includes(hash)) return { pods: undefined };
    return watch.feed.podsOf(revision);
  }

  follow(interest: PodInterest | undefined): void {
    if (interest?.mode === 'watch') this.#followUpdate(interest);
    else if (interest) this.#followStable(interest);
    else this.stop();
    this.#isNew = false;
  }

  #followUpdate({ hashLabel, hashes, labels }: PodSelection): void {
    const known = this.#watch?.subscriber;
    if (isDeepStrictEqual([hashes, labels], [known?.hashes, known?.labels])) return;
    const { ref, wake, dependencies } = this.#assignment;
    const subscriber = { namespace: ref.namespace, hashLabel, hashes, labels, wake };
    this.stop();
    const feed = this.#feeds.join(subscriber);
    this.#watch = { subscriber, feed, restores: dependencies.cache.restores };
    // A shared watch may have its pods already.
    if (feed.isListed) wake();
  }

  #followStable(interest: Extract<PodInterest, { mode: 'list' }>): void {
    if (!this.#list?.has(interest.hashes[0])) this.stop();
    // A stable that is short of pods as the controller starts may have lost them while none ran.
    this.#list ??= new StableList(this.#assignment, interest, this.#isNew ? interest.size : interest.ready);
    this.#list.follow(interest);
  }

  /** Whether the API server knows of an exit in this revision that the watch lacks. */
  async isBehind(hash: string, interest: PodInterest | undefined): Promise<boolean> {
    const watch = this.#watch;
    if (watch?.subscriber.hashes.includes(hash))
      return watch.feed.isBehind(watch.subscriber.namespace, { ...watch.subscriber, hashes: [hash] });
    // A watch of other revisions would never catch up, so the right one begins though the decision is not saved.
    if (interest?.mode !== 'watch') return false;
    this.#followUpdate(interest);
    return true;
  }

  stop(): void {
    if (this.#watch) this.#feeds.leave(this.#watch.subscriber, this.#watch.feed);
    this.#list?.stop();
    this.#watch = this.#list = undefined;
  }
}
