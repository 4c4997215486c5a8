// Promise 6, in the status: a pause is passed only by its time or by a person, and an abort stands until it is lifted.

import { isDeepStrictEqual } from 'node:util';
import { isInPlace } from '../../../src/api/in-place/rollout.ts';
import type { Breach } from '../change.ts';
import { hasNewContent } from '../config.ts';
import { backFrom } from '../history.ts';
import {
  blueGreenOf,
  canaryOf,
  isPausedAtStep,
  isRefused,
  isUpdating,
  pauseMs,
  type Rollout,
  stepIndexOf,
} from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { lastRecord, recordsBefore, templateRecords } from '../recorded.ts';
import { isFirstDeploy, runsTemplate } from '../roles.ts';
import { isFastRollback } from '../rollback.ts';
import { templateAt } from '../workload.ts';
import type { Write } from '../write.ts';
import { checksAreServed } from './checks.ts';
import { isAdoption } from './deployment.ts';
import { pluginsAreServed, pluginsAreTold } from './plugins.ts';

export function* gatesHold(write: Write): Iterable<Breach> {
  const { before, after } = write;
  const record = write.version.records ? lastRecord(before) : undefined;
  if (!record || isFirstDeploy(before) || isAdoption(write)) return;

  const newRevision = after.status.currentPodHash !== before.status.currentPodHash && !movesToTwin(write);
  const collided = (after.status.collisionCount ?? 0) > (before.status.collisionCount ?? 0);
  if (newRevision && !collided && !hasNewTemplate(before) && !hasNewContent(before)) {
    yield { promise: 6, rule: 'revision-without-cause', detail: 'currentPodHash changed, but the template had not' };
  }
  yield* pluginsAreTold(write);
  yield* abortReachesNewTemplate(write, newRevision);
  if (after.status.currentPodHash === before.status.stableRS) return;
  if (after.status.promoteFull && (newRevision || !before.status.promoteFull)) {
    yield { promise: 6, rule: 'promote-full-without-cause', detail: 'nobody fully promoted this revision' };
  }
  if (!newRevision) yield* abortStands(write, record);
  yield* promotionIsEarned(write);
  const promotedFully = before.status.promoteFull && !newRevision && !after.status.abort;
  if (!promotedFully) yield* pausesAreServed(write, record, newRevision);
}

/** In place, Kubernetes may have got past the policies and made a second ReplicaSet for the template. */
export function movesToTwin({ before, after }: Write): boolean {
  const { currentPodHash } = after.status;
  const exists = before.revision(currentPodHash).version !== undefined;
  return isInPlace(after.rollout) && exists && runsTemplate(after, currentPodHash) && !hasNewTemplate(before);
}

/** A workload that is older than the one in the record is a stale read, not a new template. */
function hasNewTemplate(state: ObservedState): boolean {
  const { rollout, workload, status } = state;
  const [record] = templateRecords(state);
  // A workload that was created again counts its generations afresh, and under a fault they are not recorded.
  // A record that was made in ignorance of a restore of etcd may name a generation that the restore has undone.
  const isUndone = workload && [...recordsBefore(state)][0]?.isUnaware;
  if (
    !record ||
    isUndone ||
    (workload && isRefused(record.status)) ||
    [...backFrom(workload)].some(({ object }) => !object)
  )
    return !runsTemplate(state, status.currentPodHash);
  if (!record.spec.workloadRef) return !isDeepStrictEqual(record.spec.template, rollout.spec.template);
  const generation = Number(record.status?.workloadObservedGeneration);
  if (record.spec.workloadRef.name !== rollout.spec.workloadRef?.name || !generation) return true;
  const isStale = (workload?.object?.metadata.generation ?? 0) < generation;
  return !isStale && !isDeepStrictEqual(templateAt(workload, generation), rollout.spec.template);
}

/** Only an abort that Serin has recorded for an earlier revision is cleared by a new one. */
function* abortReachesNewTemplate({ before, after }: Write, newRevision: boolean): Iterable<Breach> {
  if (!before.status.abort || before.status.abortedAt !== undefined || after.status.abort) return;
  const { currentPodHash } = after.status;
  // With snapshots, a change waits for its turn without any fault.
  const isHeldBack =
    (isRefused(after.status) || after.rollout.spec.config !== undefined) &&
    after.revision(currentPodHash).version !== undefined &&
    !runsTemplate(after, currentPodHash);
  if (newRevision ? currentPodHash !== before.status.stableRS : isHeldBack && !isUpdating(after.status)) {
    yield { promise: 10, rule: 'abort-outrun', detail: 'an abort that came with a new template was not applied to it' };
  }
}

function* abortStands({ before, after }: Write, record: Rollout): Iterable<Breach> {
  const lifted = before.status.promoteFull === true && record.status?.abort === true;
  if (before.status.abort && !lifted && !after.status.abort) {
    yield { promise: 6, rule: 'abort-dropped', detail: 'the abort ended with no retry, full promotion or update' };
  }
  // A fault may hold a full promotion back, though never an abort.
  if (isRefused(after.status) || after.rollout.metadata.deletionTimestamp) return;
  if (before.status.abort && lifted && after.status.abort) {
    yield { promise: 6, rule: 'promote-full-dropped', detail: 'a full promotion came after the abort, which went on' };
  }
  if (after.status.abort && after.status.promoteFull) {
    yield { promise: 6, rule: 'promote-full-kept', detail: 'an abort was recorded and promoteFull was not cleared' };
  }
}

function* promotionIsEarned(write: Write): Iterable<Breach> {
  const { before, after } = write;
  const { stableRS, currentPodHash } = after.status;
  if (stableRS === before.status.stableRS || (!isUpdating(before.status) && movesToTwin(write))) return;
  if (stableRS !== currentPodHash || after.status.abort) {
    yield { promise: 6, rule: 'wrong-stable', detail: `stableRS became ${stableRS}, which no update had reached` };
  } else if (after.limits.replicas > 0 && after.revision(stableRS).available === 0) {
    yield { promise: 6, rule: 'empty-stable', detail: `${stableRS} became stable with no available pod` };
  }
}

export function* pausesAreServed(write: Write, record: Rollout, newRevision: boolean): Iterable<Breach> {
  const { before, after } = write;
  const steps = after.canary.steps ?? [];
  const newSteps = after.blueGreen ? !blueGreenOf(record) : !isDeepStrictEqual(canaryOf(record).steps ?? [], steps);
  const restarted = newRevision || newSteps;
  const promoted = !isUpdating(after.status);
  const from = restarted ? 0 : stepIndexOf(before.rollout);
  const to = promoted ? steps.length : stepIndexOf(after.rollout);
  const skips =
    newRevision &&
    isFastRollback(
      before,
      after.status.currentPodHash,
      after.version.sentAt,
      before.status.stableRS ?? after.status.stableRS,
    );
  // Once the active Service has moved, the promotion only records that.
  const switched = after.blueGreen && after.traffic.backends.stable.hash === after.status.currentPodHash;
  if (after.rollout.spec.paused && ((to > from && !skips) || promoted) && !switched) {
    yield { promise: 6, rule: 'moved-while-paused', detail: `went from step ${from} to ${to} under spec.paused` };
  }
  const retried = record.status?.abort === true;
  const advance = { from: retried ? 0 : from, to, promoted, restarted: restarted || retried };
  if (!skips) yield* [...checksAreServed(write, advance), ...pluginsAreServed(write, advance)];
  for (let index = from; index < to && !skips; index++) {
    const pause = steps[index]?.pause;
    if (!pause || pauseMs(pause) === 0) continue;
    if (index > from || restarted || !isServed(before, pauseMs(pause))) {
      yield {
        promise: 6,
        rule: 'pause-skipped',
        detail: `went from step ${from} to ${to}, past the pause at ${index}`,
      };
      return;
    }
  }
}

/** Whether the pause at the current step has run its time, or a person has ended it. */
export function isServed(state: ObservedState, ms: number): boolean {
  const { currentStepIndex, currentPodHash, currentStepHash } = state.status;
  for (const { object, previous, sentAt, bySerin, records } of backFrom(state.version)) {
    const status = object?.status ?? {};
    const sameRun = status.currentPodHash === currentPodHash && status.currentStepHash === currentStepHash;
    if (!sameRun || status.currentStepIndex !== currentStepIndex || (records && status.abort)) return false;
    if (isPausedAtStep(status) && state.hasWaited(sentAt, ms)) return true;
    const earlier = previous?.object?.status;
    const cleared = isPausedAtStep(earlier) && !isPausedAtStep(status);
    // A late promote may name a canary's step, which means nothing once the strategy is blue-green.
    if (cleared && !bySerin && (state.blueGreen || earlier?.currentStepIndex === currentStepIndex)) return true;
  }
  return false;
}
