// Which trials an update depends on where it stands, and how they are going.
import { type AnalysisRun, isOutcome } from '../../../api/analysis.ts';
import type { Experiment } from '../../../api/experiment.ts';
import { ANALYSIS_RUN, describeRef, EXPERIMENT, type Kind, type Ref } from '../../../api/kinds.ts';
import { ATTEMPT } from '../../../api/labels.ts';
import { controllerOf } from '../../../api/objects.ts';
import type { Rollout } from '../../../api/rollout.ts';
import type { Snapshot } from '../../decision.ts';
import type { Course } from '../course.ts';
import type { Revision } from '../revisions.ts';
import { entryOf, hasTrials, inconclusiveReason, type Request, type Role, requestsOf } from './roles.ts';

export type TrialObject = AnalysisRun | Experiment;

export interface Trial {
  request: Request;
  ref: Ref;
  /** Undefined until it has been created. Its name is saved first, so that it is created once. */
  object: TrialObject | undefined;
  /** Empty while there is no object. */
  phase: string;
  message: string | undefined;
  /** It was inconclusive, and a person has promoted the update since. */
  overruled: boolean;
}

export interface Trials {
  /** Undefined unless the step is a trial that has begun. */
  step: Trial | undefined;
  background: Trial | undefined;
}

const INFIX: Partial<Record<Role, string>> = { PrePromotion: 'pre', PostPromotion: 'post' };
/** It leaves room in a name of 253 characters for the hash, revision, step and serial number. */
const LONGEST_PREFIX = 200;

export function trialsAt(
  snapshot: Snapshot,
  rollout: Rollout,
  current: Revision,
  course: Course,
  suspended: boolean,
): Trials {
  const requests = current === course.stable || course.abort ? [] : requestsOf(rollout);
  const trial = (request: Request | undefined, mayBegin: boolean): Trial | undefined => {
    if (!request) return undefined;
    const stem = stemOf(rollout, current, request);
    const begun = course.starting ? undefined : recorded(snapshot, rollout, course, request, stem);
    // Background analysis goes on watching after a promote, with a new run.
    if (begun && !(begun.overruled && request.role === 'Background')) return begun;
    return mayBegin ? fresh(snapshot, rollout, request, stem) : undefined;
  };
  const startingStep = rollout.spec.strategy?.canary?.analysis?.startingStep ?? 0;
  const watched = course.step >= startingStep && !course.promoteFull && !course.fastTrack;
  return {
    step: trial(
      requests.find(({ step }) => step === course.step),
      course.begins === true,
    ),
    background: trial(
      requests.find(({ role }) => watched && role === 'Background'),
      !suspended,
    ),
  };
}

export function allOf({ step, background }: Trials): Trial[] {
  return [step, background].filter((trial) => trial !== undefined);
}

/** Those that hold the update until a person promotes or aborts it. */
export function inconclusiveOf(trials: Trials): Trial[] {
  return allOf(trials).filter(({ phase, overruled }) => phase === 'Inconclusive' && !overruled);
}

/** `AnalysisRun "web-6cf78c4d7-2" is Failed: …` */
export function describeTrial({ ref, phase, message }: Pick<Trial, 'ref' | 'phase' | 'message'>): string {
  return `${describeRef(ref)} is ${phase}${message ? `: ${message}` : ''}`;
}

/** Every AnalysisRun and Experiment of the Rollout's, of this update or an earlier one. */
export function ownedTrials(snapshot: Snapshot, rollout: Rollout): TrialObject[] {
  const kinds = hasTrials(rollout) ? [ANALYSIS_RUN, EXPERIMENT].filter(snapshot.canRead) : [];
  return kinds.flatMap((kind) => snapshot.ownedBy(kind, rollout) as TrialObject[]);
}

/** For a Rollout whose status has lost the count. */
export function lastAttempt(snapshot: Snapshot, rollout: Rollout): number {
  return ownedTrials(snapshot, rollout).reduce((most, object) => Math.max(most, attemptOf(object) || 0), 0);
}

/** Undefined for one that Argo Rollouts made, which belongs to the attempt whose status names it. */
function attemptOf({ metadata }: TrialObject): number | undefined {
  const attempt = metadata.annotations?.[ATTEMPT];
  return attempt === undefined ? undefined : Number(attempt);
}

export function kindOf(role: Role): Kind {
  return role === 'Experiment' ? EXPERIMENT : ANALYSIS_RUN;
}

/** `web-6cf78c4d7-2-1` for step 1 of revision 2. A later try at it is `web-6cf78c4d7-2-1.1`. */
function stemOf(rollout: Rollout, { hash, number }: Revision, { role, step }: Request): string {
  return [trialPrefix(rollout), hash, number, INFIX[role] ?? step].filter((part) => part !== undefined).join('-');
}

export function trialPrefix({ metadata }: Rollout): string {
  return metadata.name.slice(0, LONGEST_PREFIX).replace(/\W+$/, '');
}

function recorded(
  snapshot: Snapshot,
  rollout: Rollout,
  course: Course,
  request: Request,
  stem: string,
): Trial | undefined {
  const entry = entryOf(rollout.status, request.role);
  if (!entry || (entry.name !== stem && !entry.name.startsWith(`${stem}.`))) return undefined;
  const ref = refOf(rollout, request, entry.name);
  const object = snapshot.get(ref) as TrialObject | undefined;
  // A cache that lags can take a name for free that is not, and an earlier try's success must open no gate.
  const attempt = course.attempt ?? 0;
  if (object && (controllerOf(object)?.uid !== rollout.metadata.uid || (attemptOf(object) ?? attempt) !== attempt))
    return undefined;

  const reason = inconclusiveReason(request.role);
  const paused = rollout.status?.pauseConditions?.some((condition) => condition.reason === reason);
  // An outcome that is on record stands, whether the object has gone since or the cache is behind.
  const { status: phase, message } = isOutcome(entry.status) ? entry : reportOf(object);
  return { request, ref, object, phase, message, overruled: entry.status === 'Inconclusive' && !paused };
}

function fresh(snapshot: Snapshot, rollout: Rollout, request: Request, stem: string): Trial {
  for (let serial = 0; ; serial++) {
    const ref = refOf(rollout, request, serial === 0 ? stem : `${stem}.${serial}`);
    if (snapshot.get(ref) || ref.name === entryOf(rollout.status, request.role)?.name) continue;
    return { request, ref, object: undefined, phase: '', message: undefined, overruled: false };
  }
}

export function reportOf(object: TrialObject | undefined): { status: string; message: string | undefined } {
  return { status: object ? object.status?.phase || 'Pending' : '', message: object?.status?.message };
}

function refOf({ metadata }: Rollout, { role }: Request, name: string): Ref {
  return { kind: kindOf(role), namespace: metadata.namespace ?? '', name };
}
