// A mutating webhook that changes what one controller writes, and holds it to what it must do about that.

import type { Ref } from '../../src/api/kinds.ts';
import { POD_HASH, TEMPLATE_HASH } from '../../src/api/labels.ts';
import { applyPatch, type MergePatch } from '../../src/api/merge-patch.ts';
import type { ReplicaSet, Service } from '../../src/api/objects.ts';
import { isRefused, type Rollout } from '../checker/manifest.ts';
import { NAMESPACE } from './router-objects.ts';
import type { World } from './world.ts';

/** With waits that double from a second, this many tries take half a minute. */
const TRIES = 6;
const SHORTEST_MS = 10_000;

export interface Admitted {
  patch: MergePatch;
  /** What is stored moves traffic as Serin did not ask, so the checker takes it for somebody else's write. */
  isForeign?: boolean;
}

export class Webhook {
  readonly #world: World;
  /** By the object and what was asked of it, when each write was changed. */
  readonly #tries = new Map<string, number[]>();
  /** How many writes in a row were changed while the message said nothing of that. */
  #unnamed = 0;

  constructor(world: World) {
    this.#world = world;
    // A controller forgets its failures when etcd is restored, since the versions that they name mean nothing then.
    world.onRestore.push(() => this.#tries.clear());
    // A fault in the spec calls the write off, so the one after the mend is new and is sent at once.
    world.cluster.store.onChange(({ before, after }) => {
      const isMain = after?.kind === 'Rollout' && after.metadata.namespace === NAMESPACE;
      if (isMain && isRefused((before as Rollout)?.status) && !isRefused((after as Rollout).status))
        this.#tries.clear();
      // So does a revision that loses its last available pod, since no Service may then be pointed at it.
      const isOwn = after?.kind === 'ReplicaSet' && after.metadata.namespace === NAMESPACE;
      if (
        isOwn &&
        (before as ReplicaSet)?.status?.availableReplicas &&
        !(after as ReplicaSet).status?.availableReplicas
      )
        for (const key of this.#tries.keys()) if (key.startsWith('Service ')) this.#tries.delete(key);
      // A Rollout that is created again has none of its predecessor's tries behind it.
      if (isMain && !before) this.#tries.clear();
      // A write may be wanted only now and then, as beside pods that keep crashing, and be named each time after it was sent.
      if (isMain && (after as Rollout).status?.message?.includes('cannot write')) this.#unnamed = 0;
    });
  }

  admit(ref: Ref, patch: MergePatch): Admitted {
    const { weather, cluster } = this.#world;
    const { kind } = ref.kind;
    if (ref.namespace !== NAMESPACE || (kind !== 'ReplicaSet' && kind !== 'Service')) return { patch };
    const stored = cluster.store.get(ref);
    const { metadata, spec } = patch as Partial<ReplicaSet & Service>;
    if (!stored || stored.metadata.resourceVersion !== metadata?.resourceVersion) return { patch };
    // It takes no pod that a ReplicaSet has already.
    const most = Math.max(1, (stored as ReplicaSet).spec.replicas ?? 0);
    if ((spec?.replicas ?? 0) > most && weather.strikes('capping-webhook')) {
      this.#count(ref, spec?.replicas);
      return { patch: applyPatch(patch, { spec: { replicas: most } }) as MergePatch };
    }
    const label = this.#world.setup.inPlace ? TEMPLATE_HASH : POD_HASH;
    const hash = (spec as Service['spec'])?.selector?.[label];
    if (!hash || !weather.strikes('stripping-webhook')) return { patch };
    this.#count(ref, hash);
    return { patch: { ...patch, spec: { selector: { ...spec?.selector, [label]: null } } }, isForeign: true };
  }

  #count({ kind, name }: Ref, asked: unknown): void {
    const world = this.#world;
    const key = `${kind.kind} ${name} for ${asked}`;
    const now = world.clock.now();
    const times = [...(this.#tries.get(key) ?? []), now];
    this.#tries.set(key, times);
    if (now - (times.at(-TRIES) ?? Number.NEGATIVE_INFINITY) < SHORTEST_MS)
      world.fail('promise 8: no-back-off', `${key} was written ${TRIES} times in ${SHORTEST_MS} ms`);

    // The message of a pause is only its reason. If the answer was lost, the message can tell of that failure alone.
    const { phase, message = '' } = world.rollout.status ?? {};
    if (message.includes('was sent as')) world.reached.add('path changed write is named');
    this.#unnamed = message.includes('cannot write') || phase !== 'Progressing' ? 0 : this.#unnamed + 1;
    if (this.#unnamed === TRIES)
      world.fail('promise 7: changed-write-unnamed', `the message does not say that ${key} is not stored`);
  }
}
