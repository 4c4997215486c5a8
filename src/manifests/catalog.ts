// Which of the given manifests a reference means. `serin plan` and `serin lint` both ask here, so that they agree.

import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { inPlaceRefOf } from '../api/in-place/rollout.ts';
import { type Kind, type Ref, ROLLOUT } from '../api/kinds.ts';
import { memoise } from '../api/memoise.ts';
import { scaleTargetOf } from './autoscalers.ts';
import { asApplied, groupOf, isGenerated, metadataOf, namespaceOf } from './identity.ts';
import { impliedBy, impliedUnder, isAnnotated, isExportOfImplied, isRollout } from './in-place.ts';
import type { Manifest } from './manifests.ts';
import { patchesAmong } from './patches.ts';
import { isPlainDeployment, isPolicy, strategyOver } from './policies.ts';

export interface Match {
  manifest: Manifest;
  /**
   * Why it may be the wrong one. A plan takes it all the same, since it needs some object. Lint does not, since a wrong
   * match would give a false error.
   * - `tie`: a different object of this name is just as near, in another file or namespace.
   * - `shared`: it is nearer to a Rollout of another name, which may or may not share it.
   */
  doubt?: 'tie' | 'shared';
}

interface Entry {
  manifest: Manifest;
  file: string;
  namespace: string | undefined;
  /** Its file, then each folder above that. */
  scopes: string[];
}

/** The objects of one kind and name, by each file and folder that holds them. */
interface Candidates {
  /** Up to the first folder that holds a Rollout. */
  near: Map<string, Entry[]>;
  /** Above that folder, where any Rollout that asks is further away than another. */
  far: Map<string, Entry[]>;
}

export const catalogOf: (manifests: readonly Manifest[]) => Catalog = memoise((manifests) => {
  const written = new Catalog(manifests, patchesAmong(manifests));
  if (!manifests.some(isAnnotated) && written.policies.length === 0) return written;
  // Which annotations count depends on where the written Rollouts lead. Those that do then take part as Rollouts themselves.
  const released = new Set(
    written.rollouts.filter((each) => !isExportOfImplied(each)).map((each) => written.workloadOf(each)?.manifest),
  );
  const unreleased = manifests.filter((each) => !released.has(each));
  const byAnnotation = unreleased.filter(isAnnotated).map(impliedBy);
  const annotated = withImplied(manifests, written, byAnnotation);
  if (written.policies.length === 0) return annotated;
  const plain = unreleased.filter((each) => isPlainDeployment(each) && !written.patches.has(each));
  const adopt = (last: Catalog): Catalog =>
    withImplied(manifests, written, [...byAnnotation, ...plain.flatMap((each) => adopted(each, last))]);
  // Only once the Deployments take part as Rollouts does it show that a policy is nearer to one of another environment.
  return adopt(adopt(annotated));
});

function withImplied(manifests: readonly Manifest[], written: Catalog, rollouts: readonly Manifest[]): Catalog {
  const implied = new Map(rollouts.map((each) => [each.annotated, each]));
  const isRepeat = (each: Manifest): boolean =>
    isRollout(each) && isExportOfImplied(each) && implied.has(written.workloadOf(each)?.manifest ?? each);
  const all = manifests.flatMap((each) => (isRepeat(each) ? [] : [each, implied.get(each) ?? []].flat()));
  return new Catalog(all, new Set(all.filter((each) => written.patches.has(each.annotated ?? each))));
}

/** The Rollout that a policy gives the Deployment, unless another one in its file has the name. */
function adopted(deployment: Manifest, catalog: Catalog): Manifest[] {
  const { policy, rollout } = strategyOver(deployment, catalog) ?? {};
  if (!policy || !rollout) return [];
  const isRival = (each: Manifest): boolean =>
    entryOf(each).file === entryOf(deployment).file && catalog.workloadOf(each)?.manifest !== deployment;
  return catalog.namesakesOf(deployment).some(isRival) ? [] : [impliedUnder(policy.manifest, deployment, rollout)];
}

/**
 * A repository holds the same names many times over, once for each environment or example. So the search goes outward from
 * the referring object's file through its folders. With `dev/web.yaml`, `prod/web.yaml` and `prod/service.yaml`, the Rollout
 * in `prod` finds the Service and its namesake in `dev` does not.
 */
export class Catalog {
  /** Kustomize patches are only parts of objects, so no reference leads to one. */
  readonly patches: ReadonlySet<Manifest>;
  /** In the order of the files, with one for each workload that only an annotation or a policy releases. Some may be patches. */
  readonly rollouts: readonly Manifest[];
  readonly policies: readonly Manifest[];
  /** By kind, then by name. */
  readonly #candidates = new Map<string, Map<string, Candidates>>();
  /** By each file and folder that holds them, then by name. */
  readonly #rollouts = new Map<string, Map<string, Entry[]>>();

  constructor(manifests: readonly Manifest[], patches: ReadonlySet<Manifest>) {
    this.patches = patches;
    this.rollouts = manifests.filter(isRollout);
    this.policies = manifests.filter((each) => isPolicy(each) && !patches.has(each));
    const entries = manifests.filter((each) => !this.patches.has(each) && !isGenerated(each)).map(entryOf);
    for (const entry of entries.filter(({ manifest }) => manifest.object.kind === ROLLOUT.kind)) {
      const { name } = metadataOf(entry.manifest);
      for (const scope of entry.scopes)
        append(
          ensure(this.#rollouts, scope, () => new Map()),
          name,
          entry,
        );
    }
    for (const entry of entries) this.#add(entry);
  }

  /** An autoscaler is looked up by its target, as `Rollout/web`, in place of its name. */
  resolve(from: Manifest, { kind, namespace, name }: Ref): Match | undefined {
    const { annotated } = from;
    if (kind.inPlace && annotated?.object.kind === kind.kind && metadataOf(annotated).name === name)
      return { manifest: annotated };
    const candidates = this.#candidates.get(kindKey(kind))?.get(name);
    if (!candidates) return undefined;
    const source = entryOf(from);
    // Where a file names no namespace, whoever applies it chooses one. Assume that the choice fits.
    const wanted = namespace === namespaceOf(from) ? source.namespace : namespace;
    const fits = (entry: Entry): boolean => mayShareNamespace(entry.namespace, wanted);
    const near = nearest(candidates.near, source, fits);
    if (near) return near;
    const { name: own } = metadataOf(from);
    const far = nearest(candidates.far, source, (entry, scope) => fits(entry) && !this.#isNearerTo(own, entry, scope));
    return far && { doubt: 'shared', ...far };
  }

  /** What each name of this kind resolves to. */
  list(from: Manifest, kind: Kind, namespace: string): Match[] {
    const names = [...(this.#candidates.get(kindKey(kind))?.keys() ?? [])];
    return names.flatMap((name) => this.resolve(from, { kind, namespace, name }) ?? []);
  }

  /** The workload that a Rollout releases in place. The Rollout need not be valid. */
  workloadOf(rollout: Manifest): Match | undefined {
    const ref = inPlaceRefOf(asApplied(rollout, namespaceOf(rollout)));
    return ref && this.resolve(rollout, ref);
  }

  /** The Rollouts of this object's name in its own folder. Further away, they may be for another environment. */
  namesakesOf(manifest: Manifest): Manifest[] {
    const {
      scopes: [, folder = ''],
      namespace,
    } = entryOf(manifest);
    return (this.#rollouts.get(folder)?.get(metadataOf(manifest).name) ?? [])
      .filter((entry) => entry.scopes[1] === folder && mayShareNamespace(entry.namespace, namespace))
      .flatMap((entry) => (isRollout(entry.manifest) ? entry.manifest : []));
  }

  #add(entry: Entry): void {
    const { manifest, scopes } = entry;
    const byName = ensure(this.#candidates, kindKey(manifest.object), () => new Map<string, Candidates>());
    const name = scaleTargetOf(manifest.object) ?? metadataOf(manifest).name;
    const { near, far } = ensure(byName, name, () => ({ near: new Map(), far: new Map() }));
    let isPastRollout = false;
    for (const scope of scopes) {
      append(isPastRollout ? far : near, scope, entry);
      isPastRollout ||= this.#rollouts.has(scope);
    }
  }

  /** Whether a Rollout of this name meets the object below `scope`, as one in another environment's folder does. */
  #isNearerTo(rollout: string, { scopes, namespace }: Entry, scope: string): boolean {
    const below = scopes[scopes.indexOf(scope) - 1] ?? '';
    const namesakes = this.#rollouts.get(below)?.get(rollout) ?? [];
    return namesakes.some((namesake) => mayShareNamespace(namesake.namespace, namespace));
  }
}

/** Of those that are equally near the later wins, as with `kubectl apply`. */
function nearest(
  byScope: ReadonlyMap<string, Entry[]>,
  source: Entry,
  fits: (entry: Entry, scope: string) => boolean,
): Match | undefined {
  for (const scope of source.scopes) {
    const found = byScope.get(scope)?.filter((entry) => fits(entry, scope)) ?? [];
    const last = found.at(-1);
    if (last) return { manifest: last.manifest, ...(found.some((other) => compete(other, last)) && { doubt: 'tie' }) };
  }
  return undefined;
}

/** Within one file and namespace the later replaces the earlier. Elsewhere the order of the files says nothing. */
function compete(a: Entry, b: Entry): boolean {
  if (a.file === b.file && a.namespace === b.namespace) return false;
  return !isDeepStrictEqual(asApplied(a.manifest, ''), asApplied(b.manifest, ''));
}

/** An empty namespace is that of a cluster-wide kind. */
function mayShareNamespace(a: string | undefined, b: string | undefined): boolean {
  return !a || !b || a === b;
}

const entryOf = memoise((manifest: Manifest): Entry => {
  const { file } = manifest.locate([]);
  return { manifest, file, namespace: metadataOf(manifest).namespace, scopes: ancestry(resolve(file)) };
});

function ancestry(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestry(dirname(path))];
}

function kindKey({ apiVersion, kind }: { apiVersion?: unknown; kind?: unknown }): string {
  return `${groupOf(apiVersion)}/${kind}`;
}

function ensure<Value>(map: Map<string, Value>, key: string, create: () => Value): Value {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}

function append(map: Map<string, Entry[]>, key: string, entry: Entry): void {
  ensure(map, key, () => []).push(entry);
}
