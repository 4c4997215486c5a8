import { z } from 'zod';
import { quoted } from '../../api/checks/problems.ts';
import { MANAGED_BY, POD_HASH } from '../../api/labels.ts';
import { specReader, unusable, withMetadata } from '../objects.ts';
import type { Lane, Lookup, Routing, Selector } from '../router.ts';
import type { Subsets } from './settings.ts';

const subset = z.object({ name: z.string(), labels: z.record(z.string(), z.string()).optional() });

export const readDestinationRule = specReader(z.object({ host: z.string().optional(), subsets: z.array(subset) }));

export function selectorOf({ rollout }: Routing, { ref, names }: Subsets, lookup: Lookup): Selector {
  const object = readDestinationRule(ref, lookup(ref));
  const hashOf = (lane: Lane): string | null => {
    const [found, twin] = object.spec.subsets.filter(({ name }) => name === names[lane]);
    if (!found) throw unusable(ref, `has no subset ${quoted(names[lane])}; add it, or correct ${lane}SubsetName`);
    if (twin) throw unusable(ref, `has two subsets named ${quoted(names[lane])}; keep one`);
    return found.labels?.[POD_HASH] ?? null;
  };
  const hashes = { stable: hashOf('stable'), canary: hashOf('canary') };
  return {
    ref,
    object,
    hashes,
    withHash(lane, hash) {
      if (hashes[lane] === hash) return object;
      const subsets = object.spec.subsets.map((each) =>
        each.name === names[lane] ? { ...each, labels: { ...each.labels, [POD_HASH]: hash } } : each,
      );
      const changed = { ...object, spec: { ...object.spec, subsets } };
      return withMetadata(changed, 'annotations', { [MANAGED_BY]: rollout.metadata.name });
    },
  };
}
