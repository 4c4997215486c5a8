import type { Runtime } from '../../../runtime/runtime.ts';
import { PodFeed, type Subscriber } from './feed.ts';

// Each watch is a connection, and a hundred of those add a tenth to the controller's memory. So crowds of updates share them.

/** A namespace's further updates share one watch, which has the pods of all its Rollouts. */
const MOST_IN_NAMESPACE = 16;
/** With updates in more namespaces than this, those that begin together share a watch of their revisions. */
const MOST_NAMESPACES = 4;
const GATHER_MS = 1000;
/** Their hashes and labels must fit in a URL. */
const MOST_TOGETHER = 32;

interface Namespace {
  updates: number;
  whole?: PodFeed | undefined;
}

/** A controller's watches of the pods with one hash label, each of which lasts as long as an update needs it. */
export class PodFeeds {
  readonly #runtime: Runtime;
  readonly #maySpanNamespaces: boolean;
  readonly #hashLabel: string;
  readonly #feeds = new Set<PodFeed>();
  readonly #namespaces = new Map<string, Namespace>();
  #gathering: PodFeed | undefined;

  constructor(runtime: Runtime, maySpanNamespaces: boolean, hashLabel: string) {
    this.#hashLabel = hashLabel;
    this.#runtime = runtime;
    this.#maySpanNamespaces = maySpanNamespaces;
    runtime.signal.addEventListener('abort', () => this.#stopAll(), { once: true });
  }

  join(subscriber: Subscriber): PodFeed {
    const namespace = this.#namespaces.get(subscriber.namespace) ?? { updates: 0 };
    this.#namespaces.set(subscriber.namespace, namespace);
    namespace.updates++;
    if (!namespace.whole && namespace.updates > MOST_IN_NAMESPACE) {
      namespace.whole = this.#open();
      namespace.whole.start({ namespace: subscriber.namespace });
    }
    const isCrowded = this.#maySpanNamespaces && this.#namespaces.size > MOST_NAMESPACES;
    const shared = namespace.whole ?? (isCrowded ? this.#gather() : undefined);
    const feed = shared ?? this.#open();
    feed.subscribers.add(subscriber);
    if (!shared) feed.start();
    return feed;
  }

  leave(subscriber: Subscriber, feed: PodFeed): void {
    const namespace = this.#namespaces.get(subscriber.namespace);
    if (namespace && --namespace.updates === 0) this.#namespaces.delete(subscriber.namespace);
    feed.subscribers.delete(subscriber);
    if (feed.subscribers.size > 0) return;
    feed.stop();
    this.#feeds.delete(feed);
    if (namespace?.whole === feed) namespace.whole = undefined;
    if (this.#gathering === feed) this.#gathering = undefined;
  }

  #open(): PodFeed {
    const feed = new PodFeed(this.#runtime, this.#hashLabel);
    this.#feeds.add(feed);
    if (this.#runtime.signal.aborted) feed.stop();
    return feed;
  }

  #gather(): PodFeed {
    if (this.#gathering && this.#gathering.subscribers.size < MOST_TOGETHER) return this.#gathering;
    const feed = this.#open();
    this.#gathering = feed;
    this.#runtime.clock.after(GATHER_MS, () => {
      if (this.#gathering === feed) this.#gathering = undefined;
      feed.start();
    });
    return feed;
  }

  #stopAll(): void {
    for (const feed of this.#feeds) feed.stop();
  }
}
