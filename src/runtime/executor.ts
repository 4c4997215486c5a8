// The only code that sends a write. Each answer goes into the cache, so that no pass sees less than Serin has written.

import { describeRef, POD, type Ref, ROLLOUT } from '../api/kinds.ts';
import { FENCE } from '../api/labels.ts';
import { withoutSpecOfSerin } from '../api/managed-fields.ts';
import { applyPatch, type MergePatch } from '../api/merge-patch.ts';
import type { KubeObject, ManagedFieldsEntry } from '../api/objects.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import { versionOf } from '../cluster/resource-version.ts';
import type { Write } from '../core/gate/gate.ts';
import type { Cache } from './cache.ts';
import { readContent, withholdingSecrets } from './copies.ts';
import { NotStored, readBack } from './read-back.ts';
import type { Runtime } from './runtime.ts';

const MOST_TRIES = 4;

export class Executor {
  readonly #cluster: Cluster;
  readonly #cache: Cache;

  constructor({ cluster }: Runtime, cache: Cache) {
    this.#cluster = withholdingSecrets(cluster);
    this.#cache = cache;
  }

  /**
   * False if the server found nothing to change, as when it prunes a field: trying again would then never end. `version`
   * replaces that of a patch whose object has changed in nothing but its status. Rejects with NotStored if the pods or
   * the traffic that the write was for are not in the answer.
   */
  async write(write: Write, version?: string): Promise<boolean> {
    const { ref } = write;
    switch (write.verb) {
      case 'create': {
        const { object, contentOf } = write;
        const whole = contentOf ? { ...object, ...(await readContent(this.#cluster, contentOf)) } : object;
        readBack(write, await this.#cache.write(ref, undefined, () => this.#cluster.create(ref.kind, whole)));
        return true;
      }
      case 'patch': {
        const before = version ?? write.resourceVersion;
        const answer = await this.#patch(ref, write.patch, before, write.subresource);
        readBack(write, answer);
        if (write.owners) await this.#setOwners(ref, write.owners, versionOf(answer));
        if (write.givesUpSpec) await this.#giveUpSpec(ref, answer);
        return versionOf(answer) !== before;
      }
      case 'evict':
        // The answer does not hold the pod. The journal has the next pass read it, unless the watch is quicker.
        await this.#cache.remove(ref, () => this.#cluster.evict(ref, { resourceVersion: write.resourceVersion }));
        return true;
      case 'delete': {
        const known = this.#cache.peek(ref);
        await this.#cache.remove(ref, () => this.#cluster.delete(ref, { resourceVersion: write.resourceVersion }));
        // A pod is there for as long as it takes to stop, and so is any object until its finalizers are done.
        const lingers = ref.kind.kind === POD.kind || known?.metadata.finalizers?.length;
        // A version that the cache has yet to see may have a finalizer.
        if (known && !lingers && versionOf(known) === (write.resourceVersion ?? versionOf(known)))
          this.#cache.store(ref.kind, ref.namespace).bury(known);
        return true;
      }
    }
  }

  /** Gives the object as it is then. Of Serin's kinds, only the Rollout has a status subresource. */
  saveStatus(ref: Ref, status: MergePatch, version: string): Promise<KubeObject> {
    return this.#patch(ref, { status }, version, ref.kind === ROLLOUT ? 'status' : undefined);
  }

  /** Moves the object's version on, after which a write that was decided on the old one cannot land. */
  async fence(ref: Ref, version: string): Promise<void> {
    const answer = await this.#patch(ref, { metadata: { annotations: { [FENCE]: version } } }, version);
    if (versionOf(answer) === version)
      throw new NotStored(`the annotation ${FENCE} was not stored on ${describeRef(ref)}`);
  }

  /** Whoever has written meanwhile may own other fields by now, so the list is then left as it is. */
  async #setOwners(ref: Ref, managedFields: readonly ManagedFieldsEntry[], version: string): Promise<void> {
    await this.#patch(ref, { metadata: { managedFields } }, version).catch((error) => {
      if (!hasStatus(error, 404, 409)) throw error;
    });
  }

  /** Kubernetes answers a change of the spec with a status, which often comes first. */
  async #giveUpSpec(ref: Ref, object: KubeObject | undefined, tries = MOST_TRIES): Promise<void> {
    const managedFields = object && withoutSpecOfSerin(object.metadata.managedFields ?? []);
    if (!managedFields || tries === 0) return;
    await this.#patch(ref, { metadata: { managedFields } }, versionOf(object)).catch(async (error) => {
      if (!hasStatus(error, 404, 409)) throw error;
      await this.#giveUpSpec(ref, await this.#cluster.get(ref), tries - 1);
    });
  }

  #patch(ref: Ref, patch: MergePatch, resourceVersion: string, subresource?: 'status'): Promise<KubeObject> {
    const guarded = applyPatch(patch, { metadata: { resourceVersion } }) as MergePatch;
    return this.#cache.write(ref, resourceVersion, () => this.#cluster.patch(ref, guarded, subresource));
  }
}
