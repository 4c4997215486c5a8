// Which checks an update depends on where it stands, and how they are going.

import { isOutcome } from '../../api/analysis.ts';
import { ANALYSIS_RUN, describeRef, EXPERIMENT, type Kind, type Ref } from '../../api/kinds.ts';
import { ATTEMPT } from '../../api/labels.ts';
import { controllerOf } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Check, CheckObject, CheckRequest, Checks, Role } from '../model/checks.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { UpdateState } from '../model/state.ts';
import { entryOf, hasChecks, inconclusiveReason, requestsOf } from './roles.ts';

const INFIX: Partial<Record<Role, string>> = { PrePromotion: 'pre', PostPromotion: 'post' };
/** It leaves room in a name of 253 characters for the hash, revision, step and serial number. */
const LONGEST_PREFIX = 200;

/** The update's step check and background analysis. An outcome counts only for the attempt that it was measured in. */
export function checksAt(
  snapshot: Snapshot,
  rollout: Rollout,
  current: Revision,
  update: UpdateState,
  mayStart: boolean,
): Pick<Checks, 'step' | 'background'> {
  if (update.phase !== 'updating') return { step: undefined, background: undefined };
  const requests = requestsOf(rollout);
  const check = (request: CheckRequest | undefined, mayBegin: boolean): Check | undefined => {
    if (!request) return undefined;
    const stem = stemOf(rollout, current, request);
    const begun = update.start ? undefined : recorded(snapshot, rollout, update, request, stem);
    // Background analysis goes on watching after a promote, with a new run.
    if (begun && !(begun.overruled && request.role === 'Background')) return begun;
    return mayBegin ? fresh(snapshot, rollout, request, stem) : undefined;
  };
  const startingStep = rollout.spec.strategy?.canary?.analysis?.startingStep ?? 0;
  const watched = update.step >= startingStep && !update.promoteFull && !update.fastTrack;
  return {
    step: check(
      requests.find(({ step }) => step === update.step),
      update.atStep.state === 'beginning',
    ),
    background: check(
      requests.find(({ role }) => watched && role === 'Background'),
      mayStart,
    ),
  };
}

/** `AnalysisRun "web-6cf78c4d7-2" is Failed: …` */
export function describeCheck({ ref, phase, message }: Pick<Check, 'ref' | 'phase' | 'message'>): string {
  return `${describeRef(ref)} is ${phase}${message ? `: ${message}` : ''}`;
}

/** Every AnalysisRun and Experiment of the Rollout's, of this update or an earlier one. */
export function ownedChecks(snapshot: Snapshot, rollout: Rollout): CheckObject[] {
  const kinds = hasChecks(rollout) ? [ANALYSIS_RUN, EXPERIMENT].filter(snapshot.canRead) : [];
  return kinds.flatMap((kind) => snapshot.ownedBy(kind, rollout) as CheckObject[]);
}

/** For a Rollout whose status has lost the count. */
export function lastAttempt(owned: readonly CheckObject[]): number {
  return owned.reduce((most, object) => Math.max(most, attemptOf(object) || 0), 0);
}

/** Undefined for one that Argo Rollouts made, which belongs to the attempt whose status names it. */
function attemptOf({ metadata }: CheckObject): number | undefined {
  const attempt = metadata.annotations?.[ATTEMPT];
  return attempt === undefined ? undefined : Number(attempt);
}

export function kindOf(role: Role): Kind {
  return role === 'Experiment' ? EXPERIMENT : ANALYSIS_RUN;
}

/** `web-6cf78c4d7-2-1` for step 1 of revision 2. A later try at it is `web-6cf78c4d7-2-1.1`. */
function stemOf(rollout: Rollout, { hash, number }: Revision, { role, step }: CheckRequest): string {
  return [checkPrefix(rollout), hash, number, INFIX[role] ?? step].filter((part) => part !== undefined).join('-');
}

export function checkPrefix({ metadata }: Rollout): string {
  return metadata.name.slice(0, LONGEST_PREFIX).replace(/\W+$/, '');
}

function recorded(
  snapshot: Snapshot,
  rollout: Rollout,
  update: UpdateState,
  request: CheckRequest,
  stem: string,
): Check | undefined {
  const entry = entryOf(rollout.status, request.role);
  if (!entry || (entry.name !== stem && !entry.name.startsWith(`${stem}.`))) return undefined;
  const ref = refOf(rollout, request, entry.name);
  const object = snapshot.get(ref) as CheckObject | undefined;
  // A cache that lags can take a name for free that is not, and an earlier try's success must open no gate.
  const attempt = update.attempt ?? 0;
  if (object && (controllerOf(object)?.uid !== rollout.metadata.uid || (attemptOf(object) ?? attempt) !== attempt))
    return undefined;

  const reason = inconclusiveReason(request.role);
  const paused = rollout.status?.pauseConditions?.some((condition) => condition.reason === reason);
  // An outcome that is on record stands, whether the object has gone since or the cache is behind.
  const { status: phase, message } = isOutcome(entry.status) ? entry : reportOf(object);
  return { request, ref, object, phase, message, overruled: entry.status === 'Inconclusive' && !paused };
}

function fresh(snapshot: Snapshot, rollout: Rollout, request: CheckRequest, stem: string): Check {
  for (let serial = 0; ; serial++) {
    const ref = refOf(rollout, request, serial === 0 ? stem : `${stem}.${serial}`);
    if (snapshot.get(ref) || ref.name === entryOf(rollout.status, request.role)?.name) continue;
    return { request, ref, object: undefined, phase: '', message: undefined, overruled: false };
  }
}

export function reportOf(object: CheckObject | undefined): { status: string; message: string | undefined } {
  return { status: object ? object.status?.phase || 'Pending' : '', message: object?.status?.message };
}

function refOf({ metadata }: Rollout, { role }: CheckRequest, name: string): Ref {
  return { kind: kindOf(role), namespace: metadata.namespace ?? '', name };
}
