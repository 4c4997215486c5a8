// A gate is evidence only while the pods that it judges have their requests.

import { describeRef, SERVICE } from '../../api/kinds.ts';
import type { BackendName } from '../../routers/router.ts';
import { lackingLabel } from '../model/selection.ts';
import { selectorsOf } from '../model/shares.ts';
import { isPromoting, type ObservedState } from '../model/state.ts';
import type { LiveSplitter } from '../model/traffic.ts';

/** A Gateway may see a route before the experiment's new Service that it names, and reject it until it has seen both. */
const REJECTION_GRACE_MS = 10_000;

/** Whether the candidate may be missing the pods or the requests that its steps have given it. */
export function isCutOff(state: ObservedState): boolean {
  const { strategy, update, traffic, leaving, current } = state;
  if (update.step >= strategy.steps.length) return false;
  if (!current.object && update.step > 0) return true;
  if (strategy.blueGreen) return isUnreached(state, isPromoting(state) ? 'stable' : 'canary');
  return (
    strategy.routed &&
    (traffic.lost.length > 0 ||
      Boolean(leaving?.busy.length) ||
      isUnreached(state, 'canary') ||
      traffic.splitters.some((splitter) => splitter.rejection !== undefined && !leadsToExperiment(state, splitter)))
  );
}

function isUnreached(state: ObservedState, backend: BackendName): boolean {
  const { traffic, current } = state;
  const isMissing = traffic.lost.some(({ ref }) => ref.kind === SERVICE && ref.name === traffic.services[backend]);
  const missesPods = selectorsOf(traffic, backend).some((selector) => lackingLabel(state, selector, backend, current));
  return isMissing || (current.size > 0 && missesPods);
}

/**
 * Why the step's experiment can show nothing. That aborts the update. Running the steps again would never end where it is
 * the experiment's own backends that the router rejects.
 */
export function whyExperimentIsCutOff(state: ObservedState): string | undefined {
  const { step } = state.checks;
  const route = rejectedRoutes(state).find((each) => step?.phase === 'Successful' || state.now >= graceEndsAt(each));
  if (!step || !route) return undefined;
  return `requests cannot reach ${describeRef(step.ref)}, since ${describeRef(route.ref)} is rejected: ${route.rejection}`;
}

export function rejectionGraceEnds(state: ObservedState): number[] {
  return rejectedRoutes(state).map(graceEndsAt);
}

function rejectedRoutes(state: ObservedState): LiveSplitter[] {
  return state.traffic.splitters.filter((each) => each.rejection !== undefined && leadsToExperiment(state, each));
}

function leadsToExperiment({ checks }: ObservedState, { arms }: LiveSplitter): boolean {
  return checks.step?.request.role === 'Experiment' && arms !== undefined;
}

/** A route that has lost its stamp is about to get a new one. */
function graceEndsAt({ stamp }: LiveSplitter): number {
  return stamp ? stamp.at + REJECTION_GRACE_MS : Number.POSITIVE_INFINITY;
}
