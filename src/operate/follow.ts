// Makes any read live: each request that it makes becomes a list and a watch, and it runs again when one has news.
import { type Kind, kindKey, type Ref } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { type Clock, sleep } from '../cluster/clock.ts';
import { askedWaitMs, type Cluster, hasStatus, type Listing, type Scope } from '../cluster/port.ts';
import type { Reader } from './read.ts';

const RETRY_MS = 1000;

export interface FollowOptions {
  cluster: Pick<Cluster, 'list' | 'watch'>;
  clock: Clock;
  signal: AbortSignal;
  /** Hears of each failure to reach the cluster after the first result. The tries go on, and a result follows them. */
  onTrouble?(error: unknown): void;
}

/**
 * Yields what `read` gives, at once and after each change, until `signal` aborts. Changes that come while the consumer is
 * busy make one result. Throws if the first read fails, or a later one is refused, as when the object has been deleted.
 */
export async function* follow<T>(options: FollowOptions, read: (reader: Reader) => Promise<T>): AsyncGenerator<T> {
  const { clock, signal, onTrouble } = options;
  const mirror = new Mirror(options);
  signal.addEventListener('abort', mirror.notify);
  try {
    for (let first = true; !signal.aborted; first = false) {
      const changed = mirror.begin();
      try {
        const done = await unlessAborted(read(mirror), signal);
        if (!done) return;
        mirror.dropUnused();
        yield done.result;
        await changed;
      } catch (error) {
        if (first || !mirror.isTransient(error)) throw error;
        onTrouble?.(error);
        await sleep(clock, Math.max(RETRY_MS, askedWaitMs(error)), signal);
      }
    }
  } finally {
    signal.removeEventListener('abort', mirror.notify);
    mirror.begin();
    mirror.dropUnused();
  }
}

/** A request to a server that is gone takes long to fail. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<{ result: T } | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    signal.addEventListener('abort', giveUp);
    work.then((result) => resolve({ result }), reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

interface Feed {
  objects: Promise<Map<string, KubeObject>>;
  stop: AbortController;
  used: boolean;
}

class Mirror implements Reader {
  readonly #options: FollowOptions;
  readonly #feeds = new Map<string, Feed>();
  readonly #transient = new WeakSet<object>();
  #wake = (): void => {};

  constructor(options: FollowOptions) {
    this.#options = options;
  }

  readonly notify = (): void => this.#wake();

  /** Starts a read. Resolves at the next change. */
  begin(): Promise<void> {
    for (const feed of this.#feeds.values()) feed.used = false;
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  dropUnused(): void {
    for (const [key, { used, stop }] of this.#feeds) {
      if (used) continue;
      stop.abort();
      this.#feeds.delete(key);
    }
  }

  isTransient(error: unknown): boolean {
    return this.#transient.has(error as object);
  }

  async get<T extends KubeObject>({ kind, namespace, name }: Ref): Promise<T | undefined> {
    try {
      return (await this.list<T>(kind, { namespace, name })).items[0];
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async list<T extends KubeObject>(kind: Kind, scope: Scope = {}): Promise<Listing<T>> {
    const key = `${kindKey(kind)} ${JSON.stringify(scope)}`;
    const feed = this.#feeds.get(key) ?? this.#open(key, kind, scope);
    feed.used = true;
    return { items: [...(await feed.objects).values()] as T[], resourceVersion: '' };
  }

  /** A refusal is remembered, so that it is not asked again at every change. Any other failure is forgotten. */
  #open(key: string, kind: Kind, scope: Scope): Feed {
    const stop = new AbortController();
    const forget = (): void => {
      if (!stop.signal.aborted) this.#feeds.delete(key);
    };
    const objects = this.#options.cluster
      .list(kind, { ...scope, signal: stop.signal })
      .then(({ items, resourceVersion }) => {
        const byName = new Map(items.map((item) => [nameOf(item), item]));
        this.#watch(kind, { ...scope, resourceVersion, signal: stop.signal }, byName).then(() => {
          forget();
          if (!stop.signal.aborted) this.notify();
        });
        return byName;
      });
    objects.catch((error) => {
      if (hasStatus(error, 400, 401, 403, 404)) return;
      this.#transient.add(error);
      forget();
    });
    const feed = { objects, stop, used: true };
    this.#feeds.set(key, feed);
    return feed;
  }

  /** However a watch ends, a new list follows, which finds out what is wrong. One that may not watch thus polls. */
  async #watch(kind: Kind, options: Parameters<Cluster['watch']>[1], byName: Map<string, KubeObject>): Promise<void> {
    const { cluster, clock } = this.#options;
    const watching = cluster.watch(kind, options, (event) => {
      if (event.type === 'BOOKMARK') return;
      if (event.type === 'DELETED') byName.delete(nameOf(event.object));
      else byName.set(nameOf(event.object), event.object);
      this.notify();
    });
    const waited = watching.catch((error) => sleep(clock, askedWaitMs(error), options.signal));
    await Promise.all([waited, sleep(clock, RETRY_MS, options.signal)]);
  }
}

function nameOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}
