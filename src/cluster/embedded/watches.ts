import type { Kind } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { ApiError, Restored, type Scope, type WatchEvent, type WatchOptions } from '../port.ts';
import { type Change, inScope, type Store, sameKind } from './store.ts';

interface Watch {
  kind: Kind;
  deliver(change: Change): void;
  /** Whether it is past the store's version, and so says nothing. */
  isAhead(): boolean;
  end(): void;
  fail(error: unknown): void;
}

/** As long as the Kubernetes client takes to ask for the cluster's version. */
const FOUND_AHEAD_MS = 10_000;

/** Watch streams over a store. Events arrive during the write that causes them. */
export class Watches {
  /** A ring: the change that made version V is at V modulo the limit. */
  readonly #history: Change[] = [];
  readonly #historyLimit: number;
  readonly #open = new Set<Watch>();
  readonly #store: Store;
  readonly #clock: Clock;
  #newest: number;
  #forgotten: number;

  constructor(store: Store, clock: Clock, historyLimit: number) {
    this.#store = store;
    this.#clock = clock;
    this.#historyLimit = historyLimit;
    this.#newest = this.#forgotten = store.version;
    store.onChange((change) => {
      // A history that has outlived a restore takes in nothing until the store has passed it.
      if (change.isRestore || change.version <= this.#newest) return;
      this.#history[change.version % historyLimit] = change;
      this.#newest = change.version;
      this.#forgotten = Math.max(this.#forgotten, change.version - historyLimit);
      for (const watch of this.#open) watch.deliver(change);
    });
  }

  open(kind: Kind, options: WatchOptions, onEvent: (event: WatchEvent<KubeObject>) => void): Promise<void> {
    const { signal } = options;
    let seen = Number(options.resourceVersion);
    if (signal.aborted) return Promise.resolve();
    if (seen < this.#forgotten) return Promise.reject(new ApiError(410, `too old resource version: ${seen}`));
    return new Promise((resolve, reject) => {
      const end = (): void => {
        this.#open.delete(watch);
        signal.removeEventListener('abort', end);
        resolve();
      };
      const fail = (error: unknown): void => {
        reject(error);
        end();
      };
      const deliver = (change: Change): void => {
        if (change.version <= seen) return;
        seen = change.version;
        const event = sameKind(change.kind, kind) && eventFor(change, options);
        try {
          if (event) onEvent(event);
        } catch (error) {
          fail(error);
        }
      };
      const watch: Watch = { kind, deliver, isAhead: () => seen > this.#store.version, end, fail };
      signal.addEventListener('abort', end);
      this.#open.add(watch);
      options.onOpen?.();
      while (seen < this.#newest && this.#open.has(watch)) {
        deliver(this.#history[(seen + 1) % this.#historyLimit] as Change);
      }
      if (watch.isAhead()) this.checkLater();
    });
  }

  /** Ends the open streams of a kind, or of every kind, as an API server does from time to time. */
  end(kind?: Kind): void {
    for (const watch of this.#open) if (!kind || sameKind(watch.kind, kind)) watch.end();
  }

  /** Forgets the history, so that a watch from any version but the newest gets a 410. */
  compact(): void {
    this.#forgotten = this.#newest;
  }

  /** Breaks the connection of every open stream, as an API server does that is killed. */
  break(): void {
    for (const watch of this.#open) watch.fail(new Error('the connection to the API server was broken'));
  }

  /** Starts the history afresh at this version. An open stream says nothing until its own has been passed. */
  rewind(version: number): void {
    this.#newest = this.#forgotten = version;
  }

  /** If a stream is still ahead of the store by then, all fail. */
  checkLater(): void {
    this.#clock.after(FOUND_AHEAD_MS, () => {
      const open = [...this.#open];
      if (open.some((watch) => watch.isAhead())) for (const watch of open) watch.fail(new Restored());
    });
  }
}

/** An object that enters or leaves the scope is added or deleted, as far as the watcher can tell. */
function eventFor({ before, after, version }: Change, scope: Scope): WatchEvent<KubeObject> | undefined {
  const wasIn = before && inScope(before, scope);
  if (after && inScope(after, scope)) return { type: wasIn ? 'MODIFIED' : 'ADDED', object: after };
  if (!wasIn) return undefined;
  return { type: 'DELETED', object: { ...before, metadata: { ...before.metadata, resourceVersion: String(version) } } };
}
