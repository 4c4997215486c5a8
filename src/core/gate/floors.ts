// Traffic before pods: the size below which each revision may not shrink now.

import { bareNeed, mostPods, need, type Share, sum } from '../capacity/limits.ts';
import type { Intent, Target } from '../intent/intent.ts';
import { countsEvictedPods } from '../pods/restart.ts';
import type { Revision } from '../rollout/revisions.ts';
import { type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import { isRetreatStuck } from '../traffic/selection.ts';
import {
  allSettled,
  hasUnreadable,
  isServing,
  lanesTo,
  selectorsOf,
  shareOf,
  shareOfLanes,
  touches,
} from '../traffic/shares.ts';
import type { Delays } from './linger.ts';
import type { TrafficMoves } from './traffic-writes.ts';

export interface Floor {
  usual: number;
  /** When a cap stops another revision from growing. */
  squeezed: number;
  /** Its pods do not count toward the cap. */
  outsideCap: boolean;
}

export type Floors = (target: Target) => Floor;

export function floorsOf(scene: Scene, intent: Intent, moves: TrafficMoves, delays: Delays): Floors {
  return (target) => {
    const { revision } = target;
    if (scene.limits.replicas === 0) return fixed(awaitsWorkload(scene, moves) ? revision.size : 0);
    // Kubernetes would choose the pods to remove as if an evicted one were still there.
    if (scene.restart && countsEvictedPods(revision)) return fixed(revision.size);
    if (!scene.routed) return fixed(awaitsStableService(scene, intent, revision) ? 1 : 0);
    const floor = mayHaveAnyShare(scene, moves, revision)
      ? fixed(scene.limits.replicas)
      : settledFloor(scene, intent, target);
    // Traffic that can only move all at once needs all of the stable's pods beside the canary's.
    const outsideCap = target.pinned === true || (revision !== scene.stable && isRetreatStuck(scene));
    if ((delays.get(revision) ?? 0) <= scene.now) return { ...floor, outsideCap };
    // The manifest asked to keep an aborted canary's pods. An older revision's delay yields to a new update.
    return revision === scene.current
      ? { ...fixed(revision.size), outsideCap: true }
      : { ...floor, usual: revision.size, outsideCap };
  };
}

function fixed(pods: number): Floor {
  return { usual: pods, squeezed: pods, outsideCap: false };
}

/** A Rollout that yields to its workload keeps its pods until requests can reach the workload's. */
function awaitsWorkload(scene: Scene, { unhashed }: TrafficMoves): boolean {
  return yieldsToWorkload(scene) && (unhashed.length > 0 || !allSettled(scene.traffic.selectors));
}

/** Until a change has settled, proxies may act on the state before it, the state after it, or a mix of the two. */
function mayHaveAnyShare({ traffic }: Scene, moves: TrafficMoves, revision: Revision): boolean {
  if (moves.repointings.length > 0 || !allSettled(traffic.selectors) || !allSettled(traffic.lost)) return true;
  // A lane that cannot be read may lead to any revision, and a route that cannot be read may use any lane.
  if (hasUnreadable(traffic) && traffic.closedLanes.length > 0) return true;
  const isUnsure = moves.reweighs || !allSettled(traffic.splitters) || hasUnreadable(traffic);
  return lanesTo(traffic, revision.hash).length > 0 && isUnsure;
}

function settledFloor(scene: Scene, intent: Intent, { revision, size, pinned }: Target): Floor {
  const { limits, traffic } = scene;
  const share = liveShare(scene, revision);
  const serving = share.weight > 0 || isServing(traffic, revision.hash);
  // A pin lowers the need for the step's own weight, not for one that is still on its way down.
  const pods =
    pinned && share.weight <= intent.split.weight ? Math.min(size, need(limits, share)) : need(limits, share);
  const usual = Math.max(pods, serving || keepsEndpoint(scene, intent, revision) ? 1 : 0);
  // Pods that are not available serve nobody, and a singleton must stop before it can start again.
  const bare = Math.max(bareNeed(limits, share), serving && mostPods(limits) > 1 ? 1 : 0);
  return { usual, squeezed: Math.min(usual, bare, revision.available), outsideCap: false };
}

/** A stable lane without a hash reaches every revision, and the stable is the one that it relies on. */
function liveShare({ traffic, stable }: Scene, revision: Revision): Share {
  const unadopted = revision === stable && selectorsOf(traffic, 'stable').some(({ hashes }) => !hashes.stable);
  if (!unadopted) return shareOf(traffic, revision.hash);
  return shareOfLanes(traffic, touches(traffic, 'canary', revision.hash) ? ['stable', 'canary'] : ['stable']);
}

/** A lane without weight still has callers of its own, and some routers fail every request when it has no endpoint. */
function keepsEndpoint({ traffic }: Scene, intent: Intent, revision: Revision): boolean {
  return lanesTo(traffic, revision.hash).some((lane) => intent.lanes[lane] !== revision || traffic.needsStablePod);
}

/** Without a router, a revision keeps a pod until the stable Service has left it, if the cap has room for that. */
function awaitsStableService(scene: Scene, intent: Intent, revision: Revision): boolean {
  const leaving = touches(scene.traffic, 'stable', revision.hash) && intent.lanes.stable !== revision;
  return leaving && revision.available > 0 && hasRoomForLastPod(scene, intent);
}

export function hasRoomForLastPod({ limits, stable }: Scene, { targets, lanes }: Intent): boolean {
  // A stable that the Service is leaving has no pods once the step settles, whatever stands in meanwhile.
  const staying = targets.filter(({ revision }) => revision !== stable || lanes.stable === stable);
  return sum(staying, (target) => target.size) < mostPods(limits);
}
