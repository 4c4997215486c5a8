// Promise 8: with no faults and no changes, the Rollout stands at its goal.

import { controllerOf } from '../../../src/api/objects.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { isInvalid, isPausedAtStep, isPausedByTrial, isUpdating, pauseMs, stepIndexOf } from '../manifest.ts';
import { needToKeep, pinnedSize } from '../need.ts';
import { outcomeOn, runsTemplate } from '../roles.ts';
import type { Scene } from '../scene.ts';
import { sizesAt } from '../sizes.ts';
import type { Stage } from '../stage.ts';
import { LANES } from '../traffic.ts';
import { isOverruled, namedTrials } from '../trials.ts';
import { isHandingBack } from '../workload.ts';
import { EPSILON, percent } from '../write.ts';
import { armGaps } from './arms.ts';
import { pluginGaps } from './plugins.ts';
import { durationGaps, leftoverGaps, workloadGaps } from './rest-of-objects.ts';
import { podGaps } from './rest-of-pods.ts';
import { isOnFormerStrategy } from './strategy.ts';
import { trialGaps } from './trials.ts';

export type Goal = 'promoted' | 'aborted' | 'paused' | 'held' | 'inconclusive';

/** `paused` is at a step that only a person ends, and `held` is by `spec.paused`. */
export function goalOf(scene: Scene): Goal {
  const { status, rollout, canary } = scene;
  if (!isUpdating(status)) return beganPaused(scene) ? 'held' : 'promoted';
  if (status.abort) return 'aborted';
  if (rollout.spec.paused) return 'held';
  const isUnclear = namedTrials(scene).some((trial) => trial.outcome === 'Inconclusive' && !isOverruled(scene, trial));
  if (isUnclear && !status.promoteFull) return 'inconclusive';
  const pause = canary.steps?.[stepIndexOf(rollout)]?.pause;
  return pause && !status.promoteFull && !Number.isFinite(pauseMs(pause)) ? 'paused' : 'promoted';
}

/** `spec.paused` has been set since before the first ReplicaSet was created, so no pod was to start. */
function beganPaused(scene: Scene): boolean {
  const { version, size } = scene.revision(scene.status.stableRS);
  if (!scene.rollout.spec.paused || !version || size > 0 || scene.limits.replicas === 0) return false;
  const versions = [...backFrom(version)];
  const rolloutAt = (created = 0) =>
    [...backFrom(scene.version)].find((each) => each.resourceVersion < created)?.object;
  // A Rollout that is created again after its ReplicaSets have gone begins anew.
  const ownFirst = versions.findLast(
    ({ object }) => object && controllerOf(object)?.uid === scene.rollout.metadata.uid,
  );
  const isAnew = ownFirst !== undefined && !ownFirst.previous?.object && scene.at(ownFirst)?.revisions.length === 1;
  return [versions.at(-1), ...(isAnew ? [ownFirst] : [])].some((each) => rolloutAt(each?.resourceVersion)?.spec.paused);
}

export function* atGoal(scene: Scene): Iterable<Breach> {
  const goal = goalOf(scene);
  const gaps = [...statusGaps(scene, goal)];
  if (goal === 'promoted' || goal === 'aborted') gaps.push(...stableAloneGaps(scene, goal));
  if (goal === 'paused' && scene.stage) gaps.push(...stageGaps(scene, scene.stage));
  if (scene.blueGreen) gaps.push(...blueGreenGaps(scene, goal));
  gaps.push(...podGaps(scene), ...leftoverGaps(scene), ...workloadGaps(scene), ...durationGaps(scene, goal));
  gaps.push(...trialGaps(scene), ...pluginGaps(scene), ...armGaps(scene));
  if (gaps.length > 0) {
    yield {
      promise: 8,
      rule: `not-${goal}`,
      detail: `${gaps.join('; ')} (message: ${scene.status.message ?? 'none'})`,
    };
  }
}

function* statusGaps(scene: Scene, goal: Goal): Iterable<string> {
  const { status, rollout } = scene;
  const phase = goal === 'aborted' ? 'Degraded' : goal !== 'promoted' || rollout.spec.paused ? 'Paused' : 'Healthy';
  if (status.phase !== phase) yield `the phase is ${status.phase}, not ${phase}`;
  if (isInvalid(status)) yield 'the spec is refused';
  if (isOnFormerStrategy(rollout)) yield "the strategy in force is not the spec's";
  if (status.observedGeneration !== String(rollout.metadata.generation)) yield 'observedGeneration is behind';
  if (goal === 'paused' && !isPausedAtStep(status)) yield 'there is no pause condition';
  if (goal === 'inconclusive' && !isPausedByTrial(status)) yield 'no pause condition tells of the inconclusive trial';
  const current = scene.revision(status.currentPodHash);
  if (goal === 'aborted' && current.version && outcomeOn(current) !== 'Aborted')
    yield `${current.hash} does not record its abort`;
  if (goal !== 'promoted') return;
  if (isUpdating(status)) yield `the update stands at step ${status.currentStepIndex}`;
  else if (status.abort || status.promoteFull) yield 'abort or promoteFull is still set';
  if (!runsTemplate(scene, status.currentPodHash)) yield 'no ReplicaSet runs the template';
}

function* sizeGaps(scene: Scene, sizes: Record<string, number | undefined>): Iterable<string> {
  for (const hash of new Set([...Object.keys(sizes), ...scene.revisions.map(({ hash }) => hash)])) {
    const { size, available } = scene.revision(hash);
    const wanted = hash in sizes ? (sizes[hash] ?? size) : 0;
    if (size !== wanted) yield `${hash} has size ${size}, not ${wanted}`;
    else if (available < size && sizes[hash] !== undefined) yield `${hash} has ${available} of ${size} available`;
  }
}

function* weightGaps({ traffic }: Scene, wanted: number, routes: number): Iterable<string> {
  for (const splitter of traffic.splitters) {
    const share = traffic.laneShare(splitter, 'canary');
    if (Math.abs(share - wanted) > EPSILON)
      yield `${splitter} gives the canary ${percent(share)}, not ${percent(wanted)}`;
    if (routes === 0 && traffic.routes(splitter).taps.length > 0) yield `${splitter} keeps a header route or mirror`;
  }
  if (routes === 0 && traffic.tapsApart) yield 'a header route is left in an object of its own';
}

function* stableAloneGaps(scene: Scene, goal: Goal): Iterable<string> {
  const { status, canary, limits, traffic } = scene;
  const { stableRS = '', currentPodHash = '' } = status;
  const promoted = goal === 'promoted' ? currentPodHash : stableRS;
  // An abort delay of 0 means for good.
  const kept = goal === 'aborted' && limits.routed && canary.abortScaleDownDelaySeconds === 0;
  yield* sizeGaps(scene, { [currentPodHash]: kept ? undefined : 0, [promoted]: limits.replicas });
  yield* weightGaps(scene, 0, 0);
  for (const lane of LANES) {
    const exists = canary.trafficRouting !== undefined || canary[`${lane}Service`] !== undefined;
    const spare = lane === 'canary' && (canary.pingPong !== undefined || kept);
    const { hash } = traffic.lanes[lane];
    if (isHandingBack(scene)) {
      if (hash !== undefined) yield `the ${lane} lane keeps its hash, and so keeps requests from the workload`;
    } else if (exists && !spare && hash !== stableRS) yield `the ${lane} lane selects ${hash}, not the stable`;
  }
}

function* blueGreenGaps(scene: Scene, goal: Goal): Iterable<string> {
  const { status, limits, traffic, blueGreen } = scene;
  const { stableRS = '', currentPodHash = '' } = status;
  const { stable: active, canary: preview } = traffic.lanes;
  const { activeSelector, previewSelector } = status.blueGreen ?? {};
  if (activeSelector !== active.hash || previewSelector !== preview.hash) yield 'the status names other selectors';
  if (goal !== 'paused') return;
  const size = limits.replicas === 0 ? 0 : (blueGreen?.previewReplicaCount ?? limits.replicas);
  yield* sizeGaps(scene, { [currentPodHash]: size, [stableRS]: limits.replicas });
  if (active.hash !== stableRS && !isHandingBack(scene)) yield 'the active Service does not select the stable';
  if (blueGreen?.previewService && size > 0 && preview.hash !== currentPodHash) {
    yield 'the preview Service does not select the new revision';
  }
}

function* stageGaps(scene: Scene, stage: Stage): Iterable<string> {
  const { status, limits, traffic } = scene;
  const { stableRS = '', currentPodHash = '' } = status;
  const share = shareAt(scene, stage);
  const sizes = sizesAt(scene, stage, share);
  yield* sizeGaps(scene, { [currentPodHash]: sizes?.canary, [stableRS]: sizes?.stable });
  if (!limits.routed || limits.replicas === 0) return;
  yield* weightGaps(scene, share, stage.routes.size);
  yield* coverGaps(scene);
  if (share < 1 && traffic.lanes.stable.hash !== stableRS) yield 'the stable lane does not select the stable';
  if (share > 0 && traffic.lanes.canary.hash !== currentPodHash) yield 'the canary lane does not select the canary';
  const wantsRoute = stage.routes.size > 0 && scene.revision(currentPodHash).size > 0;
  if (wantsRoute && traffic.taps(currentPodHash, 'written') === 0) yield 'a header route or mirror is missing';
}

function* coverGaps(scene: Scene): Iterable<string> {
  for (const { hash, available } of scene.revisions) {
    const need = needToKeep(scene, hash, scene.traffic.share(hash, 'written'));
    if (available < need) yield `${hash} has ${available} available and needs ${need}`;
  }
}

function shareAt(scene: Scene, { weight }: Stage): number {
  const { replicas, maxSurge, capped, total } = scene.limits;
  if (weight === 0 || pinnedSize(scene, scene.status.currentPodHash ?? '') === 0) return 0;
  return capped && replicas + maxSurge === 1 && !scene.stage?.pin ? 1 : weight / total;
}
