// What a data plane says, in an object's status, when it has turned the object down.
import { z } from 'zod';
import type { KubeObject } from '../api/objects.ts';
import type { Selector } from './router.ts';

const LONGEST = 300;

export const condition = z
  .object({
    type: z.string(),
    status: z.string(),
    reason: z.string(),
    message: z.string(),
    observedGeneration: z.number(),
  })
  .partial();

export const conditions = z.array(condition).default([]);

export type Condition = z.infer<typeof condition>;
export type Verdict = Pick<Selector, 'confirmed' | 'rejection'>;

/** Makes a function that parses each status once. A status is only advice, so one that is malformed counts as none. */
export function statusReader<Status>(
  schema: z.ZodType<Status>,
): (object: KubeObject | undefined) => Status | undefined {
  const parsed = new WeakMap<KubeObject, Status | undefined>();
  return (object) => {
    if (!object?.status) return undefined;
    if (!parsed.has(object)) parsed.set(object, schema.safeParse(object.status).data);
    return parsed.get(object);
  };
}

/** A condition that names no generation is taken to be about the object as it stands. */
export function isCurrent({ observedGeneration }: Condition, { metadata }: KubeObject): boolean {
  return observedGeneration === undefined || observedGeneration >= (metadata.generation ?? 0);
}

export function describeCondition({ type, status, reason, message }: Condition): string {
  return `${type}=${status}${reason ? ` (${reason})` : ''}${message ? `: ${message}` : ''}`;
}

/** The words end up in a Rollout's status, so they are made one short line. */
export function rejected(words: string): Verdict {
  const line = words.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const short = line.length > LONGEST ? `${line.slice(0, LONGEST - 1)}…` : line;
  // The trip through UTF-8 replaces half a character, as the API server would.
  return { confirmed: false, rejection: Buffer.from(short).toString() };
}
