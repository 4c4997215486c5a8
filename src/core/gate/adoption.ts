// A selector's first hash. Until then it may be serving through a Deployment's pods, all of which the hash cuts off.
import { bareNeed, need, type Share } from '../capacity/limits.ts';
import type { Scene } from '../rollout/scene.ts';
import type { Latitude } from './cover.ts';
import type { Repointing } from './selectors.ts';

/** At rest, and in a migration without a router, the hash comes when the revision has N available pods. */
export function adoptsWithAllPods(
  { current, stable, canary, workload }: Scene,
  { selector, lane }: Repointing,
): boolean {
  const migrating = lane === 'stable' && !canary.trafficRouting && (workload?.object.spec?.replicas ?? 0) > 0;
  return !selector.adopted && !selector.hashes[lane] && (current === stable || migrating);
}

/**
 * In an update, a stable that has never had the lane is not taking traffic back, and gets no allowance for that.
 * Undefined for any other move.
 */
export function coversOnAdoption(
  { stable, limits }: Scene,
  { selector, revision }: Repointing,
  share: Share,
  latitude: Latitude,
): boolean | undefined {
  if (selector.adopted || revision !== stable) return undefined;
  // While pods are starting the cap is not what holds the revision back.
  const isBare = latitude === 'bare' && revision.available === revision.size;
  return revision.available >= (isBare ? bareNeed : need)(limits, share);
}
