import { durationMs } from '../../api/duration.ts';
import { type Intent, targetOf } from '../intent/intent.ts';
import type { Course } from './course.ts';
import type { Scene } from './scene.ts';

/** The course one move on, or undefined where it must wait. `arrived` says that the step's pods and traffic are in place. */
export function advance(scene: Scene, arrived: boolean): Course | undefined {
  const { course, steps, now } = scene;
  if (!scene.updating || scene.rollout.spec.paused) return undefined;
  const step = steps[course.step];
  if (!step) return arrived ? promoted(scene) : undefined;

  const next: Course = { ...course, step: course.step + 1, pause: undefined };
  if (!step.pause) return arrived ? next : undefined;
  if (!course.pause) return { ...course, pause: { state: 'waiting', since: now } };
  return course.pause.state === 'promoted' || now >= pauseEndsAt(scene) ? next : undefined;
}

function promoted({ current, steps, canary, course }: Scene): Course {
  const swapped = course.stableSide === 'ping' ? 'pong' : 'ping';
  return {
    stable: current,
    step: steps.length,
    skipped: course.skipped,
    stableSide: canary.pingPong ? swapped : course.stableSide,
  };
}

/** Infinity unless a timed pause is running. */
export function pauseEndsAt({ steps, course }: Scene): number {
  const duration = steps[course.step]?.pause?.duration;
  if (course.pause?.state !== 'waiting' || duration === undefined) return Number.POSITIVE_INFINITY;
  return course.pause.since + (durationMs(duration) ?? Number.POSITIVE_INFINITY);
}

export function isPaused({ rollout, course, steps }: Scene): boolean {
  return rollout.spec.paused === true || (course.pause?.state === 'waiting' && steps[course.step]?.pause !== undefined);
}

/** Whether the stable has given up pods and not yet got them all back. It is saved before the first of them goes. */
export function isStableShrunk({ stable, limits, dynamic, routed, course, current }: Scene, intent: Intent): boolean {
  const { size } = targetOf(intent, stable);
  if (stable.available >= limits.replicas && size >= limits.replicas) return false;
  const shrinks = (dynamic || !routed) && current !== stable && Math.min(size, stable.size) < limits.replicas;
  return shrinks || course.stableShrunk === true;
}
