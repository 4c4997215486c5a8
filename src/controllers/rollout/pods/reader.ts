import type { PodInterest, PodReading } from '../../../core/model/guard.ts';
import type { Assignment } from '../../../runtime/kind-controller.ts';
import type { Revision } from '../../../workloads/workload.ts';
import type { PodFeed, Subscriber } from './feed.ts';
import type { PodFeeds } from './feeds.ts';
import { StableList } from './stable-list.ts';

/** Gives one Rollout's passes the pods that its last decision asked for. */
export class PodReader {
  readonly #assignment: Assignment;
  readonly #feeds: PodFeeds;
  #watch: (Subscriber & { feed?: PodFeed; restores: number }) | undefined;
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
    this.#watch.feed?.relist();
  }

  read({ hash, object }: Revision): PodReading {
    const watch = this.#watch;
    if (!object) return { pods: [] };
    if (this.#list?.hash === hash) return this.#list.read(object.metadata.uid);
    if (!watch?.feed || !watch.hashes.includes(hash)) return { pods: undefined };
    return watch.feed.read(object.metadata.uid);
  }

  follow(interest: PodInterest | undefined): void {
    const { ref, wake, dependencies } = this.#assignment;
    if (interest?.mode === 'list') {
      if (this.#list?.hash !== interest.hash) this.stop();
      this.#list ??= new StableList(this.#assignment, interest);
      this.#list.follow(interest);
    } else if (interest?.hashes.join() !== this.#watch?.hashes.join() || !interest) {
      this.stop();
      if (!interest) return;
      this.#watch = { hashes: interest.hashes, wake, restores: dependencies.cache.restores };
      this.#watch.feed = this.#feeds.join(ref.namespace, this.#watch);
      // A shared watch has its pods already.
      if (this.#watch.feed.subscribers.size > 1) wake();
    }
  }

  /** Whether the API server knows of an exit in this revision that the watch lacks. If so, a pass follows when it has caught up. */
  async isBehind(hash: string): Promise<boolean> {
    return (await this.#watch?.feed?.isBehind([hash])) ?? false;
  }

  stop(): void {
    if (this.#watch?.feed) this.#feeds.leave(this.#assignment.ref.namespace, this.#watch, this.#watch.feed);
    this.#list?.stop();
    this.#watch = this.#list = undefined;
  }
}
