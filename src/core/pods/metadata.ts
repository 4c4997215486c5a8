// Labels and annotations that pods have while their revision is in a role: canary, stable, preview or active.
import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { POD, refTo } from '../../api/kinds.ts';
import { COVERED_METADATA, EPHEMERAL_METADATA } from '../../api/labels.ts';
import { applyPatch, diff } from '../../api/merge-patch.ts';
import type { Labels, ReplicaSet } from '../../api/objects.ts';
import type { PodMetadata } from '../../api/rollout.ts';
import { patchWrite, type Write } from '../decision.ts';
import type { Revision } from '../rollout/revisions.ts';
import { activeOf, type Scene } from '../rollout/scene.ts';

/** Few enough that an abort never waits long behind them. The next pass takes the next lot. */
const MOST_IN_A_PASS = 50;
const MAPS = ['labels', 'annotations'] as const;

const values = z.record(z.string(), z.string().nullable()).optional();
const recorded = z.object({ labels: values, annotations: values });

/** A merge patch for metadata. */
type Values = z.infer<typeof recorded>;

export function roleMetadata(scene: Scene, revision: Revision): PodMetadata | undefined {
  const { canary, blueGreen, stable, current, updating } = scene;
  if (!blueGreen)
    return revision === stable ? canary.stableMetadata : revision === current ? canary.canaryMetadata : undefined;
  // The labels follow the switch, or an analysis after it that queries by label would measure the old pods.
  if (revision === activeOf(scene) || (revision === stable && !updating)) return blueGreen.activeMetadata;
  return revision === current ? blueGreen.previewMetadata : undefined;
}

/**
 * A pod's or template's metadata in another role, or in none. Each carries the values that its role covers, so it can be put
 * right by itself, also if it was created from the template while that was changing.
 */
export function inRole<T extends PodMetadata>(metadata: T, role: PodMetadata | undefined, replicaSet?: ReplicaSet): T {
  const covered =
    parseAnnotation(recorded, metadata.annotations?.[COVERED_METADATA]) ?? addedByArgo(metadata, replicaSet);
  if (!covered && !role) return metadata;
  const own = applyPatch(applyPatch(metadata, covered ?? {}), { annotations: { [COVERED_METADATA]: null } }) as T;
  if (!role) return own;
  const covers = mapValues(role, (map, key) => own[map]?.[key] ?? null);
  return applyPatch(applyPatch(own, role), { annotations: { [COVERED_METADATA]: JSON.stringify(covers) } }) as T;
}

/** Argo Rollouts notes what it added on the ReplicaSet alone. */
function addedByArgo(metadata: PodMetadata, replicaSet: ReplicaSet | undefined): Values | undefined {
  const added = parseAnnotation(recorded, replicaSet?.metadata.annotations?.[EPHEMERAL_METADATA]);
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

/** Patches for the running pods whose metadata is not their role's. */
export function podMetadataWrites(scene: Scene): Write[] {
  const writes: Write[] = [];
  for (const revision of scene.revisions) {
    const role = roleMetadata(scene, revision);
    for (const pod of revision.pods) {
      const metadata = diff(mapsOf(pod.metadata), mapsOf(inRole(pod.metadata, role, revision.replicaSet)));
      if (metadata) writes.push(patchWrite(refTo(POD, pod), pod, { metadata }));
      if (writes.length === MOST_IN_A_PASS) return writes;
    }
  }
  return writes;
}

/** Whether any pod has a role's metadata, or may yet be created with it. A pod that the watch has yet to bring may have it. */
export function isMetadataInUse(scene: Scene): boolean {
  const has = (metadata: PodMetadata | undefined): boolean => metadata?.annotations?.[COVERED_METADATA] !== undefined;
  const wasInUse = scene.rollout.status?.serin?.podMetadata === true;
  return scene.revisions.some(
    (revision) =>
      (wasInUse && revision.pods.length < revision.size) ||
      roleMetadata(scene, revision) !== undefined ||
      has(revision.replicaSet?.spec.template.metadata) ||
      revision.pods.some((pod) => has(pod.metadata)),
  );
}
