// A restart evicts pods, so that disruption budgets hold, and draws on the same budget of available pods as a scale-down.
import { POD, refTo } from '../../api/kinds.ts';
import type { Pod } from '../../api/objects.ts';
import { fewestAvailable, mostPods, need, sum } from '../capacity/limits.ts';
import type { Write } from '../decision.ts';
import type { Intent, Target } from '../intent/intent.ts';
import { isHeld } from '../intent/shared.ts';
import { availableAt } from '../pods/pods.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { isRetreatStuck } from '../traffic/selection.ts';
import { allSettled, isServing, lanesTo, shareOf } from '../traffic/shares.ts';

/** Each is journalled in the status. The next pass follows at once. */
const MOST_IN_A_PASS = 16;

/**
 * Where maxUnavailable leaves no room to evict, the new pods start first: at N = 1 the ReplicaSet grows to 2, the old pod goes
 * once the new one is available, and the size returns to 1. An update on the move needs that room itself, and so does a
 * retreat round a broken route.
 */
export function withRoomToRestart(scene: Scene, intent: Intent): Intent {
  const isMoving = scene.updating && !isHeld(scene) && !scene.steps[scene.course.step]?.pause;
  if (!scene.restart || scene.limits.replicas === 0 || isMoving || isRetreatStuck(scene)) return intent;
  const lack = fewestAvailable(scene.limits) - sum(intent.targets, (target) => target.size);
  const noSpare = scene.capped && lack >= 0;
  if (!scene.routed) return noSpare ? { ...intent, targets: withBasicRoom(scene, intent.targets) } : intent;
  // A pin can ask for fewer pods than must stay available. The stable makes that up, or the room would go to do so.
  const madeUp = ({ revision }: Target): number => (noSpare && revision === scene.stable ? lack : 0);
  const targets = intent.targets.map((target) => withRoutedRoom(scene, target, noSpare));
  return { ...intent, targets: targets.map((target) => ({ ...target, size: target.size + madeUp(target) })) };
}

/** Without a router any pod stands in for any other, and growing the stable breaks no pin. */
function withBasicRoom(scene: Scene, targets: Target[]): Target[] {
  const donor = targets.find((target) => target.size > 0);
  if (!donor || (donor.revision !== scene.stable && isFrozen(scene))) return targets;
  const extra = Math.min(
    scene.limits.maxSurge,
    sum(scene.revisions, (revision) => outdatedIn(scene, revision)),
  );
  return targets.map((target) => (target === donor ? { ...target, size: target.size + extra } : target));
}

function withRoutedRoom(scene: Scene, target: Target, noSpare: boolean): Target {
  const { revision } = target;
  const wanted = podsWanted(scene, target);
  const mayGrow = revision === scene.stable || (revision === scene.current && scene.updating && !isFrozen(scene));
  // Even with no surge there may be room, beside a pin or with no cap. The gate gives only what there is.
  const extra = Math.min(Math.max(1, scene.limits.maxSurge), outdatedIn(scene, revision));
  const isShort = wanted > 0 && extra > 0 && (noSpare || podsKept(scene, target) >= wanted);
  return mayGrow && isShort ? { ...target, size: wanted + extra } : target;
}

/** A suspended update starts no pod of the new revision, not even to replace one. */
function isFrozen(scene: Scene): boolean {
  return scene.suspended && isHeld(scene);
}

function outdatedIn(scene: Scene, revision: Revision): number {
  return availableAmong(scene, revision, scene.restart?.outdated.get(revision) ?? []).length;
}

/** Call it only when nothing else moves in this pass. `intent` is the strategy's own, without the room to restart. */
export function safeEvictions(scene: Scene, intent: Intent): Write[] {
  const { restart, revisions, limits, traffic } = scene;
  if (!restart) return [];
  const settled =
    !scene.routed || (traffic.lost.length === 0 && allSettled([...traffic.splitters, ...traffic.selectors]));
  const spare = scene.capped
    ? sum(revisions, (revision) => revision.available) - fewestAvailable(limits)
    : Number.POSITIVE_INFINITY;
  let budget = settled ? spare : 0;

  const evicted = intent.targets.flatMap((target) => {
    const { revision } = target;
    // Kubernetes is removing pods here already, and which ones is not known.
    if (revision.pods.length > revision.size) return [];
    const outdated = restart.outdated.get(revision) ?? [];
    const available = availableAmong(scene, revision, outdated);
    const count = Math.max(0, Math.min(available.length, budget, revision.available - podsKept(scene, target)));
    budget -= count;
    // A ready pod becomes available by time alone, which an eviction's precondition would not notice, so it waits for that.
    const unready = outdated.filter((pod) => availableAt(pod, revision.replicaSet) === Number.POSITIVE_INFINITY);
    return [...unready, ...available.slice(0, count)];
  });
  return evicted
    .slice(0, MOST_IN_A_PASS)
    .map((pod) => ({ verb: 'evict', ref: refTo(POD, pod), resourceVersion: pod.metadata.resourceVersion ?? '' }));
}

function availableAmong({ now }: Scene, { replicaSet }: Revision, pods: readonly Pod[]): Pod[] {
  return pods.filter((pod) => availableAt(pod, replicaSet) <= now);
}

/** Behind a router each revision answers for its own traffic, so each has maxUnavailable to itself. */
function podsKept(scene: Scene, target: Target): number {
  const wanted = scene.routed ? podsWanted(scene, target) : 0;
  // Only a singleton gives up its last pod. Any other revision waits until there is room to start one first.
  const last = scene.capped && mostPods(scene.limits) === 1 ? 0 : 1;
  return wanted === 0 ? 0 : Math.max(wanted - scene.limits.maxUnavailable, last);
}

function podsWanted({ limits, traffic }: Scene, { revision, size, pinned, lingerMs }: Target): number {
  if (lingerMs !== undefined && !isServing(traffic, revision.hash)) return 0;
  const live = pinned ? 0 : Math.min(revision.size, need(limits, shareOf(traffic, revision.hash)));
  return Math.max(size, live, lanesTo(traffic, revision.hash).length > 0 ? Math.min(1, revision.size) : 0);
}
