// People's commands. They patch the fields that Argo Rollouts' plugin does, so they work under either controller.
// A `place` is a summary's, and says what the command's author saw. Without one, that is the Rollout as it is first read.

import { isOutcome } from '../api/analysis.ts';
import type { Experiment } from '../api/experiment.ts';
import { replacesPods } from '../api/in-place/rollout.ts';
import { describeRef, type Ref } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import { timestampInSeconds } from '../api/time.ts';
import type { Cluster } from '../cluster/port.ts';
import { neverDowngrades } from '../core/model/replacement.ts';
import { isAnyUnread } from '../status/config.ts';
import { deploymentHold } from '../status/in-place.ts';
import { hasCandidate, isAborted, isUpdating, mayHaveNewTemplate } from '../status/update.ts';
import { command, type Reading, type Result, type Verdict } from './command.ts';
import { despiteOriginals } from './config/read.ts';
import { NO_UPDATE, passAllGates, passGate, type Timing } from './promotion.ts';
import { readObject } from './read.ts';
import {
  type Change,
  formatPlace,
  liftedHold,
  newAbort,
  newAttempt,
  newConfig,
  newHold,
  newRevision,
  newStep,
} from './state/place.ts';
import { mustHavePolicies, Refusal } from './state/refusal.ts';

export const NOTHING_TO_ABORT: string = `${NO_UPDATE}; to go back to an earlier revision, undo`;

/** What stops any command that lets an update go on. */
const ONWARD: readonly Change[] = [newRevision, newConfig, newAbort, newAttempt, newHold];

/** A Deployment that is paused goes on holding the update, and the note says so. */
function endHold({ workload }: Reading): Verdict {
  return { patch: { spec: { paused: false } }, note: deploymentHold(workload) };
}

/**
 * Passes one gate: `spec.paused`, or else the inconclusive analysis, pause or step that the Rollout is at. Given `timing`,
 * it also rejects if it follows another promote too closely to be meant for the next gate.
 */
export function promote(cluster: Cluster, ref: Ref, place?: string, timing?: Timing): Promise<Result> {
  return release(cluster, ref, place, [...ONWARD, newStep, liftedHold], (reading) => passGate(reading, timing));
}

/** Skips every remaining step, also after an abort that its author saw. `fromAnyStep` is for an author who named no step. */
export function promoteFull(
  cluster: Cluster,
  ref: Ref,
  place?: string,
  fromAnyStep: boolean = !place,
): Promise<Result> {
  return release(cluster, ref, place, fromAnyStep ? ONWARD : [...ONWARD, newStep], passAllGates);
}

/** The status and `spec.paused` cannot be written at once. The hold goes last, and only from the same revision. */
async function release(
  cluster: Cluster,
  ref: Ref,
  place: string | undefined,
  changes: readonly Change[],
  decide: (reading: Reading) => Verdict,
): Promise<Result> {
  let held: string | undefined;
  const result = await command(cluster, ref, place, changes, (reading) => {
    held = reading.rollout.spec.paused ? formatPlace(reading.seen) : undefined;
    return decide(reading);
  });
  if (held === undefined) return result;
  const { object, note } = await command(cluster, ref, held, [newRevision, newConfig, newAbort], endHold);
  return { object, changed: true, note: note ?? (result.changed ? result.note : undefined) };
}

/** A hold harms no revision, so it is for whichever is there. */
export async function pause(cluster: Cluster, ref: Ref): Promise<Result> {
  mustHavePolicies(await readObject<Rollout>(cluster, ref), ref, 'paused');
  return { object: await cluster.patch(ref, { spec: { paused: true } }), changed: true };
}

/** Clears `spec.paused`, and nothing else. */
export function resume(cluster: Cluster, ref: Ref, place?: string): Promise<Result> {
  return command(cluster, ref, place, ONWARD, (reading) => {
    if (reading.rollout.spec.paused) return endHold(reading);
    const hold = deploymentHold(reading.workload);
    if (hold) throw new Refusal('invalid', `${describeRef(ref)} was not resumed: ${hold}.`);
    return { note: 'it was not paused by hand' };
  });
}

/**
 * No step, hold or fault stops it. If the template or configuration has yet to become a revision, the abort is for that.
 * `ofAnyConfig` is for an author who named no place, and may have applied a change that the status shows only a moment later.
 */
export function abort(cluster: Cluster, ref: Ref, place?: string, ofAnyConfig: boolean = !place): Promise<Result> {
  const changes = [newRevision, newAttempt, ...(ofAnyConfig ? [] : [newConfig])];
  return command(despiteOriginals(cluster), ref, place, changes, ({ rollout, workload, originals }) => {
    mustHavePolicies(rollout, ref, 'aborted');
    const { abort: aborted, promoteFull: promoted } = rollout.status ?? {};
    // The controller reads the originals afresh before it clears an abort, so it can judge for an author who may not read them.
    const early = mayHaveNewTemplate(rollout, workload, originals) || isAnyUnread(originals);
    const applied = rollout.spec.config ? 'the template and configuration as they stand' : 'the template as it stands';
    if (!early && !hasCandidate(rollout)) return { note: NOTHING_TO_ABORT };
    // An abort that has its time is an old one to the controller, which a new template or a full promotion ends.
    const anew = early || !aborted || promoted;
    return {
      patch: { status: { abort: true, ...(anew && { abortedAt: null }), ...(promoted && { promoteFull: null }) } },
      request: anew ? { command: 'abort' } : undefined,
      note: hasCandidate(rollout) ? undefined : `no update has started yet; the abort is for ${applied}`,
    };
  });
}

export function retry(cluster: Cluster, ref: Ref, place?: string): Promise<Result> {
  return command(cluster, ref, place, ONWARD, ({ rollout, workload }) => {
    mustHavePolicies(rollout, ref, 'retried');
    if (!rollout.status?.abort) return { note: 'it is not aborted' };
    return { patch: { status: { abort: false } }, request: { command: 'retry' }, note: deploymentHold(workload) };
  });
}

/** Replaces the pods that are older than `at`, from then on. */
export function restart(cluster: Cluster, ref: Ref, at: number, place?: string): Promise<Result> {
  return command(cluster, ref, place, [newRevision], ({ rollout }) => {
    mustHavePolicies(rollout, ref, 'restarted');
    const waits = replacesPods(rollout) && isUpdating(rollout) && (!isAborted(rollout) || neverDowngrades({ rollout }));
    return {
      patch: { spec: { restartAt: timestampInSeconds(at) } },
      note: waits ? 'the restart waits for the update to end' : undefined,
    };
  });
}

/** Ends an AnalysisRun or an Experiment early. */
export async function terminate(cluster: Cluster, ref: Ref): Promise<Result> {
  const object = await readObject<Experiment>(cluster, ref);
  const phase = object.status?.phase;
  if (isOutcome(phase)) return { object, changed: false, note: `it has already ended as ${phase}` };
  return { object: await cluster.patch(ref, { spec: { terminate: true } }), changed: true };
}

/** Clears the status, which starts it again. */
export async function retryExperiment(cluster: Cluster, ref: Ref): Promise<Result> {
  await readObject(cluster, ref);
  return { object: await cluster.patch(ref, { status: null }), changed: true };
}
