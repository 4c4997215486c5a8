import type { Ref } from '../api/kinds.ts';
import { RESTORED_FROM } from '../api/labels.ts';
import { diff, type MergePatch } from '../api/merge-patch.ts';
import type { PodTemplate } from '../api/objects.ts';
import { holding } from '../plan/workload.ts';
import { hasRestoreMark, type SeenWorkload } from '../status/pod-owner.ts';
import { type ReferencedWorkload, workloadRef } from '../workloads/referenced.ts';
import { type Reader, readObject } from './read.ts';
import { type RolloutObjects, templateOfWorkload, workloadIn } from './state/objects.ts';

/** The object that has the template. A workload that was not found is asked for again, for the reason. */
export async function holderOf(reader: Reader, ref: Ref, objects: RolloutObjects): Promise<SeenWorkload> {
  const workload = workloadRef(objects.subject);
  if (!workload) return { ref, object: objects.subject as ReferencedWorkload['object'] };
  return (
    workloadIn(objects) ?? { ref: workload, object: await readObject<ReferencedWorkload['object']>(reader, workload) }
  );
}

/**
 * Undefined if there is nothing to write. To ask for the stable's template, which an abort has given a DaemonSet, ends that abort.
 * Any other leaves the mark to the controller, which numbers the revisions by it until Kubernetes has recorded the template.
 */
export function templatePatch(holder: ReferencedWorkload, next: PodTemplate, isStable = false): MergePatch | undefined {
  const template = diff(templateOfWorkload(holder) ?? {}, next);
  const patch = template && holding(holder.ref, template);
  const endsAbort = hasRestoreMark(holder.object) && (isStable || !template);
  return endsAbort ? { ...patch, metadata: { annotations: { [RESTORED_FROM]: null } } } : patch;
}
