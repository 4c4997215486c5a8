// A cluster's ConfigMaps and Secrets can outweigh all else that the controller holds. So each one that is snapshotted has a watch
// of its own, by name, and only a digest of its content is kept.

import { type Ref, refKey } from '../../../api/kinds.ts';
import { hasStatus } from '../../../cluster/port.ts';
import type { OriginalReading } from '../../../core/model/config.ts';
import { listKeepsFailing, rightsForCopies } from '../../../core/model/unread.ts';
import { Informer } from '../../../runtime/informer.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { Store } from '../../../runtime/store.ts';
import { type ConfigOutline, outlineOf } from '../../../workloads/config/copies.ts';

/** Each watch is a connection, and one namespace must not use up the controller's memory. */
export const MOST_IN_NAMESPACE = 500;

/** Longer than an informer waits between tries, so that one broken connection is not reported. */
const REPORT_AFTER_MS = 10_000;

type Wake = () => void;

export class OriginalWatch {
  readonly ref: Ref;
  readonly readers = new Set<Wake>();
  readonly #runtime: Runtime;
  readonly #stopping = new AbortController();
  readonly #store = new Store(() => this.#wake(), outlineOf);
  readonly #informer: Informer;
  #isListed = false;
  #failure: string | undefined;

  constructor(runtime: Runtime, ref: Ref) {
    this.ref = ref;
    this.#runtime = runtime;
    const { kind, namespace, name } = ref;
    const source = {
      kind,
      scope: { namespace, name },
      store: this.#store,
      onListed: (error: unknown) => this.#listed(error),
    };
    this.#informer = new Informer(
      { ...runtime, signal: AbortSignal.any([runtime.signal, this.#stopping.signal]) },
      source,
    );
    void this.#informer.run();
  }

  /** Undefined while a list is worth waiting for. An urgent pass waits for none that has failed already. */
  read(urgent: boolean): OriginalReading | undefined {
    if (this.#isListed) return { object: this.#known };
    if (this.#failure) return { cause: this.#failure };
    const since = this.#informer.interruptedSince;
    const isLasting = since !== undefined && (urgent || this.#runtime.clock.now() - since >= REPORT_AFTER_MS);
    return isLasting ? { cause: listKeepsFailing(this.ref.kind) } : undefined;
  }

  /** Whether the API server has another version than `seen`, or gives no answer. The object is then listed afresh. */
  async isBehind(seen: ConfigOutline | undefined): Promise<boolean> {
    const { kind, namespace, name } = this.ref;
    const listing = await this.#runtime.cluster
      .list<ConfigOutline>(kind, { namespace, name, keep: outlineOf })
      .catch(() => undefined);
    const live = listing?.items[0];
    if (listing && live?.metadata.resourceVersion === seen?.metadata.resourceVersion && live?.digest === seen?.digest)
      return false;
    this.relist();
    return true;
  }

  relist(): void {
    if (!this.#isListed) return;
    this.#isListed = false;
    this.#informer.relist(0);
  }

  stop(): void {
    this.#stopping.abort();
  }

  get #known(): ConfigOutline | undefined {
    return this.#store.get(this.ref.namespace, this.ref.name) as ConfigOutline | undefined;
  }

  #listed(error: unknown): void {
    const { kind } = this.ref;
    const fix = hasStatus(error, 403) ? rightsForCopies(kind) : listKeepsFailing(kind);
    const [wasListed, lastFailure] = [this.#isListed, this.#failure];
    this.#isListed = error === undefined;
    this.#failure = error === undefined ? undefined : fix;
    if (this.#isListed !== wasListed || this.#failure !== lastFailure) this.#wake();
  }

  #wake(): void {
    for (const wake of this.readers) wake();
  }
}

/** A controller's watches, each of which is shared by the Rollouts that name its object, and ends with the last of them. */
export class OriginalWatches {
  readonly #runtime: Runtime;
  readonly #byNamespace = new Map<string, Map<string, OriginalWatch>>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Undefined if the namespace is at its limit. */
  join(ref: Ref, wake: Wake): OriginalWatch | undefined {
    const watches = this.#byNamespace.get(ref.namespace) ?? new Map<string, OriginalWatch>();
    const watch =
      watches.get(refKey(ref)) ??
      (watches.size < MOST_IN_NAMESPACE ? new OriginalWatch(this.#runtime, ref) : undefined);
    if (!watch) return undefined;
    watch.readers.add(wake);
    this.#byNamespace.set(ref.namespace, watches.set(refKey(ref), watch));
    return watch;
  }

  leave(watch: OriginalWatch, wake: Wake): void {
    watch.readers.delete(wake);
    if (watch.readers.size > 0) return;
    watch.stop();
    const watches = this.#byNamespace.get(watch.ref.namespace);
    watches?.delete(refKey(watch.ref));
    if (watches?.size === 0) this.#byNamespace.delete(watch.ref.namespace);
  }
}
