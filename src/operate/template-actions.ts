// Starts an update by editing the pod template, in the Rollout or in the workload that it refers to.

import { whyNotAnImage } from '../api/checks/image.ts';
import { describeRef, type Ref } from '../api/kinds.ts';
import type { Container, KubeObject, PodTemplate } from '../api/objects.ts';
import type { Cluster } from '../cluster/port.ts';
import { deploymentHold } from '../status/in-place.ts';
import type { SeenWorkload } from '../status/pod-owner.ts';
import { storedTemplate } from '../workloads/template.ts';
import { type Result, unlessChanged, untilNoConflict } from './command.ts';
import { readRolloutAlone } from './read.ts';
import { type RolloutObjects, templateOfWorkload, workloadIn } from './state/objects.ts';
import { mustBeAt, newRevision, type Place, parsePlace, placeOf } from './state/place.ts';
import { Refusal } from './state/refusal.ts';
import { holderOf, templatePatch } from './template-holder.ts';

/**
 * `given` maps names of containers, or `*` for all of them, to images. Init containers count. With a
 * `place`, it rejects if the template has changed since.
 */
export async function setImage(
  cluster: Cluster,
  ref: Ref,
  given: ReadonlyMap<string, string>,
  place?: string,
): Promise<Result> {
  // A name that was pasted often brings a space with it.
  const images = new Map([...given].map(([container, image]) => [container, image.trim()]));
  const problem = [...images.values()].map(whyNotAnImage).find(Boolean);
  if (problem) throw new Refusal('invalid', problem);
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
    return replaceTemplate(cluster, holder, { ...template, spec });
  });
}

function mustHaveTemplate(seen: Place, objects: RolloutObjects, ref: Ref): void {
  mustBeAt(seen, placeOf(objects.subject, workloadIn(objects)), objects.subject, ref, [newRevision]);
}

async function replaceTemplate(cluster: Cluster, holder: SeenWorkload, next: PodTemplate): Promise<Result> {
  const { ref, object, displaced } = holder;
  // Serin would only put the stable's template back again.
  if (displaced?.template && storedTemplate(displaced.template) === storedTemplate(next))
    return { object, changed: false, note: 'the update to that image was aborted; retry it to start it again' };
  const patch = templatePatch(holder, next);
  if (!patch) return { object, changed: false, note: 'it already has that image' };
  const restored = displaced && "the rest of the template is the stable's, which the abort had put back";
  const note = deploymentHold(holder) ?? restored;
  return { object: await cluster.patch<KubeObject>(ref, unlessChanged(object, patch)), changed: true, note };
}
