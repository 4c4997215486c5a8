// A ServiceResolver's subsets tie the backends to revisions. The plugin filters them by a version annotation, which two revisions
// may share or lack, and which an experiment's pods have too. Consul also knows each pod's name, and that has its revision's hash.
import { z } from 'zod';
import { deploymentNameOf } from '../../../api/in-place/rollout.ts';
import { ROLLOUT, refTo } from '../../../api/kinds.ts';
import { MANAGED_BY } from '../../../api/labels.ts';
import { isRecord, type MergePatch } from '../../../api/merge-patch.ts';
import type { KubeObject } from '../../../api/objects.ts';
import type { Rollout } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { specReader, unusable, withMetadata } from '../../objects.ts';
import type { BackendName, Lookup, Routing, Selector } from '../../router.ts';
import { BACKENDS } from '../../weights.ts';
import { PLUGIN, refOf, SERVICE_RESOLVER, subsetsOf } from './settings.ts';
import { verdictOn, withChange } from './sync.ts';

/** Kubernetes keeps 58 characters of `NAME-HASH-` in a pod's name, and a hash has up to 10. */
const LONGEST_NAME = 46;

const subset = z.object({ filter: z.string().optional() });
const readResolver = specReader(
  z.object({ subsets: z.record(z.string(), subset).optional(), redirect: z.object({}).optional() }),
);

/** The first test is for those releases of Consul in which an instance that lacks a key matches any pattern. */
function filterFor(hash: string): string {
  return `"pod-name" in Service.Meta and Service.Meta["pod-name"] matches "-${hash}-[a-z0-9]{5}$"`;
}

/** Undefined for any filter but Serin's own, which is replaced like the selector of a Service that has no hash. */
function hashIn(filter: unknown): string | undefined {
  const hash = typeof filter === 'string' ? /"-([a-z0-9]+)-\[/.exec(filter)?.[1] : undefined;
  return hash !== undefined && filter === filterFor(hash) ? hash : undefined;
}

/** It reports only the backends that have a subset, and is undefined if neither has. */
export function selectorOf(routing: Routing, lookup: Lookup, onFault: OnFault): Selector | undefined {
  const { rollout } = routing;
  const ref = refOf(routing, SERVICE_RESOLVER);
  const object = readResolver(ref, lookup(ref));
  const { subsets = {}, redirect } = object.spec;
  if (redirect) throw unusable(ref, 'has a redirect, beside which Consul ignores its subsets; remove spec.redirect');
  const stem = deploymentNameOf(rollout) ?? rollout.metadata.name;
  if (stem.length > LONGEST_NAME) {
    throw unusable(
      refTo(ROLLOUT, rollout),
      `has pods whose names are cut short before the end of their hash, by which Consul's subsets select them; use a name of up to ${LONGEST_NAME} characters in place of ${quoted(stem)}`,
    );
  }
  const names = subsetsOf(routing);
  const hashOf = (backend: BackendName): string | null => {
    if (!Object.hasOwn(subsets, names[backend]))
      throw unusable(ref, `has no subset ${quoted(names[backend])}; add it, or correct ${backend}SubsetName`);
    return hashIn(subsets[names[backend]]?.filter) ?? null;
  };
  const hashes: Selector['hashes'] = {};
  for (const backend of BACKENDS) {
    const hash = attempt(onFault, () => hashOf(backend));
    if (hash !== undefined) hashes[backend] = hash;
  }
  if (Object.keys(hashes).length === 0) return undefined;
  const filtersIn = (all: typeof subsets): string[] => BACKENDS.map((backend) => all[names[backend]]?.filter ?? '');
  return {
    ref,
    object,
    hashes,
    ...verdictOn(routing, object, filtersIn(subsets)),
    withHash(backend, hash) {
      if (hashes[backend] === hash) return object;
      const next = { ...subsets, [names[backend]]: { ...subsets[names[backend]], filter: filterFor(hash) } };
      const changed = { ...object, spec: { ...object.spec, subsets: next } };
      const claimed = withMetadata(changed, 'annotations', { [MANAGED_BY]: rollout.metadata.name });
      return withChange(routing, claimed, filtersIn(subsets), filtersIn(next));
    },
  };
}

/** The Rollout need not be valid. */
export function namesResolver({ spec }: Rollout, name: string): boolean {
  const config = spec?.strategy?.canary?.trafficRouting;
  return config !== undefined && resolverNameIn(config) === name;
}

/** The settings need not be valid. */
export function resolverNameIn(config: Routing['config']): string | undefined {
  const settings: unknown = isRecord(config) ? PLUGIN.of({ config }) : undefined;
  return isRecord(settings) && typeof settings.serviceName === 'string' ? settings.serviceName : undefined;
}

/** By subset, the hashes that Serin's filters select. The object need not be well formed. */
export function hashesBySubset({ spec }: KubeObject): [subset: string, hash: string][] {
  const subsets = isRecord(spec) && isRecord(spec.subsets) ? spec.subsets : {};
  return Object.entries(subsets).flatMap(([name, each]): [string, string][] => {
    const hash = isRecord(each) ? hashIn(each.filter) : undefined;
    return hash ? [[name, hash]] : [];
  });
}

/** The patch of its spec after which those subsets select every instance of the service. */
export function withoutFilters(object: KubeObject): MergePatch {
  const filtered = hashesBySubset(object).map(([name]) => [name, { filter: null }]);
  return filtered.length > 0 ? { subsets: Object.fromEntries(filtered) } : {};
}
