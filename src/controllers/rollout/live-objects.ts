import { describeRef, type Ref, refKey } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { type Cluster, hasStatus } from '../../cluster/port.ts';
import type { List, Lookup } from '../../routers/router.ts';
import { messageOf } from '../../runtime/log.ts';

/** Objects as the API server has them, for a decision that cannot be taken back and so cannot rest on a cache that lags. */
export class LiveObjects {
  /** Why the first object that could not be read could not. Such an object looks absent. */
  trouble: string | undefined;
  readonly #cluster: Cluster;
  readonly #found = new Map<string, KubeObject[]>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  readonly get: Lookup = (ref) => this.#found.get(refKey(ref))?.[0];
  readonly list: List = (kind, namespace) => this.#found.get(refKey({ kind, namespace, name: '' })) ?? [];

  /** A Ref with no name stands for every object of its kind and namespace. */
  async read(refs: readonly Ref[]): Promise<void> {
    for (const ref of refs) {
      if (this.#found.has(refKey(ref))) continue;
      this.#found.set(refKey(ref), []);
      try {
        this.#found.set(refKey(ref), await this.#fetch(ref));
      } catch (error) {
        const what = ref.name ? describeRef(ref) : ref.kind.plural;
        if (!hasStatus(error, 404)) this.trouble ??= `cannot read ${what}: ${messageOf(error)}`;
      }
    }
  }

  async #fetch(ref: Ref): Promise<KubeObject[]> {
    const { kind, namespace, name } = ref;
    if (!name) return (await this.#cluster.list(kind, { namespace, hasLabel: kind.hasLabel })).items;
    const object = await this.#cluster.get(ref);
    return object ? [object] : [];
  }
}
