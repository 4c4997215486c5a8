// Which Services and subsets may be re-pointed now.

import type { BackendName } from '../../routers/router.ts';
import { fewestAvailable, sum } from '../capacity/limits.ts';
import { type Intent, targetOf } from '../intent/intent.ts';
import { hasIdleService } from '../intent/shared.ts';
import type { Revision } from '../rollout/revisions.ts';
import { requiredOf, type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import type { LiveSelector } from '../traffic/observe.ts';
import { LANES, otherLane } from '../traffic/routing.ts';
import { isRetreatStuck, lackingLabel } from '../traffic/selection.ts';
import {
  allSettled,
  canaryWeight,
  hasUnreadable,
  isIdle,
  liveRoutes,
  selectorsOf,
  shareOfLanes,
  touches,
} from '../traffic/shares.ts';
import { adoptsWithAllPods, coversOnAdoption } from './adoption.ts';
import { coveredWeight, type Latitude } from './cover.ts';
import { hasRoomForLastPod } from './floors.ts';
import { claimable } from './release.ts';

export interface Repointing {
  selector: LiveSelector;
  lane: BackendName;
  revision: Revision;
}

/** Behind a router only one lane moves in a pass, since each one's share is judged with the other where it is. */
export function safeRepointings(scene: Scene, intent: Intent, latitude: Latitude): Repointing[] {
  const byLane = LANES.map((lane) =>
    selectorsOf(scene.traffic, lane)
      .map((selector) => ({ selector, lane, revision: intent.lanes[lane] }))
      .filter((move) => move.selector.hashes[lane] !== move.revision.hash && isSafe(scene, intent, move, latitude)),
  );
  return scene.routed ? (byLane.find((moves) => moves.length > 0) ?? []) : byLane.flat();
}

function isSafe(scene: Scene, intent: Intent, move: Repointing, latitude: Latitude): boolean {
  const { selector, lane, revision } = move;
  const { replicas } = scene.limits;
  if (!revision.replicaSet || yieldsToWorkload(scene)) return false;
  // A canary lane that has no requests goes back to the stable in any case, or it would keep a retired revision's last pod.
  const retires = lane === 'canary' && revision === scene.stable && isIdle(scene.traffic);
  if (!retires && lackingLabel(scene, selector, lane, revision)) return false;
  if (revision.available === 0 && replicas > 0)
    return idleServiceAstray(scene, intent) === selector && allSettled(scene.traffic.splitters);
  const isWhole = revision.available >= replicas;
  if (adoptsWithAllPods(scene, move)) return isWhole;
  // At rest, a lane that has lost its hash has nothing to wait for.
  if (isWhole && !selector.hashes[lane] && scene.current === scene.stable) return true;
  return scene.routed ? isSafeBehindRouter(scene, intent, move, latitude) : isSafeWithoutRouter(scene, intent, move);
}

function isSafeBehindRouter(scene: Scene, intent: Intent, move: Repointing, latitude: Latitude): boolean {
  const { lane, revision } = move;
  const { traffic } = scene;
  if (lane === 'canary' && revision === scene.stable && isRetreatStuck(scene))
    return coveredWeight(scene, intent, revision, latitude) >= traffic.total;
  if (!allSettled(traffic.splitters) || !allSettled(traffic.lost)) return false;
  if (hasUnreadable(traffic))
    return revision === scene.stable && coveredWeight(scene, intent, revision, latitude) >= traffic.total;
  if (lane === 'canary' && carriesTooMuch(scene, intent)) return false;
  if (shareOfLanes(traffic, [lane]).weight === 0) return true;
  const other = otherLane(lane);
  if (shareOfLanes(traffic, [other]).weight > 0 && !allSettled(selectorsOf(traffic, other))) return false;
  const share = shareOfLanes(traffic, touches(traffic, other, revision.hash) ? LANES : [lane]);
  return (
    coversOnAdoption(scene, move, share, latitude) ?? share.weight <= coveredWeight(scene, intent, revision, latitude)
  );
}

/**
 * The idle Service that has yet to select the new revision. It must before that has a pod, because a load balancer's
 * controller gives a readiness gate only to a pod that a Service selects as it is created.
 */
export function idleServiceAstray(scene: Scene, { lanes }: Intent): LiveSelector | undefined {
  const { traffic, current, updating } = scene;
  if (!updating || lanes.canary !== current || !hasIdleService(scene)) return undefined;
  return traffic.selectors.find(
    ({ ref, hashes }) => ref.name === traffic.services.canary && 'canary' in hashes && hashes.canary !== current.hash,
  );
}

/** The selectors that lose their hashes, so that they reach the workload's pods again. */
export function yieldingSelectors(scene: Scene): LiveSelector[] {
  const hasHash = ({ ref, hashes }: LiveSelector): boolean =>
    claimable(ref.kind.kind) !== undefined && Object.values(hashes).some(Boolean);
  return yieldsToWorkload(scene) ? scene.traffic.selectors.filter(hasHash) : [];
}

/** A revision that takes over the canary lane would inherit traffic that its steps have not yet earned. */
function carriesTooMuch({ traffic }: Scene, { split, detour }: Intent): boolean {
  const strayRoute = liveRoutes(traffic).some((name) => !split.routes.some((route) => route.name === name));
  return strayRoute || (detour !== 'takeover' && canaryWeight(traffic) > split.weight);
}

function isSafeWithoutRouter(scene: Scene, intent: Intent, { selector, lane, revision }: Repointing): boolean {
  const from = selector.hashes[lane];
  if (revision.available >= requiredOf(scene, targetOf(intent, revision).size)) return true;
  if (!from) return false;
  if (lane === 'canary') return true;
  // Too few pods are better than none: the revision that it selects has none, or is about to lose its last.
  const selected = scene.revisions.find(({ hash }) => hash === from);
  if (!selected || selected.available === 0) return true;
  const others = sum(scene.revisions, (other) => (other === selected ? 0 : other.available));
  return !hasRoomForLastPod(scene, intent) && others >= fewestAvailable(scene.limits);
}
