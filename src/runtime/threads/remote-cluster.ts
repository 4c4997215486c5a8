// The worker thread's side of its requests. The main thread sends them, so they are within its budget and end with its Lease.

import { AsyncResource } from 'node:async_hooks';
import pLimit from 'p-limit';
import type { Kind } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import {
  type Cluster,
  kept,
  type Listing,
  type ListOptions,
  type WatchEvent,
  type WatchOptions,
} from '../../cluster/port.ts';
import type { Main, Origin, Verb } from './channel.ts';

type OnEvent = (event: WatchEvent<KubeObject>) => void;

/** A loop that never awaits its requests then fills this thread's memory, and not the main thread's. */
const REQUESTS_PER_CALL = 16;

export class RemoteClusters {
  readonly #main: Main;
  readonly #watches = new Map<number, OnEvent>();
  #lastWatchId = 0;

  constructor(main: Main) {
    this.#main = main;
  }

  for(origin: Origin): Cluster {
    const inTurn = pLimit(REQUESTS_PER_CALL);
    const request = async <T>(verb: Verb, ...args: unknown[]): Promise<T> =>
      (await inTurn((sent) => this.#main.request(origin, verb, sent), args.map(asJson))) as T;
    return {
      async list<T extends KubeObject>(kind: Kind, { keep, signal, ...scope }: ListOptions = {}) {
        signal?.throwIfAborted();
        const listing = await request<Listing<T>>('list', kind, scope);
        signal?.throwIfAborted();
        return { ...listing, items: kept(listing.items, { keep }) };
      },
      watch: (kind, options, onEvent) => this.#watch(origin, kind, options, onEvent as OnEvent),
      get: (ref) => request('get', ref),
      create: (kind, object) => request('create', kind, object),
      patch: (ref, patch, subresource) => request('patch', ref, patch, subresource),
      dryRun: (ref, patch, subresource) => request('dryRun', ref, patch, subresource),
      delete: (ref, preconditions) => request('delete', ref, preconditions),
      evict: (ref, preconditions) => request('evict', ref, preconditions),
    };
  }

  watched(watchId: number, event: WatchEvent<KubeObject>): void {
    this.#watches.get(watchId)?.(event);
  }

  async #watch(
    origin: Origin,
    kind: Kind,
    { signal, onOpen: _, ...options }: WatchOptions,
    onEvent: OnEvent,
  ): Promise<void> {
    // A loop that starts watches must not reach the main thread either.
    await undefined;
    if (signal.aborted) return;
    const watchId = ++this.#lastWatchId;
    const end = (): void => {
      if (this.#watches.delete(watchId)) void this.#main.endWatch.asEvent(watchId);
    };
    signal.addEventListener('abort', end);
    try {
      await new Promise((resolve, reject) => {
        const listener: OnEvent = (event) => {
          try {
            onEvent(event);
          } catch (error) {
            reject(error);
          }
        };
        this.#watches.set(watchId, AsyncResource.bind(listener));
        this.#main.watch(origin, watchId, [kind, options]).then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', end);
      end();
    }
  }
}

/** It is sent as JSON in the end. A structured clone would ignore `toJSON`, and refuse an object with a method. */
function asJson(value: unknown): unknown {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
}
