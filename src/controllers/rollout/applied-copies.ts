import { controllerOf } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Cluster } from '../../cluster/port.ts';
import { copyName, copyRef, NO_CONTENT, originalRef, outlineOf } from '../../workloads/config/copies.ts';
import type { Copy } from '../../workloads/config/record.ts';
import type { Revision } from '../../workloads/workload.ts';
import { LiveObjects } from './live-objects.ts';

/**
 * The copies of the stable and of the serving revisions whose originals have their content. They are read from the API server,
 * since the status may be from before a change that came together with the deletion.
 */
export async function appliedCopies(
  cluster: Cluster,
  rollout: Rollout,
  revisions: readonly Revision[],
): Promise<Copy[]> {
  const matters = ({ hash, available, object }: Revision): boolean =>
    hash === rollout.status?.stableRS ||
    (available > 0 && controllerOf(object ?? rollout)?.uid === rollout.metadata.uid);
  const applied: Copy[] = [];
  for (const copy of revisions.filter(matters).flatMap(({ copies }) => copies)) {
    if (await isApplied(new LiveObjects(cluster), rollout, copy)) applied.push(copy);
  }
  return applied;
}

async function isApplied(live: LiveObjects, rollout: Rollout, copy: Copy): Promise<boolean> {
  const refs = [originalRef(rollout, copy), copyRef(rollout, copy)];
  await live.read(refs);
  if (live.trouble) return false;
  const [original, kept] = refs.map(live.get).map((object) => object && outlineOf(object));
  if (kept) return kept.digest === (original?.digest ?? NO_CONTENT);
  return copyName(rollout.metadata.name, copy, original) === copy.copy;
}
