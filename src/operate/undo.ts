// Puts back what an earlier revision ran: its pod template and, where the Rollout takes snapshots, its configuration.

import { describeRef, type Ref } from '../api/kinds.ts';
import type { KubeObject, PodTemplate } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Clock, systemClock } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import { isMissed, mayHaveNewConfig, observedOriginals, unseenUndo } from '../status/config.ts';
import { deploymentHold } from '../status/in-place.ts';
import { hasRestoreMark, podOwnerOf, restoresTemplate } from '../status/pod-owner.ts';
import { isAborted } from '../status/update.ts';
import type { ReferencedWorkload } from '../workloads/referenced.ts';
import { type Result, unlessChanged, untilNoConflict } from './command.ts';
import { withOriginals } from './config/read.ts';
import { type ConfigReturn, configReturn, undoPatch } from './config/undo.ts';
import { submittedTemplate } from './history.ts';
import { isUnpromoted, withNumber } from './past.ts';
import { readRevisions } from './read.ts';
import { type RolloutObjects, resolved, templateOfWorkload, workloadIn } from './state/objects.ts';
import { mustBeAt, newConfig, newRevision, type Place, parsePlace, placeOf } from './state/place.ts';
import { Refusal } from './state/refusal.ts';
import { hasTemplate, type Kept, revisionsIn } from './state/revisions.ts';
import { holderOf, templatePatch } from './template-holder.ts';
import { revisionsAmong, type WayBack, wayBack } from './way-back.ts';

/** Default: the revision before the current. Only another template or configuration stops it. */
export async function undo(
  cluster: Cluster,
  ref: Ref,
  toRevision?: number,
  place?: string,
  clock: Pick<Clock, 'now'> = systemClock,
): Promise<Result> {
  return (await putBack(cluster, ref, { toRevision, place, clock })).result;
}

interface Undo {
  toRevision?: number | undefined;
  place?: string | undefined;
  clock: Pick<Clock, 'now'>;
  /** The steps will be skipped, so a revision that was never promoted must be asked for by its number. */
  full?: boolean;
}

export interface Undone {
  result: Result;
  revision: number;
  way: WayBack;
  /** Where the write left the Rollout. Undefined if nothing was written. */
  left?: Place | undefined;
  /** The hash that the status is to name, if the undo brings back copies of all the configuration. */
  hash?: string | undefined;
  /** The clauses of the result's note that are about the configuration. */
  configNotes: string[];
}

const WAYS: Record<WayBack, string> = {
  stable: '',
  direct: '',
  steps: ', which will run the steps',
  aborted: ', whose update stays aborted until it is retried',
};

/** An undo, with what its caller needs to go on from there. */
export function putBack(cluster: Cluster, ref: Ref, { toRevision, place, clock, full }: Undo): Promise<Undone> {
  let target: Kept | undefined;
  let seen: Place | undefined;
  return untilNoConflict(async () => {
    if (place !== undefined) seen ??= parsePlace(place);
    const objects = await withOriginals(cluster, await readRevisions(cluster, ref));
    const [rollout, workload] = [objects.subject, workloadIn(objects)];
    const holder = await holderOf(cluster, ref, objects);
    const kept = revisionsIn(objects);
    const revisions = revisionsAmong(objects, kept);
    const current = currentAmong(kept, objects, revisions.current.object);
    if (!target) {
      // Chosen once, or two people's undos at the same moment would cancel out.
      target = chooseRevision(ref, kept, current, toRevision || restoredNumber(rollout, kept, current));
      if (full && !toRevision) mustHaveBeenPromoted(ref, target, kept, rollout);
    }
    const [revision, hash] = [target.number, target.hash];
    const hasCopies = target.copies.length > 0;
    const unchanged = (what: string, configNotes: string[] = []): Undone => {
      const note = [`its ${what} of revision ${revision}`, ...configNotes].join('; ');
      const way = wayBack(rollout, revisions, hash, clock.now());
      return { result: { object: holder.object, changed: false, note }, revision, way, configNotes };
    };
    if (target.object.metadata.uid === current?.object.metadata.uid)
      return unchanged(hasCopies ? 'template and configuration are already those' : 'template is already that');
    const found = placeOf(rollout, workload, objects.originals);
    seen ??= found;
    mustBeAt(seen, found, rollout, ref, [newRevision, newConfig]);

    const config = await configReturn(cluster, objects, target, current);
    // The stored template has defaults, which a GitOps tool would take for drift.
    const keepsTemplate = (hasCopies || rollout.spec.config) && hasTemplate(target, templateOfWorkload(holder));
    const template = keepsTemplate ? undefined : submittedTemplate(target);
    const written = await write(cluster, ref, rollout, holder, template, config, hash === rollout.status?.stableRS);
    if (!written) return unchanged('template is already that', config.notes);
    const isWhole = config.unrecorded.length === 0;
    const way = wayBack(rollout, revisions, hash, clock.now(), isWhole);
    // The answer to the write has the template as it was stored, which a webhook may have changed.
    const left = placeOf({ ...rollout, metadata: written.rollout.metadata }, written.holder, objects.originals);
    const reminder =
      hasRestoreMark(holder.object) && 'revert your manifest too, or its next apply starts the aborted update again';
    const clauses = [
      `returning to revision ${revision}${WAYS[way]}`,
      deploymentHold(holder),
      reminder,
      ...config.notes,
    ];
    const object = template ? written.holder.object : written.rollout;
    const result = { object, changed: true, note: clauses.filter(Boolean).join('; ') };
    const isKnown = isWhole && config.copies.length > 0;
    return { result, revision, way, left, hash: isKnown ? hash : undefined, configNotes: config.notes };
  });
}

/** The revision of what is applied, if it has one yet. Revisions can share a template, so that alone does not tell. */
function currentAmong(kept: Kept[], objects: RolloutObjects, byTemplate?: KubeObject): Kept | undefined {
  const rollout = objects.subject;
  const workload = workloadIn(objects);
  if (podOwnerOf(workload)) return kept.find(({ hash }) => hash === workload?.appliedHash);
  const undone = unseenUndo(rollout);
  const returning = undone && withNumber(kept, undone.revision);
  if (returning && hasTemplate(returning, resolved(objects).spec.template)) return returning;
  const lacksOriginal = observedOriginals(rollout).some((each) => isMissed(rollout, each));
  if (lacksOriginal || mayHaveNewConfig(rollout, objects.originals)) return undefined;
  return kept.find((each) => each.object === byTemplate);
}

/** A DaemonSet's abort returns to the stable and asks for an undo to end it, so that must not start any other revision. */
function restoredNumber(rollout: Rollout, kept: Kept[], current: Kept | undefined): number | undefined {
  const { stableRS, currentPodHash } = rollout.status ?? {};
  const isRestored = restoresTemplate(rollout) && isAborted(rollout) && current?.hash === currentPodHash;
  return isRestored ? kept.find(({ hash }) => hash === stableRS)?.number : undefined;
}

/** Gives both objects as they were left, or undefined if there was nothing to write. */
async function write(
  cluster: Cluster,
  ref: Ref,
  rollout: Rollout,
  holder: ReferencedWorkload,
  next: PodTemplate | undefined,
  config: ConfigReturn,
  isStable: boolean,
): Promise<{ rollout: Rollout; holder: ReferencedWorkload } | undefined> {
  const present = templateOfWorkload(holder) ?? {};
  const change = next && templatePatch(holder, next, isStable);
  const annotation = undoPatch(rollout, config, next ?? present);
  if (!change)
    return annotation && { rollout: await cluster.patch<Rollout>(ref, unlessChanged(rollout, annotation)), holder };

  const isOwn = holder.object === rollout;
  // Someone who may change only the workload must not leave the old template with the new configuration.
  if (annotation && !isOwn) await cluster.dryRun(ref, annotation);
  const patch = unlessChanged(holder.object, { ...change, ...(isOwn && annotation) });
  const stored = { ref: holder.ref, object: await cluster.patch<ReferencedWorkload['object']>(holder.ref, patch) };
  const left = isOwn ? (stored.object as Rollout) : rollout;
  // The annotation names the template as it was stored, so an own one is written again only if a webhook has changed that.
  const rest = undoPatch(left, config, templateOfWorkload(stored) ?? {});
  try {
    return { rollout: rest ? await cluster.patch<Rollout>(ref, rest) : left, holder: stored };
  } catch (error) {
    const cause = (error as Error).message.replace(/\.$/, '');
    const half = `${describeRef(holder.ref)} was given the template of revision ${config.revision}, but its configuration was not put back`;
    throw new Error(`${half}: ${cause}. Undo again, with --to-revision ${config.revision}.`);
  }
}

function mustHaveBeenPromoted(ref: Ref, target: Kept, kept: Kept[], rollout: Rollout): void {
  if (!isUnpromoted(target, kept, rollout)) return;
  const stable = kept.find((each) => each.hash === rollout.status?.stableRS);
  const cause = `Revision ${target.number} of ${describeRef(ref)}, the one before the current, was not promoted`;
  const hint = stable ? `; the stable one is ${stable.number}` : '';
  throw new Refusal('invalid', `${cause}, so nothing was changed. Name a revision with --to-revision${hint}.`);
}

function chooseRevision(ref: Ref, revisions: Kept[], current?: Kept, number?: number): Kept {
  const kept = revisions.toSorted((a, b) => a.number - b.number);
  const chosen = number ? withNumber(kept, number) : kept.findLast((each) => each !== current);
  if (chosen) return chosen;
  const wanted = number ? `revision ${number}` : 'earlier revision';
  const known = number && kept.length > 0 ? ` Choose one of: ${kept.map((each) => each.number).join(', ')}.` : '';
  throw new Refusal('invalid', `${describeRef(ref)} has no ${wanted} to go back to.${known}`);
}
