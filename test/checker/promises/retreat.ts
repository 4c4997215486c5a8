// Promise 11: while a fault lasts, an abort, a return to the stable and the stable's scaling still complete.

import type { Breach } from '../change.ts';
import { hasLostSecret, namedIn } from '../config.ts';
import { isInPlace } from '../in-place.ts';
import { isRestarting, isUpdating } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { statusLostAt } from '../recorded.ts';
import { runsTemplate } from '../roles.ts';
import { isHandingBack } from '../workload.ts';
import { percent } from '../write.ts';
import { isUsable } from './evidence.ts';

/** For a Rollout whose pods can start, and whose controller has long been free to act. */
export function* retreatGaps(state: ObservedState): Iterable<Breach> {
  const { status, version } = state;
  const stable = state.revision(status.stableRS);
  // With no record of a strategy that ran, or no number of replicas, nothing says what to go back to.
  const isUnknown =
    (statusLostAt(state) > 0 && !status.serin?.strategy) ||
    (version.object?.spec.replicas === undefined && !isInPlace(state.rollout));
  if (!stable.version || isUnknown || isHandingBack(state)) return;
  // Without the original, or without snapshots, nothing tells the stable from a candidate that has the same template.
  const isAmbiguous = namedIn(state.rollout.spec.template).length > 0 && runsTemplate(state, status.currentPodHash);
  const isReadable = !state.workload || state.workload.object !== undefined;
  const isStableApplied = runsTemplate(state, stable.hash) && !hasLostSecret(state, stable.hash);
  const returns = isUpdating(status) && isReadable && isStableApplied && !isAmbiguous;
  const retreats = !isUpdating(status) || status.abort === true || returns;
  const gaps = [...(retreats ? trafficGaps(state) : []), ...missingBackendGaps(state)];
  if (returns) gaps.push('the template is the stable one, and the update goes on');
  const message = `(message: ${status.message ?? 'none'})`;
  if (gaps.length > 0) yield { promise: 11, rule: 'retreat-blocked', detail: `${gaps.join('; ')} ${message}` };
  else
    for (const gap of sizeGaps(state, retreats))
      yield { promise: 11, rule: 'scaling-blocked', detail: `${gap} ${message}` };
}

function* trafficGaps(state: ObservedState): Iterable<string> {
  const { status, limits, traffic, canary } = state;
  if (limits.routed && !isUsable(state, 'stable') && (state.blueGreen || !isUsable(state, 'canary'))) return;
  for (const { hash, size } of state.revisions.filter((each) => each.hash !== status.stableRS)) {
    const share = limits.routed && limits.replicas > 0 ? traffic.share(hash, 'written') : 0;
    // An abort delay of 0 means for good.
    const kept =
      status.abort && hash === status.currentPodHash && limits.routed && canary.abortScaleDownDelaySeconds === 0;
    // Without a router, a revision keeps one pod until the stable Service has left it, which one that selects no pods cannot.
    const isLastPod =
      !limits.routed && size === 1 && traffic.backends.stable.hash === hash && !isUsable(state, 'stable');
    if (share > 0) yield `${hash} still has ${percent(share)}`;
    else if (size > 0 && !kept && !isLastPod) yield `${hash} still has ${size} pods`;
  }
}

function* missingBackendGaps(state: ObservedState): Iterable<string> {
  const { traffic, limits } = state;
  if (!limits.routed || limits.replicas === 0 || traffic.backends.canary.labels || !isUsable(state, 'stable')) return;
  for (const splitter of traffic.splitters) {
    const share = traffic.backendShare(splitter, 'canary');
    if (share > 0) yield `${splitter} sends ${percent(share)} to a backend that is missing`;
  }
}

function* sizeGaps(state: ObservedState, retreats: boolean): Iterable<string> {
  const { status, limits, rollout } = state;
  const { size } = state.revision(status.stableRS);
  // A Rollout that was created paused starts no pods.
  if (rollout.spec.paused && size === 0) return;
  const most = limits.replicas + (isRestarting(rollout) ? limits.maxSurge : 0);
  const isWhole = retreats || (limits.routed && !limits.dynamic);
  if (size > most || (isWhole && size < limits.replicas)) yield `the stable has size ${size}, not ${limits.replicas}`;
  else if (!limits.routed && state.sum('size') < limits.replicas)
    yield `sizes sum to ${state.sum('size')}, below ${limits.replicas}`;
}
