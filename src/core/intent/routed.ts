import { bareNeed, fewestAvailable, mostPods, need, sum } from '../capacity/limits.ts';
import { cappedSplit, type PodSplit, routedSplit } from '../capacity/split.ts';
import type { Revision } from '../rollout/revisions.ts';
import { type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import { type Settings, settingsAt } from '../rollout/steps.ts';
import { whyUnmeasured } from '../rollout/trials/progress.ts';
import { isSelected } from '../traffic/selection.ts';
import { canaryWeight, liveArms, liveRoutes, shareOf, shareOfLanes, touches } from '../traffic/shares.ts';
import { retiredTargets } from './delays.ts';
import type { Intent } from './intent.ts';
import { canaryLane, isHeld, NO_SPLIT, restingSize, yieldIfAiling } from './shared.ts';

/** A canary behind a router. */
export function routedIntent(scene: Scene): Intent {
  if (!scene.updating) return toStable(scene);
  if (yieldsToWorkload(scene)) return toWorkload(scene);
  const settings = isHeld(scene) ? heldSettings(scene) : settingsAt(scene.canary, scene.course.step);
  return isLaneTaken(scene) ? pastSupersededCanary(scene, settings) : toStep(scene, settings);
}

/** At rest, after a promotion, on abort and on a return to stable alike. */
function toStable(scene: Scene): Intent {
  const { stable } = scene;
  return {
    targets: [{ revision: stable, size: restingSize(scene) }, ...retiredTargets(scene)],
    lanes: { stable, canary: stable },
    split: NO_SPLIT,
  };
}

function toWorkload({ revisions, stable }: Scene): Intent {
  return {
    targets: revisions.map((revision) => ({ revision, size: 0 })),
    lanes: { stable, canary: stable },
    split: NO_SPLIT,
  };
}

function toStep(scene: Scene, settings: Settings): Intent {
  const { current, stable, traffic, limits } = scene;
  const pods = podsFor(scene, settings);
  const pinned = settings.pin !== undefined;
  // Until its traffic has moved, a side follows N for the traffic that it has.
  const canarySize = pinned ? pods.canary : Math.max(pods.canary, liveNeed(scene, current));
  const stableSize = yieldIfAiling(
    scene,
    Math.max(pods.stable, liveNeed(scene, stable), stableRoom(scene, canarySize)),
    pinned ? 0 : canarySize,
  );
  const canary = canaryLane(scene, canarySize);
  const weight = pods.stable === 0 && limits.replicas > 0 ? traffic.total : settings.traffic.weight;
  const open = canary === current && (pods.canary > 0 || limits.replicas === 0);
  return {
    targets: [
      { revision: stable, size: stableSize },
      { revision: current, size: canarySize, pinned },
      ...retiredTargets(scene),
    ],
    lanes: { stable, canary },
    split: open ? { weight, routes: settings.routes } : NO_SPLIT,
    arms: isHeld(scene) ? heldArms(scene) : scene.arms,
  };
}

/** The canary lane still carries traffic to the revision of an earlier update. */
function isLaneTaken({ revisions, current, traffic }: Scene): boolean {
  const busy = canaryWeight(traffic) > 0 || liveRoutes(traffic).length > 0;
  return busy && revisions.some((revision) => revision !== current && touches(traffic, 'canary', revision.hash));
}

/** That traffic first returns to the stable. If the stable cannot take it, the new revision does. */
function pastSupersededCanary(scene: Scene, settings: Settings): Intent {
  const { current, stable, limits, traffic } = scene;
  const takeover = scene.course.stableAiling === true && !scene.suspended && hasRoomForTakeover(scene);
  // Pods for the first step start meanwhile, unless the stable needs their room or their Service must select them first.
  const early = scene.capped || (scene.canary.pingPong && current.size === 0) ? 0 : podsFor(scene, settings).canary;
  const canarySize = takeover ? Math.max(early, need(limits, shareOfLanes(traffic, ['canary']))) : early;
  return {
    targets: [
      { revision: stable, size: takeover ? yieldIfAiling(scene, limits.replicas, canarySize) : limits.replicas },
      { revision: current, size: canarySize },
      ...retiredTargets(scene),
    ],
    lanes: { stable, canary: takeover ? current : canaryLane(scene, canarySize) },
    split: NO_SPLIT,
    detour: takeover ? 'takeover' : 'handback',
  };
}

/** Two canaries must each cover the lane at once. Where the cap has no room for that, what room it has is the stable's. */
function hasRoomForTakeover({ capped, limits, traffic, stable, old }: Scene): boolean {
  const bare = Math.max(1, bareNeed(limits, shareOfLanes(traffic, ['canary'])));
  const serving = sum(old, (revision) =>
    touches(traffic, 'canary', revision.hash) ? Math.min(bare, revision.available) : 0,
  );
  return !capped || stable.available + serving + bare <= mostPods(limits);
}

function podsFor(scene: Scene, settings: Settings): PodSplit {
  const { limits, capped, dynamic } = scene;
  const byWeight = capped ? cappedSplit(limits, settings) : routedSplit(limits, settings, dynamic);
  const pods = { ...byWeight, canary: byWeight.canary || podsForRoutes(scene, settings) };
  return isHeld(scene)
    ? { ...pods, canary: heldCanary(scene, pods.canary) }
    : { ...pods, stable: stableBeside(scene, settings, pods) };
}

/** A header route or mirror has no weight, but must lead somewhere. */
function podsForRoutes({ limits, capped }: Scene, { routes, pin, floor }: Settings): number {
  if (routes.length === 0 || pin) return 0;
  const room = capped ? mostPods(limits) - Math.max(1, fewestAvailable(limits)) : limits.replicas;
  return Math.min(Math.max(1, floor), room, limits.replicas);
}

/** It keeps the pods that it has started for the step, without the step's traffic. Under a cap it keeps one to be measured. */
function heldCanary(scene: Scene, needed: number): number {
  const { limits, capped, dynamic, canary, course, current } = scene;
  const toMeasure = whyUnmeasured(scene) ? 1 : 0;
  const planned = capped ? toMeasure : routedSplit(limits, settingsAt(canary, course.step), dynamic).canary;
  return Math.min(Math.max(needed, planned), current.size);
}

function stableBeside({ limits, capped }: Scene, { pin }: Settings, { canary, stable }: PodSplit): number {
  // A canary pinned at no pods can take no traffic, so the stable keeps it all.
  if (canary === 0) return limits.replicas;
  return capped && !pin ? Math.min(stable, mostPods(limits) - canary) : stable;
}

function liveNeed({ limits, traffic, capped }: Scene, revision: Revision): number {
  return (capped ? bareNeed : need)(limits, shareOf(traffic, revision.hash));
}

/** Under a cap the stable makes do with fewer pods than its live share needs only if they do not fit. */
function stableRoom({ limits, traffic, stable, old, capped }: Scene, canarySize: number): number {
  const room = mostPods(limits) - canarySize - sum(old, (revision) => revision.size);
  // A stable that has been created again has no pod to keep, and must be given the one that its router needs.
  const least = traffic.needsStablePod && limits.replicas > 0 && (!capped || room > 0) ? 1 : 0;
  return Math.max(least, Math.min(need(limits, shareOf(traffic, stable.hash)), room));
}

/** While the update is held, the canary gains no traffic that it does not have. It keeps none that cannot reach it. */
function heldSettings(scene: Scene): Settings {
  const { canary, course, traffic, current } = scene;
  const settings = settingsAt(canary, course.step);
  const keeps = !isWithdrawing(scene) && isSelected(scene, 'canary', current);
  const live = keeps && touches(traffic, 'canary', current.hash) ? Math.floor(canaryWeight(traffic)) : 0;
  return {
    ...settings,
    traffic: { ...settings.traffic, weight: Math.min(settings.traffic.weight, live) },
    routes: settings.routes.filter((route) => keeps && liveRoutes(traffic).includes(route.name)),
  };
}

function heldArms(scene: Scene): Intent['arms'] {
  return isWithdrawing(scene) ? [] : scene.arms.filter(({ service }) => liveArms(scene.traffic).includes(service));
}

function isWithdrawing({ leaving }: Scene): boolean {
  return leaving !== undefined && leaving.busy.length > 0;
}
