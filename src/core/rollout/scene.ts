import type { BlueGreenStrategy, CanaryStep, CanaryStrategy, Rollout } from '../../api/rollout.ts';
import type { Lookup } from '../../routers/router.ts';
import type { Refusal } from '../analysis/templates.ts';
import { fewestAvailable, type Limits, limitsOf } from '../capacity/limits.ts';
import type { Snapshot } from '../decision.ts';
import { type Restart, restartOf } from '../pods/restart.ts';
import { knownArms, type RunningArm, runningArms } from '../traffic/arms.ts';
import { observeTraffic, type Traffic } from '../traffic/observe.ts';
import { touches } from '../traffic/shares.ts';
import type { Course } from './course.ts';
import { type PluginSteps, pluginStepsAt } from './plugins/steps.ts';
import type { Revision, Revisions } from './revisions.ts';
import { stepOfStage, stepsOf } from './strategy.ts';
import { type TrialObject, type Trials, trialsAt } from './trials/trials.ts';
import type { Workload } from './workload.ts';

/** A valid Rollout and all that is observed of it, in the terms that the rules use. */
export interface Scene extends Omit<Subject, 'revisions'> {
  now: number;
  /** Empty in blue-green. */
  canary: CanaryStrategy;
  blueGreen: BlueGreenStrategy | undefined;
  steps: readonly CanaryStep[];
  /** The gates that protect the stable's traffic are behind, and the current revision is to have all of it. */
  promoting: boolean;
  limits: Limits;
  /** Routers and selectors say where traffic goes, as in blue-green too. Otherwise it follows the pods. */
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
  restart: Restart | undefined;
  trials: Trials;
  plugins: PluginSteps;
  arms: readonly RunningArm[];
  /** The update may not go on, for `spec.paused` or the faults. Scaling and aborts do. */
  suspended: boolean;
  get: Lookup;
}

/** What a pass finds before it looks at where the update stands. */
export interface Subject {
  /** With its workload's template, if it has one. */
  rollout: Rollout;
  workload: Workload | undefined;
  revisions: Revisions;
  /** Its AnalysisRuns and Experiments, old ones too. */
  owned: readonly TrialObject[];
  /** Why some of its trials or plugin steps could not start. */
  faults: readonly Refusal[];
}

/** Throws UnusableObject when a Service or a router's object is missing or malformed. */
export function sceneOf(snapshot: Snapshot, subject: Subject, course: Course): Scene {
  const { rollout, workload, revisions, owned, faults } = subject;
  const canary = rollout.spec.strategy?.canary ?? {};
  const blueGreen = rollout.spec.strategy?.blueGreen;
  const routed = canary.trafficRouting !== undefined || blueGreen !== undefined;
  const dynamic = routed && canary.dynamicStableScale === true;
  const { current } = revisions;
  const { stable } = course;
  const steps = stepsOf(rollout);
  const suspended = rollout.spec.paused === true || faults.length > 0;
  const traffic = observeTraffic(snapshot, rollout, course.stableSide, knownArms(rollout, owned));
  const trials = trialsAt(snapshot, rollout, current, course, suspended);
  return {
    rollout,
    workload,
    owned,
    faults,
    now: snapshot.now,
    canary,
    blueGreen,
    steps,
    promoting: course.step >= (blueGreen ? stepOfStage(blueGreen, 'switch') : steps.length),
    limits: limitsOf(
      blueGreen ? { maxUnavailable: blueGreen.maxUnavailable ?? 0 } : canary,
      rollout.spec.replicas ?? 1,
    ),
    routed,
    dynamic,
    capped: !routed || (dynamic && canary.maxSurge !== undefined),
    deadlineMs: deadlineMsOf(rollout),
    course,
    revisions: revisions.all,
    current,
    stable,
    old: revisions.all.filter((revision) => revision !== current && revision !== stable),
    updating: current !== stable && !course.abort,
    traffic,
    restart: restartOf(rollout, revisions.all, snapshot.now),
    trials,
    plugins: pluginStepsAt(snapshot, rollout, current, course),
    arms: runningArms(snapshot, rollout, trials.step, traffic),
    suspended,
    get: snapshot.get,
  };
}

export function deadlineMsOf({ spec }: Rollout): number {
  return (spec.progressDeadlineSeconds ?? 600) * 1000;
}

/** How many of the current revision's pods must be available for the update to go on. */
export function requiredOf({ canary, blueGreen, limits }: Scene, pods: number): number {
  if (blueGreen) return Math.min(pods, Math.max(1, fewestAvailable(limits)));
  const threshold = canary.replicaProgressThreshold;
  if (!threshold || threshold.value < 0) return pods;
  const required = threshold.type === 'Percent' ? Math.ceil((pods * threshold.value) / 100) : threshold.value;
  return Math.min(pods, Math.max(1, required));
}

/** In blue-green, the revision that has the traffic. */
export function activeOf({ revisions, traffic, stable }: Scene): Revision {
  return revisions.find(({ hash }) => touches(traffic, 'stable', hash)) ?? stable;
}

/** The revisions whose pods count as ready and available. A blue-green preview's serve nobody. */
export function countedRevisions(scene: Scene): readonly Revision[] {
  return scene.blueGreen ? [activeOf(scene)] : scene.revisions;
}
