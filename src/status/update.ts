// Where a Rollout's update stands, as far as its status and spec tell.

import { REVISION, WORKLOAD_GENERATION } from '../api/labels.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Memory } from '../api/schema/memory.ts';
import { isObserved } from '../api/status-format.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { isSettling } from '../core/model/config.ts';
import { CANDIDATE_CRASHING, CRASHING } from '../core/model/guard.ts';
import { NOT_ACTED_ON } from '../core/model/unread.ts';
import { sealOf } from '../core/observe/handover.ts';
import { generationOf } from '../workloads/referenced.ts';
import { type Originals, unseenConfig } from './config.ts';
import { isMended, isPaused, isPreparing, isUnmarked } from './in-place.ts';
import { isSameUpdate, isUndoneUnseen, type SeenWorkload } from './pod-owner.ts';
import { isHeldByPolicy } from './policy.ts';

type PauseCondition = NonNullable<NonNullable<Rollout['status']>['pauseConditions']>[number];

/** The change or command that the status does not yet describe. Completes "waiting for the controller to see …". */
export function unanswered(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): string | undefined {
  if (isPreparing(rollout) && !isInvalid(rollout)) return undefined;
  const { status = {} } = rollout;
  const change = unseenTurn(rollout, workload, originals);
  if (change || !isUpdating(rollout) || isInvalid(rollout)) return change;
  const promoted = status.promoteFull ? status.phase === 'Paused' || status.abort : isPromoted(rollout);
  return promoted && !isPaused(rollout, workload) && !isHeldByPolicy(rollout) ? 'the promotion' : undefined;
}

/** The same, of what may end this attempt or begin another: a change to the spec, an abort or a retry. */
export function unseenTurn(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): string | undefined {
  const { abort, abortedAt } = rollout.status ?? {};
  const change = unseenSpec(rollout, workload, originals);
  if (change || !isUpdating(rollout) || isInvalid(rollout) || !abort === !abortedAt) return change;
  return abort ? 'the abort' : 'the retry';
}

/** The same, of changes to the spec and the configuration alone. One that is settling counts, since no status names its revision. */
export function unseenSpec(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): string | undefined {
  const { metadata, spec, status = {} } = rollout;
  if (isSettling(rollout)) return 'the changed template or configuration';
  if (status.observedGeneration === undefined) return 'the new Rollout';
  if (!isObserved(rollout)) return 'the changed spec';
  const generation = generationOf(workload) ?? metadata.annotations?.[WORKLOAD_GENERATION];
  const behind = spec.workloadRef && Number(generation) > Number(status.workloadObservedGeneration ?? 0);
  const isChanged = (behind && !isSameUpdate(rollout, workload)) || isUndoneUnseen(rollout, workload);
  const isUnseen = isInvalid(rollout) ? isMended(rollout, workload) : isChanged || isUnmarked(rollout, workload);
  return isUnseen ? 'the changed workload' : unseenConfig(rollout, originals);
}

/** The template may be a revision that the status does not name, since it is unseen or an invalid spec keeps it from starting. */
export function mayHaveNewTemplate(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): boolean {
  return unseenSpec(rollout, workload, originals) !== undefined || isInvalid(rollout);
}

/** Its spec is at fault, or names a kind that the controller cannot list. Commands treat both alike. */
export function isInvalid({ status }: Rollout): boolean {
  return NOT_ACTED_ON.some((type) => conditionOf(status?.conditions, type));
}

/** The stable revision's object is gone and cannot be made again, so the update is held. */
export function isStableLost({ status }: Rollout): boolean {
  return conditionOf(status?.conditions, 'StableLost') !== undefined;
}

/** A Rollout's current revision, or the one for which an AnalysisRun or Experiment was made. */
export function revisionNumberOf({ metadata }: Pick<KubeObject, 'metadata'>): number | undefined {
  return Number(metadata.annotations?.[REVISION]) || undefined;
}

export function causeOf(rollout: Rollout): string | undefined {
  return currentRecordOf(rollout)?.cause || undefined;
}

export function stableImagesOf(rollout: Rollout): string[] | undefined {
  return currentRecordOf(rollout)?.stableImages;
}

/** Argo Rollouts leaves Serin's record as it finds it, so after its turn that may be about another update. */
function currentRecordOf({ status = {} }: Rollout): Memory | undefined {
  const { seal = sealOf(status) } = status.serin ?? {};
  return seal === sealOf(status) ? status.serin : undefined;
}

export function isUpdating({ status = {} }: Rollout): boolean {
  return Boolean(status.stableRS) && status.currentPodHash !== status.stableRS;
}

/** An update is under way, or a policy holds the first deploy. */
export function hasCandidate(rollout: Rollout): boolean {
  return isUpdating(rollout) || rollout.status?.serin?.policy?.firstDeploy === true;
}

export function isAborted(rollout: Rollout): boolean {
  return hasCandidate(rollout) && rollout.status?.abort === true;
}

/** A person has ended the pause or the crash guard's hold, and the controller has yet to move on. */
export function isPromoted({ status = {} }: Rollout): boolean {
  return (status.controllerPause === true && !status.pauseConditions?.length) || status.serin?.guard?.promoted === true;
}

/** Crashes hold the update, or have paused it. */
export function isHeldByCrashes({ status }: Rollout): boolean {
  return conditionOf(status?.conditions, CRASHING)?.reason === CANDIDATE_CRASHING;
}

export function isInconclusive({ reason }: PauseCondition): boolean {
  return reason.startsWith('Inconclusive');
}

/** In a canary with steps. `index` counts from 0, and equals `count` once all are done. */
export function stepOf({ spec, status }: Rollout): { index: number; count: number } | undefined {
  const count = spec.strategy?.canary?.steps?.length;
  return count ? { index: Math.min(Math.max(status?.currentStepIndex ?? 0, 0), count), count } : undefined;
}
