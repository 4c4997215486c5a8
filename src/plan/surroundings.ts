// The Services, routes, workload, templates and configuration that a Rollout needs: the user's own where the files hold them, and
// samples for the rest.
import { type Kind, type Ref, refKey } from '../api/kinds.ts';
import type { KubeObject, Service } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type RouterReferences, referencesOf, templatesIn } from '../core/observe/references.ts';
import { HORIZONTAL_AUTOSCALERS, scaledAs } from '../manifests/autoscalers.ts';
import { catalogOf, type Match } from '../manifests/catalog.ts';
import { metadataOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { type Router, type Routing, UnusableObject } from '../routers/router.ts';
import { originalsOf } from './config-files.ts';
import type { Neighbour } from './neighbour.ts';
import { standInTemplate, withArgumentsAssumed } from './templates.ts';
import { standIn, templateOf } from './workload.ts';

/** The files' objects, as one Rollout finds them. */
interface Search {
  find(ref: Ref): Neighbour | undefined;
  list(kind: Kind, namespace: string): Neighbour[];
}

export function surroundingsOf(rollout: Rollout, source: Manifest, manifests: readonly Manifest[]): Neighbour[] {
  const search = searchIn(manifests, source);
  const references = referencesOf(rollout);
  const services = references.services.map(({ ref }) => ref);
  const workload = workloadOf(rollout, services, search);
  const all = [
    ...(workload ? [workload] : []),
    ...services.map((ref) => search.find(ref) ?? sampleService(ref, workload?.object ?? rollout)),
    ...references.routers.flatMap((router) => routesOf(router, search)),
    ...templatesOf(rollout, search),
    ...originalsOf(rollout, templateOf(workload?.object ?? rollout), { source, manifests }),
  ];
  return [...new Map(all.map((neighbour) => [refKey(neighbour.ref), neighbour])).values()];
}

/** Those that size the Rollout's pods: at most one of each kind. */
export function autoscalersBeside(rollout: Rollout, source: Manifest, manifests: readonly Manifest[]): KubeObject[] {
  const { namespace = '' } = rollout.metadata;
  const search = searchIn(manifests, source);
  return HORIZONTAL_AUTOSCALERS.flatMap(
    (kind) => search.find({ kind, namespace, name: scaledAs(rollout) })?.object ?? [],
  );
}

function sampleService(ref: Ref, ownerOfTemplate: KubeObject): Neighbour {
  const { name, namespace } = ref;
  const spec = { selector: templateOf(ownerOfTemplate)?.metadata?.labels ?? {}, ports: [{ port: 80 }] };
  return { ref, object: { apiVersion: 'v1', kind: 'Service', metadata: { name, namespace }, spec } };
}

function workloadOf(rollout: Rollout, services: Ref[], search: Search): Neighbour | undefined {
  const ref = referencesOf(rollout).workload;
  if (!ref) return undefined;
  const given = services.flatMap((service) => search.find(service)?.object ?? []) as Service[];
  return search.find(ref) ?? { ref, object: standIn(ref, rollout, given) };
}

function routesOf({ router, routing, objects, lists }: RouterReferences, search: Search): Neighbour[] {
  const named = objects.flatMap((ref) => search.find(ref) ?? []);
  const listed = lists.flatMap(({ kind, namespace }) => search.list(kind, namespace));
  const given = [...named, ...listed];
  if (given.length > 0 && suffices(router, routing, search)) return given;
  return [...given, ...router.samples(routing).filter(({ ref }) => !search.find(ref))];
}

function templatesOf(rollout: Rollout, search: Search): Neighbour[] {
  const found = new Map<string, Neighbour>();
  const gather = (refs: Ref[], isGate: boolean): void => {
    for (const ref of refs) {
      if (found.has(refKey(ref))) continue;
      const template = search.find(ref) ?? { ref, object: standInTemplate(ref, isGate) };
      found.set(refKey(ref), template);
      refs.push(...templatesIn(template.object, rollout.metadata.namespace));
    }
  };
  const { stepTemplates, backgroundTemplates } = referencesOf(rollout);
  gather([...stepTemplates], true);
  gather([...backgroundTemplates], false);
  return withArgumentsAssumed([...found.values()]);
}

/** Whether the router can work with the files' objects alone. */
function suffices(router: Router, routing: Routing, search: Search): boolean {
  const list = (kind: Kind, namespace: string): KubeObject[] =>
    search.list(kind, namespace).map(({ object }) => object);
  try {
    router.read(routing, (ref) => search.find(ref)?.object, list);
    return true;
  } catch (error) {
    if (error instanceof UnusableObject) return false;
    throw error;
  }
}

function searchIn(manifests: readonly Manifest[], source: Manifest): Search {
  const catalog = catalogOf(manifests);
  return {
    find(ref) {
      const match = catalog.resolve(source, ref);
      return match && asNeighbour(match, ref.kind, ref.namespace);
    },
    list: (kind, namespace) =>
      catalog.list(source, kind, namespace).map((match) => asNeighbour(match, kind, namespace)),
  };
}

function asNeighbour({ manifest, doubt }: Match, kind: Kind, namespace: string): Neighbour {
  const metadata = { ...metadataOf(manifest), namespace };
  const { spec, template } = manifest.object;
  const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec, template };
  return { ref: { kind, namespace, name: metadata.name }, object, manifest, isDisputed: doubt === 'tie' };
}
