// Starts an update by editing the pod template, in the Rollout or in the workload that it refers to.
import { describeRef, type Ref } from '../api/kinds.ts';
import { diff } from '../api/merge-patch.ts';
import type { Container, KubeObject, PodTemplate } from '../api/objects.ts';
import type { Cluster } from '../cluster/port.ts';
import { holding } from '../plan/workload.ts';
import type { ReferencedWorkload } from '../workloads/referenced.ts';
import { type Result, unlessChanged, untilNoConflict } from './command.ts';
import { readRolloutAlone } from './read.ts';
import { deploymentHold } from './state/in-place.ts';
import { type RolloutObjects, templateOfWorkload, workloadIn } from './state/objects.ts';
import { mustBeAt, newRevision, type Place, parsePlace, placeOf } from './state/place.ts';
import { Refusal } from './state/refusal.ts';
import { holderOf } from './template-holder.ts';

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

function mustHaveTemplate(seen: Place, objects: RolloutObjects, ref: Ref): void {
  mustBeAt(seen, placeOf(objects.subject, workloadIn(objects)), objects.subject, ref, [newRevision]);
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
