// Pods before traffic: how much of the traffic a revision's available pods can take.
import { fewestAvailable, need } from '../capacity/limits.ts';
import { type Intent, targetOf } from '../intent/intent.ts';
import type { Revision } from '../rollout/revisions.ts';
import { requiredOf, type Scene } from '../rollout/scene.ts';

/** Whether a revision must meet its full need, or only the bare need that is allowed when a cap leaves no other way. */
export type Latitude = 'full' | 'bare';

/** The highest weight that the revision may be given. */
export function coveredWeight(scene: Scene, intent: Intent, revision: Revision, latitude: Latitude): number {
  const { replicas, maxUnavailable } = scene.limits;
  const { total } = scene.traffic;
  const { available, size } = revision;
  if (replicas === 0) return total;
  if (available === 0) return 0;
  if (available >= enoughForAll(scene, intent, revision)) return total;

  // While pods are starting the cap is not what holds the revision back.
  const bare = latitude === 'bare' && available === size;
  const weight = Math.floor(
    bare ? ((available + maxUnavailable + 1) * total - 1) / replicas : (available * total) / replicas,
  );
  const asked = intent.split.weight;
  const meetsThreshold =
    scene.updating &&
    revision === scene.current &&
    available >= requiredOf(scene, need(scene.limits, { weight: asked, total }));
  return Math.min(total, meetsThreshold ? Math.max(weight, asked) : weight);
}

/** The available pods with which the revision may take any share. */
function enoughForAll(scene: Scene, intent: Intent, revision: Revision): number {
  const { course, limits } = scene;
  const target = targetOf(intent, revision);
  if (target.pinned) return requiredOf(scene, target.size);
  if (revision !== scene.stable) return scene.blueGreen ? fewestAvailable(limits) : limits.replicas;
  // It served everything a moment ago, and waiting for a lost pod would keep requests on a worse revision.
  if (!course.stableShrunk) return course.abort ? 1 : fewestAvailable(limits);
  return scene.now >= abortOverdueAt(scene) ? 1 : limits.replicas;
}

/** When an abort stops waiting for the last pods of a stable that had shrunk. */
export function abortOverdueAt({ course, deadlineMs }: Scene): number {
  return course.abort ? course.abort.at + deadlineMs : Number.POSITIVE_INFINITY;
}
