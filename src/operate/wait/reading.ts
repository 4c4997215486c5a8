// One look at a Rollout, by someone who waits for a revision of it.

import type { Ref } from '../../api/kinds.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { hasStatus } from '../../cluster/port.ts';
import type { Originals } from '../../status/config.ts';
import type { SeenWorkload } from '../../status/pod-owner.ts';
import { isInvalid, revisionNumberOf, unseenSpec } from '../../status/update.ts';
import { generationOf, workloadRef } from '../../workloads/referenced.ts';
import { withOriginals } from '../config/read.ts';
import { type Reader, readRevisions, readRolloutAlone } from '../read.ts';
import { type RolloutObjects, resolved, runnerOf, workloadIn } from '../state/objects.ts';
import { type Kept, revisionsIn } from '../state/revisions.ts';

export interface Reading {
  rollout: Rollout;
  workload: SeenWorkload | undefined;
  originals: Originals | undefined;
  /** The workload, if the reader may not see it. */
  denied: Ref | undefined;
  /** As it was applied. Undefined if it is in an object that was not read. */
  template: PodTemplate | undefined;
  /** The status answers the spec and the workload as they were read, if only to call them invalid. */
  observed: boolean;
  /** The template's pod hash, once the status names it. */
  hash: string | undefined;
  /** From the Rollout's annotation, which Serin writes just after the status, and Argo Rollouts just before it. */
  number: number;
  /** What has an object for each revision: `ReplicaSet` or `ControllerRevision`. */
  keptAs: string;
  /** Its revisions. Undefined unless they were needed and may be listed. */
  kept?: Kept[] | undefined;
}

/** Most waits need the Rollout alone, so its revisions are listed only when `needsPast` says so. */
export async function read(reader: Reader, ref: Ref, needsPast: (reading: Reading) => boolean): Promise<Reading> {
  const reading = readingOf(await withOriginals(reader, await readRolloutAlone(reader, ref)));
  if (!needsPast(reading)) return reading;
  try {
    const objects = await readRevisions(reader, ref);
    return { ...reading, kept: revisionsIn(objects) };
  } catch (error) {
    if (hasStatus(error, 403)) return reading;
    throw error;
  }
}

function readingOf(objects: RolloutObjects): Reading {
  const [rollout, workload] = [objects.subject, workloadIn(objects)];
  const ref = workloadRef(rollout);
  const { template } = resolved(objects).spec;
  // The workload comes by a watch of its own, so the status may speak of a template that has yet to arrive here.
  const isAhead = Number(rollout.status?.workloadObservedGeneration) > Number(generationOf(workload));
  const observed = !unseenSpec(rollout, workload, objects.originals) && (!isAhead || isInvalid(rollout));
  return {
    rollout,
    workload,
    originals: objects.originals,
    denied: ref && objects.denied.includes(ref.kind.kind) ? ref : undefined,
    keptAs: runnerOf(objects).kind.kind,
    template: isRecord(template) ? template : undefined,
    observed,
    hash: observed && !isInvalid(rollout) ? rollout.status?.currentPodHash : undefined,
    number: revisionNumberOf(rollout) ?? 0,
  };
}
