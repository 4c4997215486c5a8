import { normalEvent, patchOf } from '../../api/changes.ts';
import { type Kind, refTo } from '../../api/kinds.ts';
import { controlledBy, type KubeObject } from '../../api/objects.ts';
import { bookkeeping, type Write } from '../gate/gate.ts';

export function adoption(kind: Kind, orphan: KubeObject, owner: KubeObject): Write {
  const ownerReferences = [...(orphan.metadata.ownerReferences ?? []), controlledBy(owner)];
  const event = normalEvent(`Adopted${kind.kind}`, `Adopted ${kind.kind} ${orphan.metadata.name}`);
  return bookkeeping(patchOf(refTo(kind, orphan), orphan, { metadata: { ownerReferences } }, event));
}
