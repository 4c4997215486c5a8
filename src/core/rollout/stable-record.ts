// A status can be lost and a ReplicaSet deleted, so each revision that is not promoted says which one is the stable.
import { z } from 'zod';
import { parseAnnotation, wholeNumber } from '../../api/annotation.ts';
import { OUTCOME, POD_HASH, REVISION, STABLE_REVISION } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import type { ReplicaSet } from '../../api/objects.ts';
import { podTemplate } from '../../api/schema/fields.ts';

const recordSchema = z.object({
  hash: z.string().regex(/^[a-z\d]{1,63}$/),
  number: z.int().min(0),
  digest: z.string().optional(),
  template: podTemplate.optional(),
});

export type StableRecord = z.infer<typeof recordSchema>;

/** An object's annotations may have 256 KiB in all, and the Rollout's own are copied there too. */
const MOST_BYTES = 128 * 1024;

export const stableRecordOf: (replicaSet: ReplicaSet) => StableRecord | undefined = memoise(({ metadata }) =>
  parseAnnotation(recordSchema, metadata.annotations?.[STABLE_REVISION]),
);

/** The hash of the stable, as the newest of the ReplicaSets has it. Only that one's record is kept up to date. */
export function stableOnRecord(replicaSets: readonly ReplicaSet[]): string | undefined {
  const newest = newestOf(replicaSets);
  if (!newest) return undefined;
  const { labels, annotations } = newest.metadata;
  return annotations?.[OUTCOME] === 'Promoted' ? labels?.[POD_HASH] : stableRecordOf(newest)?.hash;
}

/** Two creations that crossed can share a number, and then the one that was given pods is the one that counted. */
export function newestOf(replicaSets: readonly ReplicaSet[]): ReplicaSet | undefined {
  const numberOf = ({ metadata }: ReplicaSet): number => wholeNumber(metadata.annotations?.[REVISION]) ?? 0;
  return replicaSets.toSorted((a, b) => numberOf(a) - numberOf(b) || a.spec.replicas - b.spec.replicas).at(-1);
}

/** A template that is too large is left out, since it must not keep the update's ReplicaSet from being created. */
export function formatStableRecord(record: StableRecord): string {
  const text = JSON.stringify(record);
  return Buffer.byteLength(text) <= MOST_BYTES ? text : JSON.stringify({ ...record, template: undefined });
}
