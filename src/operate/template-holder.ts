import type { Ref } from '../api/kinds.ts';
import { type ReferencedWorkload, workloadRef } from '../workloads/referenced.ts';
import { type Reader, readObject } from './read.ts';
import { type RolloutObjects, workloadIn } from './state/objects.ts';

/** The object that has the template. A workload that was not found is asked for again, for the reason. */
export async function holderOf(reader: Reader, ref: Ref, objects: RolloutObjects): Promise<ReferencedWorkload> {
  const workload = workloadRef(objects.subject);
  if (!workload) return { ref, object: objects.subject as ReferencedWorkload['object'] };
  return (
    workloadIn(objects) ?? { ref: workload, object: await readObject<ReferencedWorkload['object']>(reader, workload) }
  );
}
