// The commands that start an update by editing the pod template, in the Rollout or in the workload that it refers to.
import { describeRef, type Ref } from '../api/kinds.ts';
import { diff } from '../api/merge-patch.ts';
import type { Container, KubeObject, PodTemplate, ReplicaSet } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Clock, systemClock } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import { revisionsOf } from '../core/observe/revisions.ts';
import { holding } from '../plan/workload.ts';
import { type ReferencedWorkload, workloadRef } from '../workloads/referenced.ts';
import { type Result, unlessChanged, untilNoConflict } from './command.ts';
import { submittedTemplate } from './history.ts';
import { isUnpromoted, withNumber } from './past.ts';
import { readObject, readRevisions, readRolloutAlone } from './read.ts';
import { deploymentHold } from './state/in-place.ts';
import { type RolloutObjects, resolved, snapshotOf, templateOfWorkload, workloadIn } from './state/objects.ts';
import { mustBeAt, newRevision, type Place, parsePlace, placeOf } from './state/place.ts';
import { Refusal } from './state/refusal.ts';
import { hashOf, replicaSetsIn, revisionNumber } from './state/revisions.ts';
import { type WayBack, wayBack } from './way-back.ts';

/**
 * `images` maps names of containers, or `*` for all of them, to images. Init containers count. With a
 * `place`, it rejects if the template has changed since.
 */
export function setImage(
  cluster: Cluster,
  ref: Ref,
  images: ReadonlyMap<string, string>,
  place?: string,
): Promise<Result> {
  return untilNoConflict(async () => {
    const objects = await readRolloutAlone(cluster, ref);
    if (place !== undefined) mustHaveTemplate(parsePlace(place), objects, ref);
    const holder = await holderOf(cluster, ref, objects);
    const template = templateOfWorkload(holder) ?? {};
    const { containers, initContainers } = template.spec ?? {};
    const names = [...(initContainers ?? []), ...(containers ?? [])].map(({ name }) => name);
    const unknown = [...images.keys()].find((name) => name !== '*' && !names.includes(name));
    if (unknown !== undefined) {
      const known = names.length > 0 ? `Choose one of: ${names.join(', ')}.` : 'It has none.';
      throw new Refusal('invalid', `${describeRef(holder.ref)} has no container ${JSON.stringify(unknown)}. ${known}`);
    }
    const updated = (container: Container): Container => ({
      ...container,
      image: images.get(container.name ?? '') ?? images.get('*') ?? container.image,
    });
    const spec = {
      ...template.spec,
      containers: containers?.map(updated),
      initContainers: initContainers?.map(updated),
    };
    return replaceTemplate(cluster, holder, { ...template, spec }, 'it already has that image');
  });
}

/** Puts back the template of a revision. Default: the one before the current. Only another template stops it. */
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

interface Undone {
  result: Result;
  revision: number;
  way: WayBack;
  /** Where the write left the Rollout. Undefined if nothing was written. */
  left?: Place | undefined;
}

const WAYS: Record<WayBack, string> = {
  stable: '',
  direct: '',
  steps: ', which will run the steps',
  aborted: ', whose update stays aborted until it is retried',
};

/** An undo, with what its caller needs to go on from there. */
export function putBack(cluster: Cluster, ref: Ref, { toRevision, place, clock, full }: Undo): Promise<Undone> {
  let target: ReplicaSet | undefined;
  let seen: Place | undefined;
  return untilNoConflict(async () => {
    if (place !== undefined) seen ??= parsePlace(place);
    const objects = await readRevisions(cluster, ref);
    const [rollout, workload] = [objects.subject, workloadIn(objects)];
    const holder = await holderOf(cluster, ref, objects);
    const replicaSets = replicaSetsIn(objects);
    const revisions = revisionsOf(snapshotOf(objects, replicaSets), resolved(objects), workload);
    if (!target) {
      // Chosen once, or two people's undos at the same moment would cancel out.
      target = chooseRevision(ref, replicaSets, revisions.current.object, toRevision);
      if (full && !toRevision) mustHaveBeenPromoted(ref, target, replicaSets, rollout);
    }
    const revision = revisionNumber(target);
    const way = wayBack(rollout, revisions, hashOf(target), clock.now());
    const already = `its template is already that of revision ${revision}`;
    if (target.metadata.uid === revisions.current.object?.metadata.uid)
      return { result: { object: holder.object, changed: false, note: already }, revision, way };
    seen ??= placeOf(rollout, workload);
    mustHaveTemplate(seen, objects, ref);
    const result = await replaceTemplate(cluster, holder, submittedTemplate(target), already);
    if (!result.changed) return { result, revision, way };
    // The answer to the write has the template as it was stored, which a webhook may have changed.
    const left = placeOf(rollout, { ref: holder.ref, object: result.object as ReferencedWorkload['object'] });
    const note = [`returning to revision ${revision}${WAYS[way]}`, result.note].filter(Boolean).join('; ');
    return { result: { ...result, note }, revision, way, left };
  });
}

function mustHaveBeenPromoted(ref: Ref, target: ReplicaSet, kept: ReplicaSet[], rollout: Rollout): void {
  if (!isUnpromoted(target, kept, rollout)) return;
  const stable = kept.find((each) => hashOf(each) === rollout.status?.stableRS);
  const cause = `Revision ${revisionNumber(target)} of ${describeRef(ref)}, the one before the current, was not promoted`;
  const hint = stable ? `; the stable one is ${revisionNumber(stable)}` : '';
  throw new Refusal('invalid', `${cause}, so nothing was changed. Name a revision with --to-revision${hint}.`);
}

function mustHaveTemplate(seen: Place, objects: RolloutObjects, ref: Ref): void {
  mustBeAt(seen, placeOf(objects.subject, workloadIn(objects)), objects.subject, ref, [newRevision]);
}

function chooseRevision(ref: Ref, replicaSets: ReplicaSet[], current?: KubeObject, number?: number): ReplicaSet {
  const kept = replicaSets.toSorted((a, b) => revisionNumber(a) - revisionNumber(b));
  const chosen = number ? withNumber(kept, number) : kept.findLast((each) => each !== current);
  if (chosen) return chosen;
  const wanted = number ? `revision ${number}` : 'earlier revision';
  const known = number && kept.length > 0 ? ` Choose one of: ${kept.map(revisionNumber).join(', ')}.` : '';
  throw new Refusal('invalid', `${describeRef(ref)} has no ${wanted} to go back to.${known}`);
}

/** The object that has the template. A workload that was not found is asked for again, for the reason. */
async function holderOf(cluster: Cluster, ref: Ref, objects: RolloutObjects): Promise<ReferencedWorkload> {
  const workload = workloadRef(objects.subject);
  if (!workload) return { ref, object: objects.subject as ReferencedWorkload['object'] };
  return (
    workloadIn(objects) ?? { ref: workload, object: await readObject<ReferencedWorkload['object']>(cluster, workload) }
  );
}

async function replaceTemplate(
  cluster: Cluster,
  holder: ReferencedWorkload,
  next: PodTemplate,
  same: string,
): Promise<Result> {
  const { ref, object } = holder;
  const template = diff(templateOfWorkload(holder) ?? {}, next);
  if (!template) return { object, changed: false, note: same };
  const patch = unlessChanged(object, holding(ref, template));
  return { object: await cluster.patch<KubeObject>(ref, patch), changed: true, note: deploymentHold(holder) };
}
