import type { Kind, Ref } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Catalog } from '../manifests/catalog.ts';
import type { Manifest } from '../manifests/manifests.ts';

/** An object that is being linted, among the others in the files. */
export interface Source {
  manifest: Manifest;
  catalog: Catalog;
}

/** A Rollout whose fields have the right types. */
export interface Subject extends Source {
  /** With what it takes from its workload, where that is at hand. */
  rollout: Rollout;
  written: Rollout;
}

/** What a reference from the object leads to, if that is in the files and beyond doubt. */
export function lookUp({ manifest, catalog }: Source, ref: Ref): Manifest | undefined {
  const match = catalog.resolve(manifest, ref);
  return match?.doubt ? undefined : match?.manifest;
}

/** The same for every object of a kind. */
export function lookUpAll({ manifest, catalog }: Source, kind: Kind, namespace: string): Manifest[] {
  return catalog.list(manifest, kind, namespace).flatMap((match) => (match.doubt ? [] : match.manifest));
}
