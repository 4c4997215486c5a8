// A cluster's ConfigMaps and Secrets can outweigh all else that the controller holds. So each one that is snapshotted has a watch
// of its own, by name, and only a digest of its content is kept.

import type { Ref } from '../../../api/kinds.ts';
import { type Cluster, hasStatus } from '../../../cluster/port.ts';
import type { OriginalReading } from '../../../core/model/config.ts';
import { listKeepsFailing, rightsForCopies } from '../../../core/model/unread.ts';
import { Informer } from '../../../runtime/informer.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { Store } from '../../../runtime/store.ts';
import { type ConfigOutline, outlineOf } from '../../../workloads/config/copies.ts';

/** Longer than an informer waits between tries, so that one broken connection is not reported. */
const REPORT_AFTER_MS = 10_000;

export class OriginalWatch {
  readonly ref: Ref;
  /** Each is woken by a change. */
  readonly readers = new Set<() => void>();
  readonly #runtime: Runtime;
  readonly #urgentCluster: Cluster;
  readonly #stopping = new AbortController();
  readonly #store = new Store(() => this.#wake(), outlineOf);
  readonly #informer: Informer;
  #isListed = false;
  #failure: string | undefined;
  /** What an urgent pass has asked for itself, since a controller that starts has a list of every original in its queue. */
  #early: OriginalReading | 'asked' | undefined;

  constructor(runtime: Runtime, urgentCluster: Cluster, ref: Ref) {
    this.ref = ref;
    this.#runtime = runtime;
    this.#urgentCluster = urgentCluster;
    const { kind, namespace, name } = ref;
    const onListed = (error: unknown): void => this.#listed(error);
    const signal = AbortSignal.any([runtime.signal, this.#stopping.signal]);
    this.#informer = new Informer(
      { ...runtime, signal },
      { kind, scope: { namespace, name }, store: this.#store, onListed },
    );
    void this.#informer.run();
  }

  /** Undefined while a list is worth waiting for. An urgent pass waits for none that has failed already. */
  read(urgent: boolean): OriginalReading | undefined {
    const { kind, namespace, name } = this.ref;
    if (this.#isListed) return { object: this.#store.get(namespace, name) as ConfigOutline | undefined };
    if (this.#failure) return { cause: this.#failure };
    const since = this.#informer.interruptedSince;
    if (since !== undefined && (urgent || this.#runtime.clock.now() - since >= REPORT_AFTER_MS))
      return { cause: listKeepsFailing(kind) };
    if (urgent && !this.#early) void this.#askEarly();
    return this.#early === 'asked' ? undefined : this.#early;
  }

  /** Whether the API server has another version than `seen`, or gives no answer. The object is then listed afresh. */
  async isBehind(seen: ConfigOutline | undefined, urgent: boolean): Promise<boolean> {
    const live = await this.#ask(urgent ? this.#urgentCluster : this.#runtime.cluster);
    const identity = (object: ConfigOutline | undefined): string =>
      `${object?.metadata.resourceVersion} ${object?.digest}`;
    if ('object' in live && identity(live.object) === identity(seen)) return false;
    this.relist();
    return true;
  }

  relist(): void {
    this.#early = undefined;
    if (!this.#isListed) return;
    this.#isListed = false;
    this.#informer.relist(0);
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #askEarly(): Promise<void> {
    this.#early = 'asked';
    this.#early = await this.#ask(this.#urgentCluster);
    if (!this.#isListed) this.#wake();
  }

  /** It is a list, as the watch's own, so that neither can go on failing while the other works. */
  async #ask(cluster: Cluster): Promise<OriginalReading> {
    const { kind, namespace, name } = this.ref;
    try {
      return { object: (await cluster.list<ConfigOutline>(kind, { namespace, name, keep: outlineOf })).items[0] };
    } catch (error) {
      return { cause: this.#causeOf(error) };
    }
  }

  #listed(error: unknown): void {
    const [wasListed, lastFailure] = [this.#isListed, this.#failure];
    this.#isListed = error === undefined;
    this.#failure = error === undefined ? undefined : this.#causeOf(error);
    if (this.#isListed !== wasListed || this.#failure !== lastFailure) this.#wake();
  }

  #causeOf(error: unknown): string {
    return hasStatus(error, 403) ? rightsForCopies(this.ref.kind) : listKeepsFailing(this.ref.kind);
  }

  #wake(): void {
    for (const wake of this.readers) wake();
  }
}
