// A copy of as much of a cluster as decisions ask for. What they would write changes the copy alone.

import type { Change } from '../api/changes.ts';
import { isClusterScoped, type Kind, kindKey } from '../api/kinds.ts';
import { COPY } from '../api/labels.ts';
import { applyPatch } from '../api/merge-patch.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import type { Snapshot } from '../core/model/snapshot.ts';
import { workloadOf } from '../core/observe/workload.ts';

export type View = Pick<Snapshot, 'workload' | 'children' | 'canRead' | 'obstacle' | 'get' | 'list' | 'ownedBy'>;

interface Shelf {
  /** By namespace, and then by name. */
  objects: Map<string, Map<string, KubeObject>>;
  /** The refusal, if the user may not list the kind. */
  denied?: Error;
}

export class Inventory {
  readonly #cluster: Pick<Cluster, 'list'>;
  readonly #everywhere: boolean;
  readonly #shelves = new Map<string, Shelf>();
  readonly #lacking = new Map<string, { kind: Kind; namespace: string }>();

  /** With `everywhere`, one request lists a kind in all namespaces. */
  constructor(cluster: Pick<Cluster, 'list'>, everywhere: boolean) {
    this.#cluster = cluster;
    this.#everywhere = everywhere;
  }

  /** Runs `look` again until all that it reads has been listed. It must be pure. */
  async read<T>(owner: KubeObject, look: (view: View) => T): Promise<T> {
    for (;;) {
      try {
        const result = look(this.#viewOf(owner));
        if (this.#lacking.size === 0) return result;
      } catch (error) {
        if (this.#lacking.size === 0) throw error;
      }
      for (const [key, { kind, namespace }] of this.#lacking) this.#shelves.set(key, await this.#list(kind, namespace));
      this.#lacking.clear();
    }
  }

  /** As the API server would, for a patch. */
  amend({ ref, patch }: Change & { verb: 'patch' }): void {
    const objects = this.#shelves.get(this.#keyOf(ref.kind, ref.namespace))?.objects.get(ref.namespace);
    objects?.set(ref.name, applyPatch(objects.get(ref.name), patch) as KubeObject);
  }

  #viewOf(rollout: KubeObject): View {
    const { namespace = '' } = rollout.metadata;
    const named = (kind: Kind, within: string): Map<string, KubeObject> => {
      const { objects, denied } = this.#shelf(kind, within);
      if (denied) throw denied;
      return objects.get(within) ?? new Map();
    };
    const owned = (kind: Kind, owner: string | undefined): KubeObject[] =>
      [...named(kind, namespace).values()].filter((object) => controllerOf(object)?.uid === owner);
    const get: View['get'] = (ref) => named(ref.kind, ref.namespace).get(ref.name);
    const workload = workloadOf(rollout, get);
    const parent = workload.ownerOf(rollout as Rollout);
    return {
      workload,
      children: parent ? owned(workload.kind, parent.metadata.uid) : [],
      obstacle: () => undefined,
      // A Rollout that has switched snapshots off may still have copies, and no Secret is to be listed for those.
      canRead: (kind) => kind.hasLabel !== COPY && !this.#shelf(kind, namespace).denied,
      get,
      list: (kind, within) => [...named(kind, within).values()],
      ownedBy: (kind, owner) => owned(kind, owner?.metadata.uid),
    };
  }

  #shelf(kind: Kind, namespace: string): Shelf {
    const key = this.#keyOf(kind, namespace);
    const shelf = this.#shelves.get(key);
    if (!shelf) this.#lacking.set(key, { kind, namespace });
    return shelf ?? { objects: new Map() };
  }

  #keyOf(kind: Kind, namespace: string): string {
    return `${kindKey(kind)}?${kind.hasLabel}/${this.#scopeOf(kind, namespace)}`;
  }

  #scopeOf(kind: Kind, namespace: string): string | undefined {
    return this.#everywhere || isClusterScoped(kind) ? undefined : namespace;
  }

  /** A kind that is not installed has no objects. */
  async #list(kind: Kind, within: string): Promise<Shelf> {
    const objects: Shelf['objects'] = new Map();
    try {
      const scope = { namespace: this.#scopeOf(kind, within), hasLabel: kind.hasLabel };
      for (const object of (await this.#cluster.list(kind, scope)).items) {
        const { namespace = '', name } = object.metadata;
        objects.set(namespace, (objects.get(namespace) ?? new Map()).set(name, object));
      }
    } catch (error) {
      if (hasStatus(error, 403)) return { objects, denied: error };
      if (!hasStatus(error, 404)) throw error;
    }
    return { objects };
  }
}
