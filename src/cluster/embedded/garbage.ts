import { type Kind, kindKey, type Ref, refKey, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { CASCADE_FINALIZERS } from './admission.ts';
import type { Store } from './store.ts';

/**
 * Deletes, in the background, each object whose owners have all been deleted. An owner that is deleted in the foreground
 * stays until what it owns has gone, and one that leaves orphans until nothing refers to it.
 */
export function collectGarbage(store: Store, clock: Clock, reactionMs: number): void {
  const deleted = new Set<string | undefined>();
  const owners = new Set<string | undefined>();
  const ownedKinds = new Map<string, Kind>();
  /** The owners that have a finalizer of the collector's. */
  const waiting = new Map<string, Ref>();
  const isGarbage = ({ metadata }: KubeObject): boolean =>
    !metadata.deletionTimestamp && (metadata.ownerReferences?.every((owner) => deleted.has(owner.uid)) ?? false);
  const ownedObjects = (): { ref: Ref; object: KubeObject }[] =>
    [...ownedKinds.values()].flatMap((kind) =>
      store.list(kind).map((object) => ({ ref: refTo(kind, object), object })),
    );

  const finalize = (ref: Ref): void => {
    const owner = store.get(ref);
    const finalizer = owner && cascadeFinalizerOf(owner);
    if (!finalizer) return void waiting.delete(refKey(ref));
    const { uid, finalizers = [] } = owner.metadata;
    for (const dependent of ownedObjects()) {
      const references = dependent.object.metadata.ownerReferences ?? [];
      const reference = references.find((each) => each.uid === uid);
      if (!reference) continue;
      if (finalizer === CASCADE_FINALIZERS.orphan || references.some((each) => !deleted.has(each.uid)))
        store.patch(dependent.ref, { metadata: { ownerReferences: references.filter((each) => each !== reference) } });
      else if (reference.blockOwnerDeletion) return;
    }
    store.patch(ref, { metadata: { finalizers: finalizers.filter((name) => name !== finalizer) } });
  };
  const sweep = (): void => {
    for (const kind of ownedKinds.values()) {
      for (const garbage of store.list(kind).filter(isGarbage)) store.delete(refTo(kind, garbage));
    }
    for (const ref of [...waiting.values()]) finalize(ref);
  };

  store.onChange(({ kind, before, after, isRestore }) => {
    if (isRestore && after) deleted.delete(after.metadata.uid);
    const finalizer = after && cascadeFinalizerOf(after);
    if (finalizer) {
      waiting.set(refKey(refTo(kind, after)), refTo(kind, after));
      if (finalizer === CASCADE_FINALIZERS.foreground) deleted.add(after.metadata.uid);
      clock.after(reactionMs, sweep);
    }
    if (after && after.metadata.ownerReferences === before?.metadata.ownerReferences) return;
    if (after) ownedKinds.set(kindKey(kind), kind);
    else deleted.add(before?.metadata.uid);
    for (const { uid } of after?.metadata.ownerReferences ?? []) owners.add(uid);
    if (waiting.size > 0 || (after ? isGarbage(after) : owners.has(before?.metadata.uid)))
      clock.after(reactionMs, sweep);
  });
}

function cascadeFinalizerOf({ metadata }: KubeObject): string | undefined {
  return (
    metadata.deletionTimestamp && Object.values(CASCADE_FINALIZERS).find((name) => metadata.finalizers?.includes(name))
  );
}
