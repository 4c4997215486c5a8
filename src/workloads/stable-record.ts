// A status can be lost and a ReplicaSet deleted, so each revision that is not promoted says which one is the stable.

import { z } from 'zod';
import { parseAnnotation } from '../api/annotation.ts';
import { OUTCOME, STABLE_REVISION } from '../api/labels.ts';
import { memoise } from '../api/memoise.ts';
import type { Labels } from '../api/objects.ts';
import { copiesSchema } from '../api/schema/config.ts';
import { podTemplate } from '../api/schema/fields.ts';
import { areSameCopies } from './config/record.ts';
import type { Desired, Revision, StableRecord } from './workload.ts';

const recordSchema = z.object({
  hash: z.string().regex(/^[a-z\d]{1,63}$/),
  number: z.int().min(0),
  digest: z.string().optional(),
  template: podTemplate.optional(),
  copies: copiesSchema.optional(),
});

/** An object's annotations may have 256 KiB in all, and the Rollout's own are copied there too. */
const MOST_BYTES = 128 * 1024;

export const stableRecordIn: (annotations: Labels) => StableRecord | undefined = memoise((annotations) =>
  parseAnnotation(recordSchema, annotations[STABLE_REVISION]),
);

/** What the current revision's ReplicaSet must say for the roles to outlive the status. An undefined one is removed. */
export function outcomeAnnotations(current: Revision, desired: Desired): Record<string, string | undefined> {
  const { update } = desired;
  if (!update) return {};
  const { stable } = update;
  const outcome = { [OUTCOME]: outcomeOf(current, desired) };
  if (current === stable) return { ...outcome, [STABLE_REVISION]: undefined };
  const stored = current.stableRecord;
  const isUpToDate =
    stored?.hash === stable.hash &&
    stored.number === stable.number &&
    stored.template !== undefined &&
    areSameCopies(stored.copies ?? [], stable.copies);
  return { ...outcome, ...(!isUpToDate && { [STABLE_REVISION]: recordOf(stable) }) };
}

export function outcomeOf(current: Revision, { update }: Desired): Revision['outcome'] {
  if (current === update?.stable) return 'Promoted';
  return update?.isAborted ? 'Aborted' : undefined;
}

/** A template that is too large is left out, since it must not keep the update's ReplicaSet from being created. */
function recordOf({ hash, number, digest, copies, submittedTemplate }: Revision): string {
  const record = { hash, number, digest, ...(copies.length > 0 && { copies }) };
  const text = JSON.stringify({ ...record, template: submittedTemplate() });
  return Buffer.byteLength(text) <= MOST_BYTES ? text : JSON.stringify(record);
}
