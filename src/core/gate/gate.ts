// The safety gate. Every size, weight, selector and eviction that Serin writes comes from here, and only this folder knows the promises.

import { mostPods, sum } from '../capacity/limits.ts';
import type { Write } from '../decision.ts';
import type { Intent } from '../intent/intent.ts';
import { podsOf, type Revision } from '../rollout/revisions.ts';
import { type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import { LONGEST_CONFIRMATION_MS } from '../traffic/leaving.ts';
import type { LiveSplitter } from '../traffic/observe.ts';
import { allSettled } from '../traffic/shares.ts';
import { experimentWrites, safeSubsets } from './arms.ts';
import type { Latitude } from './cover.ts';
import { safeEvictions, withRoomToRestart } from './evictions.ts';
import { floorsOf } from './floors.ts';
import { lingering } from './linger.ts';
import { releaseRoute } from './release-route.ts';
import { replicaSetWrites } from './replica-set-writes.ts';
import { idleServiceAstray, safeRepointings, yieldingSelectors } from './selectors.ts';
import { safeSizes } from './sizes.ts';
import { type TrafficMoves, trafficWrites } from './traffic-writes.ts';
import { type SafeSplit, safeSplits } from './weights.ts';

export interface Moves {
  /** The revisions whose size changes. */
  sizes: Map<Revision, number>;
  /** Whether a weight, managed route or selector changes. */
  movesTraffic: boolean;
  chains: Write[][];
  /** When a wait that holds a move back ends. */
  wakeTimes: number[];
}

/** The writes toward the intent that are safe now, each whether or not those of other chains succeed. */
export function safeMoves(scene: Scene, intent: Intent): Moves {
  const delays = lingering(scene, intent);
  let traffic = trafficMoves(scene, intent, 'full');
  const sizing = withRoomToRestart(scene, afterIdleService(scene, intent));
  const sizes = safeSizes(scene, sizing, floorsOf(scene, intent, traffic, delays));
  if (sizes.size === 0 && !moves(traffic) && isHemmedIn(scene)) traffic = trafficMoves(scene, intent, 'bare');
  const evictions = sizes.size === 0 && !moves(traffic) ? safeEvictions(scene, intent) : [];

  const { splitters, selectors, lost } = scene.traffic;
  const { busy = [], idle = [] } = scene.leaving ?? {};
  return {
    sizes,
    movesTraffic: moves(traffic),
    chains: [
      ...trafficWrites(scene, traffic).map((write) => [write]),
      ...idle.map((splitter) => releaseRoute(splitter, scene.rollout)),
      ...replicaSetWrites(scene, sizes, delays),
      evictions,
      ...experimentWrites(scene).map((write) => [write]),
    ],
    wakeTimes: [
      ...(scene.routed || yieldsToWorkload(scene) ? [...splitters, ...selectors, ...lost, ...scene.arms] : []).map(
        (object) => object.settlesAt,
      ),
      ...delays.values(),
      ...busy.flatMap(({ stamp }) => (stamp ? stamp.at + LONGEST_CONFIRMATION_MS : [])),
    ],
  };
}

function afterIdleService(scene: Scene, intent: Intent): Intent {
  if (scene.current.size > 0 || !idleServiceAstray(scene, intent)) return intent;
  const targets = intent.targets.map((target) => (target.revision === scene.current ? { ...target, size: 0 } : target));
  return { ...intent, targets };
}

/** Weights and selectors each rely on the other standing still, so one pass changes only one of the two. */
function trafficMoves(scene: Scene, intent: Intent, latitude: Latitude): TrafficMoves {
  const unhashed = yieldingSelectors(scene);
  const splits = unhashed.length > 0 ? new Map<LiveSplitter, SafeSplit>() : safeSplits(scene, intent, latitude);
  const reweighs = [...splits.values()].some((split) => split.changes);
  const repointings = reweighs ? [] : safeRepointings(scene, intent, latitude);
  const subsets = reweighs || repointings.length > 0 ? new Map() : safeSubsets(scene, intent);
  return { splits, reweighs, repointings, subsets, unhashed };
}

function moves({ reweighs, repointings, subsets, unhashed }: TrafficMoves): boolean {
  return reweighs || repointings.length > 0 || subsets.size > 0 || unhashed.length > 0;
}

/** At the cap, with no size able to change and nothing left to settle, only traffic can make the next move. */
function isHemmedIn({ routed, capped, limits, traffic, revisions }: Scene): boolean {
  if (sum(revisions, ({ size }) => size) < mostPods(limits)) return false;
  const caughtUp = revisions.every((revision) => revision.replicaSet && podsOf(revision) <= revision.size);
  return routed && capped && caughtUp && allSettled(traffic.splitters) && allSettled(traffic.selectors);
}
