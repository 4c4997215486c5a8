// Promise 8: with no faults and no changes, the Rollout stands at its goal.

import { controllerOf } from '../../../src/api/objects.ts';
import type { Breach } from '../change.ts';
import { isOverruled, namedChecks } from '../checks.ts';
import { backFrom, type Version } from '../history.ts';
import {
  guardOf,
  isInvalid,
  isPausedAtStep,
  isPausedByCheck,
  isPausedByGuard,
  isUpdating,
  pauseMs,
  stepIndexOf,
} from '../manifest.ts';
import { needToKeep, pinnedSize } from '../need.ts';
import type { ObservedState } from '../observed-state.ts';
import { isPolicyGoal, type PolicyGoal, policyGaps } from '../policies/holds.ts';
import { outcomeOn, runsTemplate } from '../roles.ts';
import { sizesAt } from '../sizes.ts';
import type { Stage } from '../stage.ts';
import { BACKENDS } from '../traffic.ts';
import { isHandingBack } from '../workload.ts';
import { EPSILON, percent } from '../write.ts';
import { checkGaps } from './checks.ts';
import { configGaps } from './config.ts';
import { deploymentGaps } from './deployment.ts';
import { experimentGaps } from './experiment-backends.ts';
import { guardGaps } from './guard.ts';
import { pluginGaps } from './plugins.ts';
import { heldGaps, isUnstarted, mayKeepStrategy, momentOf, policyGoal } from './policies.ts';
import { durationGaps, leftoverGaps, workloadGaps } from './rest-of-objects.ts';
import { podGaps } from './rest-of-pods.ts';
import { isOnFormerStrategy } from './strategy.ts';

export type Goal = 'promoted' | 'aborted' | 'paused' | 'held' | 'inconclusive' | 'guarded' | PolicyGoal;

/** `paused` is at a step that only a person ends, `held` is by `spec.paused`, and `guarded` is paused by the crash guard. */
export function goalOf(state: ObservedState): Goal {
  const { status, rollout, canary } = state;
  const byPolicy = policyGoal(state);
  if (byPolicy) return byPolicy;
  if (status.abort && status.serin?.policy?.firstDeploy) return 'aborted';
  if (!isUpdating(status)) return beganPaused(state) ? 'held' : 'promoted';
  if (status.abort) return 'aborted';
  if (rollout.spec.paused) return 'held';
  if (isPausedByGuard(status) && guardOf(rollout).action === 'Pause' && !status.promoteFull) return 'guarded';
  const isUnclear = namedChecks(state).some((check) => check.outcome === 'Inconclusive' && !isOverruled(state, check));
  if (isUnclear && !status.promoteFull) return 'inconclusive';
  const pause = canary.steps?.[stepIndexOf(rollout)]?.pause;
  return pause && !status.promoteFull && !Number.isFinite(pauseMs(pause)) ? 'paused' : 'promoted';
}

/** `spec.paused` has been set since before the first ReplicaSet was created, so no pod was to start. */
function beganPaused(state: ObservedState): boolean {
  const { version, size } = state.revision(state.status.stableRS);
  if (!state.rollout.spec.paused || !version || size > 0 || state.limits.replicas === 0) return false;
  const versions = [...backFrom(version)];
  const rolloutAt = (created = 0) =>
    [...backFrom(state.version)].find((each) => each.resourceVersion < created)?.object;
  // A Rollout that is created again after its ReplicaSets have gone begins anew.
  const ownFirst = versions.findLast(
    ({ object }) => object && controllerOf(object)?.uid === state.rollout.metadata.uid,
  );
  // So does one whose only ReplicaSet is deleted as its template changes, even to one that it has had before.
  const followsAnother = ({ previous }: Version): boolean =>
    !!previous && rolloutAt(previous.resourceVersion)?.status?.stableRS !== state.status.stableRS;
  const anew = versions
    .filter((each) => each.object && !each.previous?.object && state.at(each)?.revisions.length === 1)
    .filter((each) => each === ownFirst || followsAnother(each));
  return [versions.at(-1), ...anew].some((each) => rolloutAt(each?.resourceVersion)?.spec.paused);
}

export function* atGoal(state: ObservedState): Iterable<Breach> {
  const goal = goalOf(state);
  const gaps = [...statusGaps(state, goal), ...policyGaps(momentOf(state), goal, state.rollout.spec.paused)];
  if (goal === 'promoted' || !isUnstarted(state)) gaps.push(...objectGaps(state, goal));
  if (gaps.length > 0) {
    yield {
      promise: 8,
      rule: `not-${goal}`,
      detail: `${gaps.join('; ')} (message: ${state.status.message ?? 'none'})`,
    };
  }
}

function objectGaps(state: ObservedState, goal: Goal): string[] {
  const gaps = isPolicyGoal(goal) ? [...heldGaps(state)] : [];
  // A Rollout that is created paused starts no pods, and an abort does not change that.
  if (goal === 'aborted' && beganPaused(state)) gaps.push(...sizeGaps(state, {}), ...weightGaps(state, 0, 0));
  else if (goal === 'promoted' || goal === 'aborted') gaps.push(...stableAloneGaps(state, goal));
  if (goal === 'paused' && state.stage) gaps.push(...stageGaps(state, state.stage));
  if (state.blueGreen) gaps.push(...blueGreenGaps(state, goal));
  gaps.push(...podGaps(state), ...leftoverGaps(state), ...workloadGaps(state), ...durationGaps(state, goal));
  gaps.push(...checkGaps(state), ...pluginGaps(state), ...experimentGaps(state), ...guardGaps(state));
  gaps.push(...deploymentGaps(state, goal), ...configGaps(state));
  return gaps;
}

function* statusGaps(state: ObservedState, goal: Goal): Iterable<string> {
  const { status, rollout } = state;
  const phase = goal === 'aborted' ? 'Degraded' : goal !== 'promoted' || rollout.spec.paused ? 'Paused' : 'Healthy';
  if (status.phase !== phase) yield `the phase is ${status.phase}, not ${phase}`;
  if (isInvalid(status)) yield 'the spec is refused';
  if (isOnFormerStrategy(rollout) && !mayKeepStrategy(state)) yield "the strategy in force is not the spec's";
  if (String(status.observedGeneration) !== String(rollout.metadata.generation)) yield 'observedGeneration is behind';
  if (goal === 'paused' && !isPausedAtStep(status)) yield 'there is no pause condition';
  if (goal === 'inconclusive' && !isPausedByCheck(status)) yield 'no pause condition tells of the inconclusive check';
  const current = state.revision(status.currentPodHash);
  if (goal === 'aborted' && current.version && outcomeOn(current) !== 'Aborted')
    yield `${current.hash} does not record its abort`;
  if (goal !== 'promoted') return;
  if (isUpdating(status)) yield `the update stands at step ${status.currentStepIndex}`;
  else if (status.abort || status.promoteFull) yield 'abort or promoteFull is still set';
  if (!runsTemplate(state, status.currentPodHash)) yield 'no ReplicaSet runs the template';
}

function* sizeGaps(state: ObservedState, sizes: Record<string, number | undefined>): Iterable<string> {
  for (const hash of new Set([...Object.keys(sizes), ...state.revisions.map(({ hash }) => hash)])) {
    const { size, available } = state.revision(hash);
    const wanted = hash in sizes ? (sizes[hash] ?? size) : 0;
    if (size !== wanted) yield `${hash} has size ${size}, not ${wanted}`;
    else if (available < size && sizes[hash] !== undefined) yield `${hash} has ${available} of ${size} available`;
  }
}

function* weightGaps({ traffic }: ObservedState, wanted: number, routes: number): Iterable<string> {
  for (const splitter of traffic.splitters) {
    const share = traffic.backendShare(splitter, 'canary');
    if (Math.abs(share - wanted) > EPSILON)
      yield `${splitter} gives the canary ${percent(share)}, not ${percent(wanted)}`;
    if (routes === 0 && traffic.routes(splitter).taps.length > 0) yield `${splitter} keeps a header route or mirror`;
  }
  if (routes === 0 && traffic.tapsApart) yield 'a header route is left in an object of its own';
}

function* stableAloneGaps(state: ObservedState, goal: Goal): Iterable<string> {
  const { status, canary, limits, traffic } = state;
  const { stableRS = '', currentPodHash = '' } = status;
  const promoted = goal === 'promoted' ? currentPodHash : stableRS;
  // An abort delay of 0 means for good.
  const kept = goal === 'aborted' && limits.routed && canary.abortScaleDownDelaySeconds === 0;
  yield* sizeGaps(state, { [currentPodHash]: kept ? undefined : 0, [promoted]: limits.replicas });
  yield* weightGaps(state, 0, 0);
  for (const backend of BACKENDS) {
    const exists = canary.trafficRouting !== undefined || canary[`${backend}Service`] !== undefined;
    const spare = backend === 'canary' && (canary.pingPong !== undefined || kept);
    const { hash } = traffic.backends[backend];
    if (isHandingBack(state)) {
      if (hash !== undefined) yield `the ${backend} backend keeps its hash, and so keeps requests from the workload`;
    } else if (exists && !spare && hash !== stableRS) yield `the ${backend} backend selects ${hash}, not the stable`;
  }
}

function* blueGreenGaps(state: ObservedState, goal: Goal): Iterable<string> {
  const { status, limits, traffic, blueGreen } = state;
  const { stableRS = '', currentPodHash = '' } = status;
  const { stable: active, canary: preview } = traffic.backends;
  const { activeSelector, previewSelector } = status.blueGreen ?? {};
  if (activeSelector !== active.hash || previewSelector !== preview.hash) yield 'the status names other selectors';
  if (goal !== 'paused') return;
  const size = limits.replicas === 0 ? 0 : (blueGreen?.previewReplicaCount ?? limits.replicas);
  yield* sizeGaps(state, { [currentPodHash]: size, [stableRS]: limits.replicas });
  if (active.hash !== stableRS && !isHandingBack(state)) yield 'the active Service does not select the stable';
  if (blueGreen?.previewService && size > 0 && preview.hash !== currentPodHash) {
    yield 'the preview Service does not select the new revision';
  }
}

function* stageGaps(state: ObservedState, stage: Stage): Iterable<string> {
  const { status, limits, traffic } = state;
  const { stableRS = '', currentPodHash = '' } = status;
  const share = shareAt(state, stage);
  const sizes = sizesAt(state, stage, share);
  yield* sizeGaps(state, { [currentPodHash]: sizes?.canary, [stableRS]: sizes?.stable });
  if (!limits.routed || limits.replicas === 0) return;
  yield* weightGaps(state, share, stage.routes.size);
  yield* needGaps(state);
  if (share < 1 && traffic.backends.stable.hash !== stableRS) yield 'the stable backend does not select the stable';
  if (share > 0 && traffic.backends.canary.hash !== currentPodHash)
    yield 'the canary backend does not select the canary';
  const wantsRoute = stage.routes.size > 0 && state.revision(currentPodHash).size > 0;
  if (wantsRoute && traffic.taps(currentPodHash, 'written') === 0) yield 'a header route or mirror is missing';
}

function* needGaps(state: ObservedState): Iterable<string> {
  for (const { hash, available } of state.revisions) {
    const need = needToKeep(state, hash, state.traffic.share(hash, 'written'));
    if (available < need) yield `${hash} has ${available} available and needs ${need}`;
  }
}

function shareAt(state: ObservedState, { weight }: Stage): number {
  const { replicas, maxSurge, capped, total } = state.limits;
  if (weight === 0 || pinnedSize(state, state.status.currentPodHash ?? '') === 0) return 0;
  return capped && replicas + maxSurge === 1 && !state.stage?.pin ? 1 : weight / total;
}
