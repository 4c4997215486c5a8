import { CUSTOM_RESOURCE_DEFINITION, crdNameOf, type Kind, versionsOf } from '../../api/kinds.ts';
import type { Store } from './store.ts';

/** Creates or deletes the kind's CustomResourceDefinition, if it can have one. It has only what says that the kind is served. */
export function setCrd(store: Store, kind: Kind, isInstalled: boolean): void {
  const name = crdNameOf(kind);
  if (!name) return;
  const ref = { kind: CUSTOM_RESOURCE_DEFINITION, namespace: '', name };
  if (store.get(ref)) store.delete(ref);
  if (!isInstalled) return;
  const spec = { versions: versionsOf(kind).map((version) => ({ name: version, served: true })) };
  store.create(ref.kind, { apiVersion: ref.kind.apiVersion, kind: ref.kind.kind, metadata: { name }, spec });
  store.patch(ref, { status: { conditions: [{ type: 'Established', status: 'True' }] } }, 'status');
}
