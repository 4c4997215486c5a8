import { durationMs } from '../../api/duration.ts';
import { type Intent, targetOf } from '../intent/intent.ts';
import type { Course } from './course.ts';
import type { Scene } from './scene.ts';
import { whyHeldBack } from './trials/progress.ts';
import { inconclusiveOf } from './trials/trials.ts';

/** The course one move on, or undefined where it must wait. `arrived` says that the step's pods and traffic are in place. */
export function advance(scene: Scene, arrived: boolean): Course | undefined {
  const { course, steps, now, trials, plugins } = scene;
  if (!scene.updating || scene.suspended) return undefined;
  const step = steps[course.step];
  if (step?.pause && !course.pause) return { ...course, pause: { state: 'waiting', since: now } };
  if (trials.background?.phase === '' || whyHeldBack(scene) || inconclusiveOf(trials).length > 0) return undefined;
  if (!step) return arrived ? promoted(scene) : undefined;

  const next: Course = { ...course, step: course.step + 1, pause: undefined, begins: undefined };
  if (step.pause) return course.pause?.state === 'promoted' || now >= pauseEndsAt(scene) ? next : undefined;
  if (trials.step) return trials.step.phase === 'Successful' || trials.step.overruled ? next : undefined;
  if (plugins.run) return plugins.passed ? next : undefined;
  if (!arrived) return undefined;
  return step.analysis || step.experiment || step.plugin ? { ...course, begins: true } : next;
}

function promoted({ current, steps, canary, course }: Scene): Course {
  const swapped = course.stableSide === 'ping' ? 'pong' : 'ping';
  return {
    stable: current,
    step: steps.length,
    skipped: course.skipped,
    attempt: course.attempt,
    stableSide: canary.pingPong ? swapped : course.stableSide,
  };
}

/** Infinity unless a timed pause is running. */
export function pauseEndsAt({ steps, course }: Scene): number {
  const duration = steps[course.step]?.pause?.duration;
  if (course.pause?.state !== 'waiting' || duration === undefined) return Number.POSITIVE_INFINITY;
  return course.pause.since + (durationMs(duration) ?? Number.POSITIVE_INFINITY);
}

export function isPaused({ rollout, suspended, leaving, course, steps, trials }: Scene): boolean {
  const atPause = course.pause?.state === 'waiting' && steps[course.step]?.pause !== undefined;
  // Taking traffic off a route is work of Serin's own, so the progress deadline runs through it.
  return (leaving ? rollout.spec.paused === true : suspended) || atPause || inconclusiveOf(trials).length > 0;
}

/** Whether the stable has given up pods and not yet got them all back. It is saved before the first of them goes. */
export function isStableShrunk({ stable, limits, dynamic, routed, course, current }: Scene, intent: Intent): boolean {
  const { size } = targetOf(intent, stable);
  if (stable.available >= limits.replicas && size >= limits.replicas) return false;
  const mayShrink = dynamic || !routed || !stable.replicaSet;
  const shrinks = mayShrink && current !== stable && Math.min(size, stable.size) < limits.replicas;
  return shrinks || course.stableShrunk === true;
}
