// Promise 11: while a fault lasts, an abort, a return to the stable and the stable's scaling still complete.
import type { Breach } from '../change.ts';
import { isRestarting, isUpdating } from '../manifest.ts';
import { statusLostAt } from '../recorded.ts';
import { runsTemplate } from '../roles.ts';
import type { Scene } from '../scene.ts';
import { isHandingBack } from '../workload.ts';
import { percent } from '../write.ts';
import { isUsable } from './evidence.ts';

/** For a Rollout whose pods can start, and whose controller has long been free to act. */
export function* retreatGaps(scene: Scene): Iterable<Breach> {
  const { status, version } = scene;
  const stable = scene.revision(status.stableRS);
  // With no record of a strategy that ran, or no number of replicas, nothing says what to go back to.
  const isUnknown = (statusLostAt(scene) > 0 && !status.serin?.strategy) || version.object?.spec.replicas === undefined;
  if (!stable.version || isUnknown || isHandingBack(scene)) return;
  const returns =
    isUpdating(status) && (!scene.workload || scene.workload.object !== undefined) && runsTemplate(scene, stable.hash);
  const retreats = !isUpdating(status) || status.abort === true || returns;
  const gaps = [...(retreats ? trafficGaps(scene) : []), ...missingLaneGaps(scene)];
  if (returns) gaps.push('the template is the stable one, and the update goes on');
  const message = `(message: ${status.message ?? 'none'})`;
  if (gaps.length > 0) yield { promise: 11, rule: 'retreat-blocked', detail: `${gaps.join('; ')} ${message}` };
  else
    for (const gap of sizeGaps(scene, retreats))
      yield { promise: 11, rule: 'scaling-blocked', detail: `${gap} ${message}` };
}

function* trafficGaps(scene: Scene): Iterable<string> {
  const { status, limits, traffic, canary } = scene;
  if (limits.routed && !isUsable(scene, 'stable') && (scene.blueGreen || !isUsable(scene, 'canary'))) return;
  for (const { hash, size } of scene.revisions.filter((each) => each.hash !== status.stableRS)) {
    const share = limits.routed && limits.replicas > 0 ? traffic.share(hash, 'written') : 0;
    // An abort delay of 0 means for good.
    const kept =
      status.abort && hash === status.currentPodHash && limits.routed && canary.abortScaleDownDelaySeconds === 0;
    if (share > 0) yield `${hash} still has ${percent(share)}`;
    else if (size > 0 && !kept) yield `${hash} still has ${size} pods`;
  }
}

function* missingLaneGaps(scene: Scene): Iterable<string> {
  const { traffic, limits } = scene;
  if (!limits.routed || limits.replicas === 0 || traffic.lanes.canary.labels || !isUsable(scene, 'stable')) return;
  for (const splitter of traffic.splitters) {
    const share = traffic.laneShare(splitter, 'canary');
    if (share > 0) yield `${splitter} sends ${percent(share)} to a lane that is missing`;
  }
}

function* sizeGaps(scene: Scene, retreats: boolean): Iterable<string> {
  const { status, limits, rollout } = scene;
  const { size } = scene.revision(status.stableRS);
  // A Rollout that was created paused starts no pods.
  if (rollout.spec.paused && size === 0) return;
  const most = limits.replicas + (isRestarting(rollout) ? limits.maxSurge : 0);
  const isWhole = retreats || (limits.routed && !limits.dynamic);
  if (size > most || (isWhole && size < limits.replicas)) yield `the stable has size ${size}, not ${limits.replicas}`;
  else if (!limits.routed && scene.sum('size') < limits.replicas)
    yield `sizes sum to ${scene.sum('size')}, below ${limits.replicas}`;
}
