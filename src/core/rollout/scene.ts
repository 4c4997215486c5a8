import type { CanaryStep, CanaryStrategy, Rollout } from '../../api/rollout.ts';
import { type Limits, limitsOf } from '../capacity/limits.ts';
import type { Snapshot } from '../decision.ts';
import { observeTraffic, type Traffic } from '../traffic/observe.ts';
import type { Course } from './course.ts';
import type { Revision, Revisions } from './revisions.ts';

/** A valid Rollout and all that is observed of it, in the terms that the rules use. */
export interface Scene {
  now: number;
  rollout: Rollout;
  canary: CanaryStrategy;
  steps: readonly CanaryStep[];
  limits: Limits;
  /** A router divides the traffic. Otherwise the pods do. */
  routed: boolean;
  /** Routed, and the stable shrinks as it loses traffic. */
  dynamic: boolean;
  /** Bound by maxSurge and maxUnavailable. */
  capped: boolean;
  deadlineMs: number;
  course: Course;
  /** Oldest first. */
  revisions: readonly Revision[];
  current: Revision;
  stable: Revision;
  /** Neither current nor stable, oldest first. */
  old: readonly Revision[];
  /** The current revision is on its way to becoming the stable one. */
  updating: boolean;
  traffic: Traffic;
}

/** Throws UnusableObject when a Service or a router's object is missing or malformed. */
export function sceneOf(snapshot: Snapshot, rollout: Rollout, revisions: Revisions, course: Course): Scene {
  const canary = rollout.spec.strategy?.canary ?? {};
  const routed = canary.trafficRouting !== undefined;
  const dynamic = routed && canary.dynamicStableScale === true;
  const { current } = revisions;
  const { stable } = course;
  return {
    now: snapshot.now,
    rollout,
    canary,
    steps: canary.steps ?? [],
    limits: limitsOf(canary, rollout.spec.replicas ?? 1),
    routed,
    dynamic,
    capped: !routed || (dynamic && canary.maxSurge !== undefined),
    deadlineMs: (rollout.spec.progressDeadlineSeconds ?? 600) * 1000,
    course,
    revisions: revisions.all,
    current,
    stable,
    old: revisions.all.filter((revision) => revision !== current && revision !== stable),
    updating: current !== stable && !course.abort,
    traffic: observeTraffic(snapshot, rollout, course.stableSide),
  };
}

/** How many of the current revision's pods must be available for the update to go on. */
export function requiredOf({ canary }: Scene, pods: number): number {
  const threshold = canary.replicaProgressThreshold;
  if (!threshold || threshold.value < 0) return pods;
  const required = threshold.type === 'Percent' ? Math.ceil((pods * threshold.value) / 100) : threshold.value;
  return Math.min(pods, Math.max(1, required));
}
