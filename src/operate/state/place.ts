// What the author of a command saw, and whether the Rollout is still there.

import { z } from 'zod';
import { configKey, entryFor } from '../../api/config.ts';
import { safeHash } from '../../api/hash.ts';
import { describeRef, type Ref } from '../../api/kinds.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isObserved } from '../../api/status-format.ts';
import { isSettling } from '../../core/model/config.ts';
import { recordedStep, stepsOf } from '../../core/model/strategy.ts';
import { type Originals, observedOriginals, unseenUndo } from '../../status/config.ts';
import { isPaused } from '../../status/in-place.ts';
import type { SeenWorkload } from '../../status/pod-owner.ts';
import {
  causeOf,
  isHeldByCrashes,
  isInconclusive,
  isInvalid,
  mayHaveNewTemplate,
  stepOf,
} from '../../status/update.ts';
import { snapshottedIn } from '../../workloads/config/references.ts';
import { undoOf } from '../../workloads/config/undo.ts';
import { templateDigest } from '../../workloads/template.ts';
import { appliedTemplateOf } from './objects.ts';
import { Refusal } from './refusal.ts';

const flag = z.stringbool({ truthy: ['1'], falsy: ['0'] });

const placeSchema = z.object({
  /** The revision that the status names. */
  podHash: z.string(),
  /** Empty if it is in a workload that was not read. */
  template: z.string(),
  attempt: z.string(),
  /** The status was behind the template or a retry, so the revision and attempt that the author meant had yet to start. */
  early: flag,
  steps: z.string(),
  step: z.string(),
  aborted: flag,
  paused: flag,
  invalid: flag,
  /** `held` or `paused` by the crash guard, or empty. */
  crashing: z.string(),
  /** Tells one inconclusive outcome from the next. Empty if there is none. */
  inconclusive: z.string(),
  /** Stands for the originals' resourceVersions, and so says nothing of their content. Empty if one is not known. */
  config: z.string().default(''),
  /** The number of the revision whose configuration an undo has brought back, or empty. */
  undo: z.string().default(''),
});

export type Place = z.infer<typeof placeSchema>;

const FIELDS = placeSchema.keyof().options;
/** The rest are written only for an early place that has them, since any other has its configuration in its pod hash. */
const USUAL_FIELDS = FIELDS.slice(0, FIELDS.indexOf('config'));

/** One respect in which a Rollout may have moved on. It gives the words for the change, if there is one. */
export type Change = (seen: Place, found: Place, rollout: Rollout) => string | undefined;

export function placeOf(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): Place {
  const { spec, status = {} } = rollout;
  const template = workload ? appliedTemplateOf(workload) : spec.template;
  const inconclusive = status.pauseConditions?.find(isInconclusive);
  return {
    // A first deploy that a policy holds has no pod hash in the status but the one that its candidate begins with.
    podHash: status.currentPodHash ?? status.serin?.policy?.candidate?.split('/')[0] ?? '',
    template: isRecord(template) ? templateDigest(template).slice(-12) : '',
    // Only a Rollout with analyses counts its attempts, and the time alone cannot tell two in one second apart.
    attempt: safeHash(`${status.serin?.attempt} ${status.duration?.rolloutStartedAt}`),
    early: mayHaveNewTemplate(rollout, workload, originals) || (!status.abort && Boolean(status.abortedAt)),
    steps: safeHash(JSON.stringify(stepsOf(rollout))),
    step: String(recordedStep(rollout)),
    aborted: status.abort === true,
    paused: isPaused(rollout, workload),
    invalid: isInvalid(rollout),
    crashing: status.serin?.guard?.paused ? 'paused' : isHeldByCrashes(rollout) ? 'held' : '',
    inconclusive: inconclusive ? safeHash(`${inconclusive.startTime}`) : '',
    config: isRecord(template) ? versionsOf(rollout, template, originals) : '',
    undo: String(undoOf(rollout)?.revision ?? ''),
  };
}

/** The status speaks for an original that was not read, unless the controller has yet to look at the apply. */
function versionsOf(rollout: Rollout, template: PodTemplate, originals: Originals = []): string {
  const observed = isObserved(rollout) || isSettling(rollout) ? observedOriginals(rollout) : [];
  const versions = snapshottedIn(template, rollout.spec.config).map((each) => [
    configKey(each),
    entryFor(originals, each)?.version ?? entryFor(observed, each)?.version,
  ]);
  return versions.length > 0 && !versions.flat().includes(undefined) ? safeHash(JSON.stringify(versions)) : '';
}

/** One word, which is safe in a shell and a URL. */
export function formatPlace(place: Place): string {
  const fields = place.early && (place.config || place.undo) ? FIELDS : USUAL_FIELDS;
  return fields.map((field) => (typeof place[field] === 'boolean' ? Number(place[field]) : place[field])).join('/');
}

export function parsePlace(text: string): Place {
  const parts = text.split('/');
  const { data } = placeSchema.safeParse(Object.fromEntries(FIELDS.map((field, i) => [field, parts[i]])));
  if (data && [USUAL_FIELDS.length, FIELDS.length].includes(parts.length)) return data;
  throw new Refusal('invalid', 'That is not a place. Give the `place` of `serin status -o json`, as it is.');
}

/** Rejects with the first of `changes` that has come about. */
export function mustBeAt(seen: Place, found: Place, rollout: Rollout, ref: Ref, changes: readonly Change[]): void {
  const change = changes.map((each) => each(seen, found, rollout)).find(Boolean);
  if (change)
    throw new Refusal('moved', `${describeRef(ref)} has moved on: ${change}. Nothing was changed; look at it again.`);
}

export const newRevision: Change = (seen, found) => {
  if (seen.podHash !== found.podHash && !seen.early) return 'another revision has started';
  const comparable = seen.template !== '' && found.template !== '';
  return comparable && seen.template !== found.template ? 'its pod template has changed' : undefined;
};

/** Once its revision has started, `newRevision` tells of it, but not to an author who came early. */
export const newConfig: Change = (seen, found, rollout) => {
  if (seen.early ? found.undo !== '' && found.undo !== seen.undo : unseenUndo(rollout)) return 'someone has undone it';
  if (!seen.early) return isSettling(rollout) ? 'its configuration has changed' : undefined;
  const comparable = seen.config !== '' && found.config !== '';
  return comparable && seen.config !== found.config ? 'its configuration has been written again' : undefined;
};

export const newAttempt: Change = (seen, found) => {
  if (seen.early) return undefined;
  if (seen.aborted && !found.aborted) return 'the update is no longer aborted';
  return seen.attempt === found.attempt ? undefined : 'the update has started again';
};

/** Also stops an author who came early, and so saw no step of this attempt. */
export const newStep: Change = (seen, found, rollout) => {
  if (seen.steps !== found.steps) return 'its steps have been edited';
  if (seen.podHash !== found.podHash) return 'another revision has started';
  if (seen.attempt !== found.attempt) return 'the update has started again';
  if (seen.step === found.step) return undefined;
  const { index = 0, count = 0 } = stepOf(rollout) ?? {};
  return index < count ? `it is now at step ${index + 1} of ${count}` : 'it has passed that step';
};

export const newAbort: Change = (seen, found, rollout) => {
  if (!found.aborted || (seen.aborted && seen.podHash === found.podHash && seen.attempt === found.attempt))
    return undefined;
  const cause =
    causeOf(rollout) ??
    /RolloutAborted: Rollout aborted update to revision \d+: ([^;]+)/.exec(rollout.status?.message ?? '')?.[1];
  return `the update has been aborted${cause ? ` (${cause})` : ''}`;
};

export const newHold: Change = (seen, found) => {
  if (found.paused && !seen.paused) return 'someone has paused it';
  if (found.invalid && !seen.invalid) return 'its spec has become invalid';
  if (found.crashing && found.crashing !== seen.crashing) return 'its pods have crashed';
  return found.inconclusive && found.inconclusive !== seen.inconclusive ? 'an analysis was inconclusive' : undefined;
};

/** A promote that was meant for a hold must not fall on the gate behind it. */
export const liftedHold: Change = (seen, found) => {
  if (seen.paused && !found.paused) return 'someone has resumed it';
  if (seen.crashing && !found.crashing) return 'its crashes hold it no longer';
  return seen.inconclusive && !found.inconclusive ? 'someone has promoted it' : undefined;
};
