import type { Runtime } from '../../../runtime/runtime.ts';
import { PodFeed, type Subscriber } from './feed.ts';

/** Each watch is a connection. A namespace's further updates share one more, which has the pods of all its Rollouts. */
const OWN_WATCHES = 16;

interface Watches {
  own: Set<PodFeed>;
  shared: PodFeed | undefined;
}

/** A controller's watches of pods, each of which lasts as long as an update needs it. */
export class PodFeeds {
  readonly #runtime: Runtime;
  readonly #byNamespace = new Map<string, Watches>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    runtime.signal.addEventListener('abort', () => this.#stopAll(), { once: true });
  }

  join(namespace: string, subscriber: Subscriber): PodFeed {
    const runtime = this.#runtime;
    const watches = this.#byNamespace.get(namespace) ?? { own: new Set(), shared: undefined };
    this.#byNamespace.set(namespace, watches);
    const isShared = watches.shared !== undefined || watches.own.size >= OWN_WATCHES;
    const feed = watches.shared ?? new PodFeed(runtime, namespace, isShared ? undefined : subscriber);
    if (isShared) watches.shared = feed;
    else watches.own.add(feed);
    feed.subscribers.add(subscriber);
    if (runtime.signal.aborted) feed.stop();
    return feed;
  }

  leave(namespace: string, subscriber: Subscriber, feed: PodFeed): void {
    const watches = this.#byNamespace.get(namespace);
    feed.subscribers.delete(subscriber);
    if (!watches || feed.subscribers.size > 0) return;
    feed.stop();
    watches.own.delete(feed);
    if (watches.shared === feed) watches.shared = undefined;
    if (watches.own.size === 0 && !watches.shared) this.#byNamespace.delete(namespace);
  }

  #stopAll(): void {
    for (const { own, shared } of this.#byNamespace.values()) for (const feed of [...own, shared]) feed?.stop();
  }
}
