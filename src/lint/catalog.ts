import { dirname, resolve } from 'node:path';
import { ROLLOUT } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { groupOf, isGenerated, metadataOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';

type KindName = { apiVersion?: unknown; kind?: unknown };

interface Entry {
  manifest: Manifest;
  file: string;
  namespace: string | undefined;
}

/**
 * Finds the objects that a Rollout refers to. A repository holds the same names many times over, once for each
 * environment or example, and a wrong match would give a false error. So the search goes outward from the Rollout's file
 * through its folders, an object serves only the Rollouts that are nearest to it, and a tie finds nothing.
 */
export class Catalog {
  /** By kind and name, then by each file and folder that the object serves. */
  readonly #entries = new Map<string, Map<string, Entry[]>>();
  readonly #scopes = new Map<string, string[]>();

  /** `nameOf` gives the name by which an object is looked up. */
  constructor(manifests: readonly Manifest[], nameOf: (manifest: Manifest) => string) {
    const rollouts = manifests.filter(({ object }) => object.kind === ROLLOUT.kind);
    const claimed = new Set(rollouts.flatMap((rollout) => this.#scopesOf(rollout)));
    for (const manifest of manifests.filter((each) => !isGenerated(each))) {
      const entry = { manifest, file: manifest.locate([]).file, namespace: metadataOf(manifest).namespace };
      for (const scope of this.#scopesOf(manifest)) {
        this.#add(keyOf(manifest.object, nameOf(manifest)), scope, entry);
        this.#add(keyOf(manifest.object), scope, entry);
        if (claimed.has(scope)) break;
      }
    }
  }

  /** With no namespace, or an empty one, any will do. */
  find(from: Manifest, kind: KindName, namespace: string | undefined, name: string): Manifest | undefined {
    const found = this.#nearest(from, keyOf(kind, name), namespace);
    const last = found.at(-1);
    // Within one file the later wins, as with `kubectl apply`.
    return found.every(({ file, namespace }) => file === last?.file && namespace === last.namespace)
      ? last?.manifest
      : undefined;
  }

  list(from: Manifest, kind: KindName, namespace: string | undefined): Manifest[] {
    return this.#nearest(from, keyOf(kind), namespace).map(({ manifest }) => manifest);
  }

  #nearest(from: Manifest, key: string, namespace: string | undefined): Entry[] {
    const byScope = this.#entries.get(key);
    for (const scope of byScope ? this.#scopesOf(from) : []) {
      // Where a file names no namespace, whoever applies it chooses one. Assume that the choice fits.
      const fitting = byScope
        ?.get(scope)
        ?.filter((entry) => !namespace || (entry.namespace ?? namespace) === namespace);
      if (fitting?.length) return fitting;
    }
    return [];
  }

  #add(key: string, scope: string, entry: Entry): void {
    const byScope = this.#entries.get(key) ?? new Map<string, Entry[]>();
    const entries = byScope.get(scope) ?? [];
    entries.push(entry);
    this.#entries.set(key, byScope.set(scope, entries));
  }

  /** Its file, then each folder above that. */
  #scopesOf(manifest: Manifest): string[] {
    const { file } = manifest.locate([]);
    const scopes = this.#scopes.get(file) ?? ancestry(resolve(file));
    this.#scopes.set(file, scopes);
    return scopes;
  }
}

/** The object as a cluster would hold it once applied: with a namespace, and without a status. */
export function asApplied(manifest: Manifest, namespace: string): KubeObject {
  const { status: _, ...object } = manifest.object;
  return { ...object, metadata: { ...metadataOf(manifest), namespace } } as KubeObject;
}

function keyOf({ apiVersion, kind }: KindName, name?: string): string {
  return `${groupOf(apiVersion)}/${kind}${name === undefined ? '' : `/${name}`}`;
}

function ancestry(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestry(dirname(path))];
}
