// The progress deadline, and what Serin concludes about a stable that makes no progress.

import type { RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { need } from '../capacity/limits.ts';
import { type Intent, targetOf } from '../intent/intent.ts';
import { isSelected } from '../traffic/selection.ts';
import { shareOf } from '../traffic/shares.ts';
import { isPaused } from './advance.ts';
import { isLost, reportedAvailable } from './revisions.ts';
import type { Scene } from './scene.ts';
import { currentStepHash } from './strategy.ts';

export type Progress = NonNullable<Memory['progress']>;

/** The record of progress to keep, or undefined when there is no deadline: after an abort, and once the update is done. */
export function progressOf(scene: Scene, intent: Intent, arrived: boolean): Progress | undefined {
  const { current, stable, course, limits } = scene;
  const status = scene.rollout.status ?? {};
  const last = status.serin?.progress;
  const isNew = status.currentPodHash !== current.hash || scene.recovery !== undefined;
  if (course.abort || (!scene.updating && (arrived || !(last || isNew)))) return undefined;

  const fresh = {
    at: timestamp(scene.now),
    step: course.step,
    replicas: limits.replicas,
    current: reportedAvailable(current),
    stable: reportedAvailable(stable),
    // While a route is leaving, no condition tells of a pause.
    stopped: Boolean(scene.trials.step?.phase || (scene.leaving && isPaused(scene))) || undefined,
  };
  const newSteps = (status.currentStepHash || undefined) !== currentStepHash(scene.rollout);
  if (!last || isNew || newSteps || course.starting || course.step !== last.step) return fresh;
  if (fresh.stopped !== last.stopped) return fresh;
  if (isPaused(scene) || last.stopped) return last;
  if (wasStopped(status) || limits.replicas > last.replicas || parseTime(last.at) === undefined) return fresh;

  // Only a new high counts, so a pod that flaps cannot put the deadline off for ever.
  const grew = fresh.current > last.current;
  const regrew = fresh.stable > last.stable && targetOf(intent, stable).size > last.stable;
  return {
    ...fresh,
    at: grew || regrew ? fresh.at : last.at,
    current: Math.max(last.current, fresh.current),
    stable: Math.max(last.stable, fresh.stable),
  };
}

function wasStopped({ conditions = [] }: RolloutStatus): boolean {
  return conditions.some(({ type, status }) => status === 'True' && (type === 'Paused' || type === 'InvalidSpec'));
}

/** When the given part of the deadline runs out. Infinity while it is not running. */
export function dueAt(scene: Scene, progress: Progress | undefined, part = 1): number {
  const since = isPaused(scene) || progress?.stopped ? undefined : parseTime(progress?.at);
  return since === undefined ? Number.POSITIVE_INFINITY : since + scene.deadlineMs * part;
}

/** Half the deadline leaves the other half for going on without the stable. */
export const PATIENCE = 0.5;

/**
 * Whether to stop counting on the stable for the rest of this update: it is broken as the steps start, or the pods that it
 * was asked for do not come. Pods that are merely starting must not qualify, or a new revision would inherit traffic.
 */
export function isStableAiling(scene: Scene, progress: Progress | undefined): boolean {
  const { stable, limits, course, traffic } = scene;
  if (!scene.updating) return false;
  if (isLost(stable) || !isSelected(scene, 'stable', stable)) return !scene.halted;
  if (stable.available >= Math.min(stable.size, limits.replicas)) return false;
  // A stable that has shrunk may be regrowing, so it answers only for the traffic that it has.
  const due = course.stableShrunk && scene.routed ? need(limits, shareOf(traffic, stable.hash)) : limits.replicas;
  const expected = Math.min(stable.size, due);
  const broken = stable.available < Math.max(Math.min(1, expected), expected - limits.maxUnavailable);
  return (broken && course.starting === true) || scene.now >= dueAt(scene, progress, PATIENCE);
}
