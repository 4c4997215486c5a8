// The main thread's side of the requests that a worker thread makes.

import type { Kind } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Cluster, WatchEvent, WatchOptions } from '../../cluster/port.ts';
import type { Caller } from './calls.ts';
import type { Origin, Verb } from './channel.ts';
import { Recent } from './recent.ts';

const NAMESPACES_REMEMBERED = 1000;

export class Requests {
  readonly #calls: ReadonlyMap<number, Caller>;
  /** A plugin may clean up after its time limit, or keep a watch between calls. It then has its namespace's latest cluster. */
  readonly #latest = new Recent<string, Cluster>(NAMESPACES_REMEMBERED);
  readonly #watches = new Map<number, AbortController>();

  /** `calls` are those under way. */
  constructor(calls: ReadonlyMap<number, Caller>) {
    this.#calls = calls;
  }

  note({ namespace, cluster }: Caller): void {
    this.#latest.set(namespace, cluster);
  }

  send(origin: Origin, verb: Verb, args: unknown[]): Promise<unknown> {
    const cluster = this.#clusterOf(origin);
    return Reflect.apply(cluster[verb], cluster, args);
  }

  async watch(
    origin: Origin,
    watchId: number,
    [kind, options]: [Kind, Omit<WatchOptions, 'signal'>],
    onEvent: (event: WatchEvent<KubeObject>) => void,
  ): Promise<void> {
    const stop = new AbortController();
    this.#watches.set(watchId, stop);
    try {
      await this.#clusterOf(origin).watch(kind, { ...options, signal: stop.signal }, onEvent);
    } finally {
      this.#watches.delete(watchId);
    }
  }

  endWatch(watchId: number): void {
    this.#watches.get(watchId)?.abort();
  }

  endWatches(): void {
    for (const stop of this.#watches.values()) stop.abort();
  }

  #clusterOf({ id, namespace }: Origin): Cluster {
    const cluster = this.#calls.get(id)?.cluster ?? this.#latest.get(namespace);
    if (!cluster) throw new Error('the call has ended');
    return cluster;
  }
}
