import { refKey } from '../../api/kinds.ts';
import type { BlueGreenStrategy, CanaryStep, CanaryStrategy, Rollout } from '../../api/rollout.ts';
import type { Lookup } from '../../routers/router.ts';
import { fewestAvailable, type Limits, limitsOf } from '../capacity/limits.ts';
import type { Snapshot } from '../decision.ts';
import { type Restart, restartOf } from '../pods/restart.ts';
import { type RunningArm, runningArms } from '../traffic/arms.ts';
import { observeTraffic, type Traffic } from '../traffic/observe.ts';
import { recordedSide } from '../traffic/routing.ts';
import { touches } from '../traffic/shares.ts';
import type { Course } from './course.ts';
import { type PluginSteps, pluginStepsAt } from './plugins/steps.ts';
import { isLost, type Revision } from './revisions.ts';
import { stepOfStage, stepsOf } from './strategy.ts';
import type { Subject } from './subject.ts';
import { type Trials, trialsAt } from './trials/trials.ts';

/** A valid Rollout and all that is observed of it, in the terms that the rules use. */
export interface Scene extends Omit<Subject, 'revisions' | 'doubts'> {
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
  restart: Restart | undefined;
  trials: Trials;
  plugins: PluginSteps;
  arms: readonly RunningArm[];
  /** A problem, a route that is leaving or a lost stable keeps the current revision from gaining anything, even at a pause. */
  halted: boolean;
  /** The update may not go on, for that, `spec.paused` or the faults. Scaling and aborts do. */
  suspended: boolean;
  get: Lookup;
}

export function sceneOf(snapshot: Snapshot, subject: Subject, course: Course): Scene {
  const { rollout, workload, revisions, owned, faults, problems, leaving, recovery } = subject;
  const canary = rollout.spec.strategy?.canary ?? {};
  const blueGreen = rollout.spec.strategy?.blueGreen;
  const traffic = trafficAt(snapshot, subject, course);
  const routed = canary.trafficRouting !== undefined || blueGreen !== undefined;
  // A rule that leads only to the stable has a share that nobody knows, so the stable can spare no pod.
  const dynamic = routed && canary.dynamicStableScale === true && traffic.stableOnlyRules.length === 0;
  const { current } = revisions;
  const { stable } = course;
  const steps = stepsOf(rollout);
  const halted = problems.length > 0 || leaving !== undefined || (isLost(stable) && !course.promoteFull);
  const suspended = halted || rollout.spec.paused === true || faults.length > 0;
  const trials = trialsAt(snapshot, rollout, current, course, suspended);
  return {
    rollout,
    workload,
    owned,
    faults,
    problems,
    leaving,
    recovery,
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
    halted,
    suspended,
    get: snapshot.get,
  };
}

function trafficAt(snapshot: Snapshot, { rollout, traffic, leaving }: Subject, { stableSide }: Course): Traffic {
  // A promotion with pingPong swaps the lanes.
  if (stableSide !== recordedSide(rollout)) return observeTraffic(snapshot, rollout, stableSide, traffic.arms);
  if (!leaving) return traffic;
  const released = leaving.idle.map(({ ref }) => refKey(ref));
  return { ...traffic, splitters: traffic.splitters.filter(({ ref }) => !released.includes(refKey(ref))) };
}

/** The Rollout is scaled to zero beside a workload that has pods, which is how a migration is undone. */
export function yieldsToWorkload({ limits, workload }: Scene): boolean {
  return limits.replicas === 0 && (workload?.object.spec?.replicas ?? 0) > 0;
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
