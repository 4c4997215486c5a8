import type { Ref } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import { metadataOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import type { Catalog } from './catalog.ts';

/** An object that is being linted, among the others in the files. */
export interface Source {
  manifest: Manifest;
  catalog: Catalog;
}

/** A Rollout whose fields have the right types. */
export interface Subject extends Source {
  rollout: Rollout;
}

/** Stands for the namespace of an object that names none. */
export const ANY_NAMESPACE = 'default';

export function namespaceOf(manifest: Manifest): string {
  return metadataOf(manifest).namespace ?? ANY_NAMESPACE;
}

/** What a reference from the object leads to, if that is in the files. */
export function lookUp({ manifest, catalog }: Source, { kind, namespace, name }: Ref): Manifest | undefined {
  const isOwn = namespace === namespaceOf(manifest);
  return catalog.find(manifest, kind, isOwn ? metadataOf(manifest).namespace : namespace, name);
}
