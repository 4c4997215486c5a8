import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { hashIn, hashLabelOf, NO_HASH } from '../../../api/in-place/rollout.ts';
import { MANAGED_BY, POD_HASH } from '../../../api/labels.ts';
import { applyPatch, type MergePatch } from '../../../api/merge-patch.ts';
import type { KubeObject } from '../../../api/objects.ts';
import type { Rollout } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { specReader, unusable, withMetadata } from '../../objects.ts';
import type { BackendName, ExperimentBackend, Routing, Selector } from '../../router.ts';
import { BACKENDS } from '../../weights.ts';
import type { Subsets } from './settings.ts';

const subset = z.object({ name: z.string(), labels: z.record(z.string(), z.string()).optional() });

type Subset = z.infer<typeof subset>;

export const readDestinationRule = specReader(z.object({ host: z.string().optional(), subsets: z.array(subset) }));

/** It reports only the backends whose subsets are sound, and is undefined if neither the stable's nor the canary's is. */
export function selectorOf(
  { rollout, arms = [] }: Routing,
  { ref, names }: Subsets,
  object: ReturnType<typeof readDestinationRule>,
  onFault: OnFault,
): Selector | undefined {
  const subsetOf = (backend: BackendName): Subset => {
    const [found, twin] = object.spec.subsets.filter(({ name }) => name === names[backend]);
    if (!found) throw unusable(ref, `has no subset ${quoted(names[backend])}; add it, or correct ${backend}SubsetName`);
    if (twin) throw unusable(ref, `has two subsets named ${quoted(names[backend])}; keep one`);
    return found;
  };
  const hashLabel = hashLabelOf(rollout);
  const hashes: Selector['hashes'] = {};
  const labels: Selector['labels'] = {};
  for (const backend of BACKENDS) {
    const found = attempt(onFault, () => subsetOf(backend));
    if (!found) continue;
    const { [hashLabel]: hash = null, ...others } = found.labels ?? {};
    hashes[backend] = hash;
    labels[backend] = others;
  }
  if (Object.keys(hashes).length === 0) return undefined;
  const withSubsets = (subsets: Subset[]): KubeObject => {
    if (isDeepStrictEqual(subsets, object.spec.subsets)) return object;
    const changed = { ...object, spec: { ...object.spec, subsets } };
    return withMetadata(changed, 'annotations', { [MANAGED_BY]: rollout.metadata.name });
  };
  const known = arms.filter(({ service }) => service !== names.stable && service !== names.canary);
  const present = known.filter((backend) => object.spec.subsets.some((each) => selects(each, backend)));
  return {
    ref,
    object,
    hashes,
    labels,
    withHash: (backend, hash) =>
      withSubsets(
        object.spec.subsets.map((each) =>
          each.name === names[backend] ? { ...each, labels: { ...each.labels, [hashLabel]: hash } } : each,
        ),
      ),
    arms: [...new Set(present.map(({ service }) => service))],
    withArms: (wanted) => withSubsets(experimentSubsets(object.spec.subsets, names.stable, known, wanted)),
  };
}

/** The Rollout need not be valid. */
export function namesRule({ spec }: Rollout, name: string): boolean {
  return spec?.strategy?.canary?.trafficRouting?.istio?.destinationRule?.name === name;
}

/** The patch of its spec after which every subset selects every revision. */
export function withoutHashes(object: KubeObject): MergePatch {
  const { subsets } = (object as { spec?: { subsets?: Subset[] } }).spec ?? {};
  const unhashed = (each: Subset): unknown => (hashIn(each.labels) ? applyPatch(each, { labels: NO_HASH }) : each);
  return subsets ? ({ subsets: subsets.map(unhashed) } as MergePatch) : {};
}

function selects({ name, labels }: Subset, { service, hash }: ExperimentBackend): boolean {
  return name === service && labels?.[POD_HASH] === hash;
}

/** An Experiment's subset has the stable one's traffic policy. It selects by hash alone, as its pods may lack other labels. */
function experimentSubsets(
  subsets: Subset[],
  stable: string,
  known: readonly ExperimentBackend[],
  wanted: readonly ExperimentBackend[],
): Subset[] {
  const isStale = (each: Subset): boolean =>
    known.some(({ service }) => service === each.name) && !wanted.some((backend) => selects(each, backend));
  const kept = subsets.filter((each) => !isStale(each));
  const model = subsets.find(({ name }) => name === stable);
  const missing = wanted.filter(({ service }) => !kept.some(({ name }) => name === service));
  return [...kept, ...missing.map(({ service, hash }) => ({ ...model, name: service, labels: { [POD_HASH]: hash } }))];
}
