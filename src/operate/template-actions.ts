// The commands that start an update by editing the pod template, in the Rollout or in the workload that it refers to.
import { describeRef, REPLICA_SET, type Ref } from '../api/kinds.ts';
import { diff } from '../api/merge-patch.ts';
import type { Container, KubeObject, PodTemplate, ReplicaSet } from '../api/objects.ts';
import type { Cluster } from '../cluster/port.ts';
import { revisionsOf } from '../core/observe/revisions.ts';
import { holding } from '../plan/workload.ts';
import { type ReferencedWorkload, workloadRef } from '../workloads/referenced.ts';
import { type Result, unlessChanged, untilNoConflict } from './command.ts';
import { formerNumbers, submittedTemplate } from './history.ts';
import { readObject, readRevisions, readRolloutAlone } from './read.ts';
import { ownedBy, type RolloutObjects, resolved, snapshotOf, templateOfWorkload, workloadIn } from './state/objects.ts';
import { mustBeAt, newRevision, type Place, parsePlace, placeOf } from './state/place.ts';
import { Refusal } from './state/refusal.ts';
import { revisionNumber } from './view/rollout.ts';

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
export async function undo(cluster: Cluster, ref: Ref, toRevision?: number, place?: string): Promise<Result> {
  let target: ReplicaSet | undefined;
  let seen = place === undefined ? undefined : parsePlace(place);
  return untilNoConflict(async () => {
    const objects = await readRevisions(cluster, ref);
    const holder = await holderOf(cluster, ref, objects);
    const replicaSets = ownedBy<ReplicaSet>(objects, REPLICA_SET, objects.subject);
    const { current } = revisionsOf(snapshotOf(objects, replicaSets), resolved(objects), workloadIn(objects));
    // Chosen once, or two people's undos at the same moment would cancel out.
    target ??= chooseRevision(ref, replicaSets, current.object, toRevision);
    const already = `its template is already that of revision ${revisionNumber(target)}`;
    if (target.metadata.uid === current.object?.metadata.uid)
      return { object: holder.object, changed: false, note: already };
    seen ??= placeOf(objects.subject, workloadIn(objects));
    mustHaveTemplate(seen, objects, ref);
    const result = await replaceTemplate(cluster, holder, submittedTemplate(target), already);
    return { note: `returning to revision ${revisionNumber(target)}`, ...result };
  });
}

function mustHaveTemplate(seen: Place, objects: RolloutObjects, ref: Ref): void {
  mustBeAt(seen, placeOf(objects.subject, workloadIn(objects)), objects.subject, ref, [newRevision]);
}

function chooseRevision(ref: Ref, replicaSets: ReplicaSet[], current?: KubeObject, number?: number): ReplicaSet {
  const kept = replicaSets.toSorted((a, b) => revisionNumber(a) - revisionNumber(b));
  const chosen = number
    ? kept.find((each) => revisionNumber(each) === number || formerNumbers(each).includes(number))
    : kept.findLast((each) => each !== current);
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
  return { object: await cluster.patch<KubeObject>(ref, patch), changed: true };
}
