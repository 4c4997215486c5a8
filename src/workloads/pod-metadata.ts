// Labels and annotations that pods have while their revision is in a role: canary, stable, preview or active.
import { z } from 'zod';
import { parseAnnotation } from '../api/annotation.ts';
import { COVERED_METADATA } from '../api/labels.ts';
import { applyPatch } from '../api/merge-patch.ts';
import type { Labels } from '../api/objects.ts';
import type { PodMetadata } from '../api/rollout.ts';

const MAPS = ['labels', 'annotations'] as const;

const values = z.record(z.string(), z.string().nullable()).optional();
const recorded = z.object({ labels: values, annotations: values });

/** A merge patch for metadata. */
type Values = z.infer<typeof recorded>;

/**
 * A pod's or template's metadata in another role, or in none. Each carries the values that its role covers, so it can be put
 * right by itself, also if it was created from the template while that was changing. `added` is the revision's `addedMetadata`.
 */
export function inRole<T extends PodMetadata>(metadata: T, role: PodMetadata | undefined, added?: string): T {
  const covered = parseAnnotation(recorded, metadata.annotations?.[COVERED_METADATA]) ?? addedByArgo(metadata, added);
  if (!covered && !role) return metadata;
  const own = applyPatch(applyPatch(metadata, covered ?? {}), { annotations: { [COVERED_METADATA]: null } }) as T;
  if (!role) return own;
  const covers = mapValues(role, (map, key) => own[map]?.[key] ?? null);
  return applyPatch(applyPatch(own, role), { annotations: { [COVERED_METADATA]: JSON.stringify(covers) } }) as T;
}

/** Argo Rollouts notes what it added on the ReplicaSet alone. */
function addedByArgo(metadata: PodMetadata, record: string | undefined): Values | undefined {
  const added = parseAnnotation(recorded, record);
  return added && mapValues(added, (map, key) => (metadata[map]?.[key] === added[map]?.[key] ? null : undefined));
}

function mapValues(
  source: Values,
  value: (map: (typeof MAPS)[number], key: string) => string | null | undefined,
): Values {
  const of = (map: (typeof MAPS)[number]): Labels =>
    Object.fromEntries(
      Object.keys(source[map] ?? {})
        .sort()
        .map((key) => [key, value(map, key)]),
    ) as Labels;
  return Object.fromEntries(MAPS.filter((map) => source[map]).map((map) => [map, of(map)]));
}

/** The maps alone, and both present, so that two can be compared. */
export function mapsOf({ labels = {}, annotations = {} }: PodMetadata): Required<PodMetadata> {
  return { labels, annotations: annotations ?? {} };
}
