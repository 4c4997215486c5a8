import { type Ref, refKey } from '../../../api/kinds.ts';
import type { Cluster } from '../../../cluster/port.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { OriginalWatch } from './watch.ts';

/** Each watch is a connection, and one namespace must not use up the controller's memory. */
export const MOST_IN_NAMESPACE = 500;

/** A controller's watches, each of which is shared by the Rollouts that name its object, and ends with the last of them. */
export class OriginalWatches {
  readonly #runtime: Runtime;
  readonly #urgentCluster: Cluster;
  readonly #byNamespace = new Map<string, Map<string, OriginalWatch>>();

  constructor(runtime: Runtime, urgentCluster: Cluster) {
    this.#urgentCluster = urgentCluster;
    this.#runtime = runtime;
  }

  /** Undefined if the namespace is at its limit. */
  join(ref: Ref, wake: () => void): OriginalWatch | undefined {
    const watches = this.#byNamespace.get(ref.namespace) ?? new Map<string, OriginalWatch>();
    const watch =
      watches.get(refKey(ref)) ??
      (watches.size < MOST_IN_NAMESPACE ? new OriginalWatch(this.#runtime, this.#urgentCluster, ref) : undefined);
    if (!watch) return undefined;
    watch.readers.add(wake);
    this.#byNamespace.set(ref.namespace, watches.set(refKey(ref), watch));
    return watch;
  }

  leave(watch: OriginalWatch, wake: () => void): void {
    watch.readers.delete(wake);
    if (watch.readers.size > 0) return;
    watch.stop();
    const watches = this.#byNamespace.get(watch.ref.namespace);
    watches?.delete(refKey(watch.ref));
    if (watches?.size === 0) this.#byNamespace.delete(watch.ref.namespace);
  }
}
