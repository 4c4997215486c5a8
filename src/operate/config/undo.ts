// The part of an undo that brings back a revision's ConfigMaps and Secrets, and what the person must know of it.

import { type ConfigName, describeConfig, entryFor, isSnapshotted } from '../../api/config.ts';
import { describeRef, ROLLOUT, refTo } from '../../api/kinds.ts';
import { UNDO } from '../../api/labels.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject, PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Cluster } from '../../cluster/port.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { COPY_LOST } from '../../core/model/config.ts';
import { contentDigest, copyName, outlineOf } from '../../workloads/config/copies.ts';
import { type Copy, hasCopy } from '../../workloads/config/record.ts';
import { snapshottedIn } from '../../workloads/config/references.ts';
import { type Undo, undoOf } from '../../workloads/config/undo.ts';
import { templateDigest } from '../../workloads/template.ts';
import type { Revision } from '../../workloads/workload.ts';
import { type RolloutObjects, workloadIn } from '../state/objects.ts';
import { Refusal } from '../state/refusal.ts';
import { applierOf } from './applier.ts';
import { readConfig } from './read.ts';

export interface ConfigReturn {
  revision: number;
  digest: string | undefined;
  /** Those that are to stand in for the originals. */
  copies: Copy[];
  /** The snapshotted objects of which the revision has no content on record. */
  unrecorded: ConfigName[];
  /** Clauses for the command's note. */
  notes: string[];
}

/** `applied` is the revision that what is applied has started, if that is known. Rejects if a copy is gone. */
export async function configReturn(
  reader: Pick<Cluster, 'get'>,
  objects: RolloutObjects,
  target: Revision,
  applied: Revision | undefined,
): Promise<ConfigReturn> {
  const rollout = objects.subject;
  const { config } = rollout.spec;
  const revision = target.number;
  const copies = target.copies.filter((each) => isSnapshotted(config, each));
  const live = target.copies.filter((each) => !copies.includes(each));
  const unrecorded = snapshottedIn(target.submittedTemplate(), config).filter((each) => !entryFor(copies, each));
  // After an undo, the current revision's copies say nothing of the originals.
  const known = undoOf(rollout) ? [] : (applied?.copies ?? []);
  const standIns = await Promise.all(copies.map((copy) => standInOf(reader, rollout, revision, copy, known)));
  const differing = standIns.flatMap((each) => each ?? []);
  const applier = applierOf([...differing.map(({ original }) => original), workloadIn(objects)?.object, rollout]);
  const notes = [
    differing.length > 0 &&
      `its pods get what revision ${revision} had of ${listed(differing)}, and not what is applied, until the template or the configuration next changes`,
    differing.length > 0 &&
      (applier ? `revert the change in ${applier} too` : 'to keep that, apply the old content too'),
    unrecorded.length > 0 &&
      `revision ${revision} has no content on record of ${listed(unrecorded)}, so its pods get what is applied`,
    live.length > 0 && `spec.config no longer takes snapshots of ${listed(live)}, so its pods get what is applied`,
  ];
  return { revision, digest: target.digest, copies, unrecorded, notes: notes.filter((each) => each !== false) };
}

/** The patch of the Rollout for an undo that leaves this template. Undefined if there is nothing to write. */
export function undoPatch(
  rollout: Rollout,
  { revision, digest, copies }: ConfigReturn,
  template: PodTemplate,
): MergePatch | undefined {
  const left = templateDigest(template);
  const undo: Undo = { revision, template: left, submitted: digest === left ? undefined : digest, copies };
  const text = copies.length > 0 ? JSON.stringify(undo) : undefined;
  if (text === rollout.metadata.annotations?.[UNDO]) return undefined;
  return { metadata: { annotations: { [UNDO]: text ?? null } } };
}

interface StandIn extends ConfigName {
  original: KubeObject | undefined;
}

/** Undefined if the original has the copy's content. It is taken to differ where that cannot be told. */
async function standInOf(
  reader: Pick<Cluster, 'get'>,
  rollout: Rollout,
  revision: number,
  copy: Copy,
  applied: readonly Copy[],
): Promise<StandIn | undefined> {
  if (hasCopy(applied, copy)) return undefined;
  const { kind, name } = copy;
  const [kept, found] = await Promise.all([
    readConfig(reader, rollout, { kind, name: copy.copy }),
    readConfig(reader, rollout, copy),
  ]);
  const original = typeof found === 'string' ? undefined : outlineOf(found);
  // The controller can then make the copy again, should it be gone.
  if (original && copyName(rollout.metadata.name, copy, original) === copy.copy) return undefined;
  const isReportedLost = conditionOf(rollout.status?.conditions, COPY_LOST)?.message?.includes(copy.copy);
  if (kept === 'gone' || (kept === 'denied' && isReportedLost)) {
    const cause = `${copy.copy}, revision ${revision}'s copy of ${describeConfig(copy)}, is gone`;
    const fix = 'Apply that content yourself, or name another revision with --to-revision.';
    throw new Refusal('invalid', `${describeRef(refTo(ROLLOUT, rollout))} was not changed: ${cause}. ${fix}`);
  }
  if (kept !== 'denied' && original?.digest === contentDigest(kept)) return undefined;
  return { kind, name, original: typeof found === 'string' ? undefined : found };
}

function listed(objects: readonly ConfigName[]): string {
  return objects.map(describeConfig).join(', ');
}
