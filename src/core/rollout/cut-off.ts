// A gate is evidence only while the pods that it judges have their requests.
import { isOutcome } from '../../api/analysis.ts';
import { describeRef, SERVICE } from '../../api/kinds.ts';
import type { BackendName } from '../../routers/router.ts';
import type { LiveSplitter } from '../traffic/observe.ts';
import { lackingLabel } from '../traffic/selection.ts';
import { selectorsOf } from '../traffic/shares.ts';
import { pauseEndsAt } from './advance.ts';
import type { Scene } from './scene.ts';

/** A Gateway may see a route before the experiment's new Service that it names, and reject it until it has seen both. */
const REJECTION_GRACE_MS = 10_000;

/** Whether the candidate may be missing the pods or the requests that its steps have given it. */
export function isCutOff(scene: Scene): boolean {
  const { canary, blueGreen, steps, course, traffic, leaving, current, updating, promoting } = scene;
  if (!updating || course.step >= steps.length) return false;
  if (!current.replicaSet && course.step > 0) return true;
  if (blueGreen) return isBlocked(scene, promoting ? 'stable' : 'canary');
  return (
    canary.trafficRouting !== undefined &&
    (traffic.lost.length > 0 ||
      Boolean(leaving?.busy.length) ||
      isBlocked(scene, 'canary') ||
      traffic.splitters.some((splitter) => splitter.rejection !== undefined && !leadsToExperiment(scene, splitter)))
  );
}

function isBlocked(scene: Scene, lane: BackendName): boolean {
  const { traffic, current } = scene;
  const missesPods = selectorsOf(traffic, lane).some((selector) => lackingLabel(scene, selector, lane, current));
  const isMissing = traffic.lost.some(({ ref }) => ref.kind === SERVICE && ref.name === traffic.services[lane]);
  return isMissing || (current.size > 0 && missesPods);
}

/** An analysis or a timed pause would go on to pass a canary that has no requests, so the update must earn them again. */
export function isOnTrial(scene: Scene): boolean {
  const { step } = scene.trials;
  return step ? !isOutcome(step.phase) : Number.isFinite(pauseEndsAt(scene));
}

/**
 * Why the step's experiment can show nothing. That aborts the update. Running the steps again would never end where it is
 * the experiment's own backends that the router rejects.
 */
export function whyExperimentIsCutOff(scene: Scene): string | undefined {
  const { step } = scene.trials;
  const route = rejectedRoutes(scene).find((each) => step?.phase === 'Successful' || scene.now >= graceEndsAt(each));
  if (!step || !route) return undefined;
  return `requests cannot reach ${describeRef(step.ref)}, since ${describeRef(route.ref)} is rejected: ${route.rejection}`;
}

export function rejectionGraceEnds(scene: Scene): number[] {
  return rejectedRoutes(scene).map(graceEndsAt);
}

function rejectedRoutes(scene: Scene): LiveSplitter[] {
  return scene.traffic.splitters.filter((each) => each.rejection !== undefined && leadsToExperiment(scene, each));
}

function leadsToExperiment({ trials }: Scene, { arms }: LiveSplitter): boolean {
  return trials.step?.request.role === 'Experiment' && arms !== undefined;
}

/** A route that has lost its stamp is about to get a new one. */
function graceEndsAt({ stamp }: LiveSplitter): number {
  return stamp ? stamp.at + REJECTION_GRACE_MS : Number.POSITIVE_INFINITY;
}
