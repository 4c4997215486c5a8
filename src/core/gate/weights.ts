// Which weights and managed routes may be written now.

import { isDeepStrictEqual } from 'node:util';
import type { BackendName, Split } from '../../routers/router.ts';
import { bareNeed, clamp, need } from '../capacity/limits.ts';
import type { Intent } from '../intent/intent.ts';
import type { Scene } from '../rollout/scene.ts';
import type { LiveSplitter } from '../traffic/observe.ts';
import { otherLane } from '../traffic/routing.ts';
import { isSelected } from '../traffic/selection.ts';
import { allSettled, selectorsOf, selects, shareOf, shareOfLanes } from '../traffic/shares.ts';
import { safeArmWeights } from './arms.ts';
import { coveredWeight, type Latitude } from './cover.ts';

export interface SafeSplit extends Split {
  /** False when the object has this split already, though other fields that the router owns may need repair. */
  changes: boolean;
}

/** An object is left out when no single weight is safe for all of its rules. */
export function safeSplits(scene: Scene, intent: Intent, latitude: Latitude): Map<LiveSplitter, SafeSplit> {
  const splits = new Map<LiveSplitter, SafeSplit>();
  if (!scene.routed) return splits;
  const stableCovers = revisionCover(scene, intent, 'stable', latitude);
  const covered = {
    stable: takesAnyWeight(scene, intent, 'stable') ? scene.traffic.total : stableCovers,
    canary: takesAnyWeight(scene, intent, 'canary')
      ? scene.traffic.total
      : revisionCover(scene, intent, 'canary', latitude),
  };
  const takesRoutes =
    isOpen(scene, intent, 'canary') && (intent.lanes.canary.available > 0 || scene.limits.replicas === 0);
  for (const splitter of scene.traffic.splitters) {
    if (splitter.onlyRoute !== undefined) {
      splits.set(splitter, routeSplit(intent, splitter, takesRoutes));
      continue;
    }
    if (!splitter.object) {
      // A creation has no precondition and could land late, so it carries no traffic.
      splits.set(splitter, { weight: 0, routes: [], changes: false });
      continue;
    }
    const weight = nextWeight(scene, intent, splitter, covered);
    if (weight === undefined) continue;
    const routes = intent.split.routes.filter((route) => takesRoutes || splitter.routes.includes(route.name));
    const split = { weight, routes, arms: safeArmWeights(scene, intent, splitter, weight, stableCovers) };
    splits.set(splitter, { ...split, changes: isChange(splitter, split) });
  }
  return splits;
}

/** For an object that exists for one managed route. The other routes are there only to give it its precedence. */
function routeSplit({ split }: Intent, { onlyRoute, routes }: LiveSplitter, takesRoutes: boolean): SafeSplit {
  const isLive = routes.length > 0;
  const wanted = split.routes.some(({ name }) => name === onlyRoute) && (takesRoutes || isLive);
  return { weight: 0, routes: wanted ? split.routes : [], changes: wanted !== isLive };
}

function isChange(splitter: LiveSplitter, split: Split): boolean {
  if (splitter.weights.some((live) => live !== split.weight)) return true;
  const sameRest =
    isDeepStrictEqual(split.arms, splitter.arms ?? {}) &&
    split.routes.length === splitter.routes.length &&
    split.routes.every(({ name }) => splitter.routes.includes(name));
  // Some objects, such as a TCP route beside an HTTP one, never take managed routes.
  return !sameRest && !isDeepStrictEqual(splitter.withSplit(split), splitter.object);
}

/** As near the intent as the side that gains can cover. The side that loses is not looked at. */
function nextWeight(
  scene: Scene,
  intent: Intent,
  splitter: LiveSplitter,
  covered: Record<BackendName, number>,
): number | undefined {
  const goal = intent.split.weight;
  const least = Math.min(...splitter.weights);
  const most = Math.max(...splitter.weights);
  const ceiling = Math.max(Math.floor(least), Math.min(goal, covered.canary));
  const floor = Math.min(Math.ceil(most), Math.max(goal, scene.traffic.total - covered.stable));
  if (floor > ceiling) return undefined;
  const weight = clamp(goal, floor, ceiling);
  if (weight === goal || least !== most || !Number.isInteger(least)) return weight;
  // Going part of the way waits for the last change, or every pod that starts would cost a write.
  return splitter.settled && (weight < least || climbsInIncrements(scene)) ? weight : least;
}

/** The canary takes a step's weight all at once, unless a cap forbids that or the stable is short of pods meanwhile. */
function climbsInIncrements({ capped, stable, limits, traffic }: Scene): boolean {
  return capped || stable.available < need(limits, shareOf(traffic, stable.hash));
}

/** Moving weight between two lanes to one revision changes nobody's share. */
function takesAnyWeight(scene: Scene, intent: Intent, lane: BackendName): boolean {
  const { hash, available } = intent.lanes[lane];
  const other = otherLane(lane);
  const hasBoth = selects(scene.traffic, other, hash) && !scene.traffic.closedLanes.includes(other);
  return available > 0 && hasBoth && isOpen(scene, intent, lane);
}

/** The highest share that a lane's revision may be given through it. */
function revisionCover(scene: Scene, intent: Intent, lane: BackendName, latitude: Latitude): number {
  if (!isOpen(scene, intent, lane)) return 0;
  const covered = coveredWeight(scene, intent, intent.lanes[lane], latitude);
  return latitude === 'bare' && unitMovesFirst(scene, intent, lane, covered) ? covered + 1 : covered;
}

/**
 * At N = 2000 a unit of weight is 20 pods. With a surge of 1, neither side can free or find that many until the unit has
 * moved. A side is never more than that one unit ahead of its pods.
 */
function unitMovesFirst({ traffic, limits }: Scene, intent: Intent, lane: BackendName, covered: number): boolean {
  const gainer = intent.lanes[lane];
  const loser = intent.lanes[otherLane(lane)];
  const loserIsBare =
    loser === gainer || loser.size <= Math.max(1, bareNeed(limits, shareOfLanes(traffic, [otherLane(lane)])));
  const gainerIsReady = gainer.available > 0 && gainer.available === gainer.size;
  return loserIsBare && gainerIsReady && covered === shareOfLanes(traffic, [lane]).weight;
}

/** The lane leads where it should, and has for long enough. A stable lane without a hash leads to the stable, among others. */
function isOpen(scene: Scene, intent: Intent, lane: BackendName): boolean {
  const selectors = selectorsOf(scene.traffic, lane);
  const { hash } = intent.lanes[lane];
  return (
    allSettled(selectors) &&
    isSelected(scene, lane, intent.lanes[lane]) &&
    selectors.every(({ hashes }) => hashes[lane] === hash || (lane === 'stable' && !hashes[lane]))
  );
}
