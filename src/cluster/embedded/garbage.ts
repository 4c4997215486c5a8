import { type Kind, kindKey, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import type { Store } from './store.ts';

/** Deletes, in the background, each object whose owners have all been deleted. */
export function collectGarbage(store: Store, clock: Clock, reactionMs: number): void {
  const deleted = new Set<string | undefined>();
  const owners = new Set<string | undefined>();
  const ownedKinds = new Map<string, Kind>();
  const isOrphan = ({ metadata }: KubeObject): boolean =>
    metadata.ownerReferences?.every((owner) => deleted.has(owner.uid)) ?? false;
  const sweep = (): void => {
    for (const kind of ownedKinds.values()) {
      for (const orphan of store.list(kind).filter(isOrphan)) store.delete(refTo(kind, orphan));
    }
  };

  store.onChange(({ kind, before, after }) => {
    if (after && after.metadata.ownerReferences === before?.metadata.ownerReferences) return;
    if (after) ownedKinds.set(kindKey(kind), kind);
    else deleted.add(before?.metadata.uid);
    for (const { uid } of after?.metadata.ownerReferences ?? []) owners.add(uid);
    if (after ? isOrphan(after) : owners.has(before?.metadata.uid)) clock.after(reactionMs, sweep);
  });
}
