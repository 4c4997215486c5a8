// The Services, routes, workload and templates that a Rollout needs: the user's own where the files hold them, and samples for the rest.
import { resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Kind, type Ref, ROLLOUT, refKey } from '../api/kinds.ts';
import { memoise } from '../api/memoise.ts';
import type { KubeObject, Service } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type RouterReferences, referencesOf, templatesIn } from '../core/observe/references.ts';
import { groupOf, isGenerated, metadataOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { type Router, type Routing, UnusableObject } from '../routers/router.ts';
import { AUTOSCALERS } from './range.ts';
import { standInTemplate } from './templates.ts';
import { standIn, templateOf } from './workload.ts';

export interface Neighbour {
  ref: Ref;
  object: KubeObject;
  /** Undefined for a sample. */
  manifest?: Manifest;
  /** Whether another file, just as near, has a different object of this name. */
  isDisputed?: boolean;
}

/** The files' objects of a kind in a namespace, by name. */
type Search = (kind: Kind, namespace: string) => Map<string, Neighbour>;

export function surroundingsOf(rollout: Rollout, source: Manifest, manifests: readonly Manifest[]): Neighbour[] {
  const search = searchIn(manifests, source, rollout.metadata.namespace);
  const references = referencesOf(rollout);
  const services = references.services.map(({ ref }) => ref);
  const workload = workloadOf(rollout, services, search);
  const all = [
    ...(workload ? [workload] : []),
    ...services.map((ref) => find(search, ref) ?? sampleService(ref, workload?.object ?? rollout)),
    ...references.routers.flatMap((router) => routesOf(router, search)),
    ...templatesOf(rollout, search),
  ];
  return [...new Map(all.map((neighbour) => [refKey(neighbour.ref), neighbour])).values()];
}

/** The nearest first. One that is nearer to a namesake, as in another environment's folder, belongs to that Rollout. */
export function autoscalersBeside(rollout: Rollout, source: Manifest, manifests: readonly Manifest[]): KubeObject[] {
  const { name, namespace = '' } = rollout.metadata;
  const namesakes = manifests.filter((each) => isOfKind(each, ROLLOUT) && metadataOf(each).name === name);
  const isOwn = (autoscaler: Manifest): boolean =>
    !namesakes.some(
      (other) => shareNamespace(autoscaler, other) && nearness(autoscaler, other) > nearness(autoscaler, source),
    );
  const own = manifests.filter((each) => AUTOSCALERS.some((kind) => isOfKind(each, kind)) && isOwn(each));
  const search = searchIn(own, source, namespace);
  return AUTOSCALERS.flatMap((kind) => [...search(kind, namespace).values()].map(({ object }) => object).reverse());
}

function sampleService(ref: Ref, ownerOfTemplate: KubeObject): Neighbour {
  const { name, namespace } = ref;
  const spec = { selector: templateOf(ownerOfTemplate)?.metadata?.labels ?? {}, ports: [{ port: 80 }] };
  return { ref, object: { apiVersion: 'v1', kind: 'Service', metadata: { name, namespace }, spec } };
}

function workloadOf(rollout: Rollout, services: Ref[], search: Search): Neighbour | undefined {
  const ref = referencesOf(rollout).workload;
  if (!ref) return undefined;
  const given = services.flatMap((service) => find(search, service)?.object ?? []) as Service[];
  return find(search, ref) ?? { ref, object: standIn(ref, rollout, given) };
}

function routesOf({ router, routing, objects, lists }: RouterReferences, search: Search): Neighbour[] {
  const named = objects.flatMap((ref) => find(search, ref) ?? []);
  const listed = lists.flatMap(({ kind, namespace }) => [...search(kind, namespace).values()]);
  const given = [...named, ...listed];
  if (given.length > 0 && suffices(router, routing, search)) return given;
  return [...given, ...router.samples(routing).filter(({ ref }) => !find(search, ref))];
}

function templatesOf(rollout: Rollout, search: Search): Neighbour[] {
  const found = new Map<string, Neighbour>();
  const gather = (refs: Ref[], isGate: boolean): void => {
    for (const ref of refs) {
      if (found.has(refKey(ref))) continue;
      const template = find(search, ref) ?? { ref, object: standInTemplate(ref, isGate) };
      found.set(refKey(ref), template);
      refs.push(...templatesIn(template.object, rollout.metadata.namespace));
    }
  };
  const { stepTemplates, backgroundTemplates } = referencesOf(rollout);
  gather([...stepTemplates], true);
  gather([...backgroundTemplates], false);
  return [...found.values()];
}

/** Whether the router can work with the files' objects alone. */
function suffices(router: Router, routing: Routing, search: Search): boolean {
  const list = (kind: Kind, namespace: string): KubeObject[] =>
    [...search(kind, namespace).values()].map(({ object }) => object);
  try {
    router.read(routing, (ref) => find(search, ref)?.object, list);
    return true;
  } catch (error) {
    if (error instanceof UnusableObject) return false;
    throw error;
  }
}

function find(search: Search, { kind, namespace, name }: Ref): Neighbour | undefined {
  return search(kind, namespace).get(name);
}

/** Of two objects with one name the nearer to the Rollout's file wins, and then the later, as with `kubectl apply`. */
function searchIn(manifests: readonly Manifest[], source: Manifest, home: string | undefined): Search {
  // Where a file names no namespace, whoever applies it chooses one. Assume that the choice fits.
  const isIn = (namespace: string, manifest: Manifest): boolean =>
    namespace === '' ||
    (namespace === home && !metadataOf(source).namespace) ||
    (metadataOf(manifest).namespace ?? namespace) === namespace;
  return (kind, namespace) => {
    const found = manifests
      .filter((manifest) => isOfKind(manifest, kind) && isIn(namespace, manifest) && !isGenerated(manifest))
      .sort((a, b) => nearness(a, source) - nearness(b, source))
      .map((manifest) => asApplied(manifest, kind, namespace));
    const byName = new Map<string, Neighbour>();
    for (const next of found) {
      const earlier = byName.get(next.ref.name);
      byName.set(next.ref.name, { ...next, isDisputed: earlier !== undefined && disputes(earlier, next, source) });
    }
    return byName;
  };
}

function disputes(earlier: Neighbour, later: Neighbour, source: Manifest): boolean {
  const [a, b] = [earlier.manifest, later.manifest];
  if (!a || !b || nearness(a, source) !== nearness(b, source)) return false;
  const isElsewhere = a.locate([]).file !== b.locate([]).file;
  return earlier.isDisputed === true || (isElsewhere && !isDeepStrictEqual(a.object.spec, b.object.spec));
}

/** How many parts their files' paths begin with in common. */
function nearness(a: Manifest, b: Manifest): number {
  const [mine, theirs] = [pathOf(a), pathOf(b)];
  const apart = mine.findIndex((part, i) => part !== theirs[i]);
  return apart < 0 ? mine.length : apart;
}

const pathOf = memoise((manifest: Manifest) => resolve(manifest.locate([]).file).split(sep));

function shareNamespace(...manifests: Manifest[]): boolean {
  return new Set(manifests.flatMap((manifest) => metadataOf(manifest).namespace ?? [])).size < 2;
}

function isOfKind({ object }: Manifest, kind: Kind): boolean {
  return object.kind === kind.kind && groupOf(object.apiVersion) === groupOf(kind.apiVersion);
}

function asApplied(manifest: Manifest, kind: Kind, namespace: string): Neighbour {
  const metadata = { ...metadataOf(manifest), namespace };
  const { spec, template } = manifest.object;
  const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec, template };
  return { ref: { kind, namespace, name: metadata.name }, object, manifest };
}
