// A write that moves traffic records where to and when, on the same object. That record is all that a restarted controller
// has to tell a change that has reached every proxy from one that has not.
import { z } from 'zod';
import { TRAFFIC_STAMP } from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { memoise } from '../memoise.ts';
import { parseTime, timestamp } from '../time.ts';

export interface Stamp {
  /** Where the object sent traffic. If it sends it elsewhere now, somebody else has changed it since. */
  to: string;
  at: number;
  /** The router can confirm the change and has yet to. */
  pending: boolean;
}

const stored = z.object({ to: z.string(), at: z.string(), pending: z.boolean().optional() });

export const stampOf: (object: KubeObject) => Stamp | undefined = memoise((object) => {
  const text = object.metadata.annotations?.[TRAFFIC_STAMP];
  if (text === undefined) return undefined;
  try {
    const stamp = stored.parse(JSON.parse(text));
    const at = parseTime(stamp.at);
    return at === undefined ? undefined : { to: stamp.to, at, pending: stamp.pending ?? false };
  } catch {
    return undefined;
  }
});

export function withStamp(object: KubeObject, { to, at, pending }: Stamp): KubeObject {
  const text = JSON.stringify({ to, at: timestamp(at), pending: pending || undefined });
  return applyPatch(object, { metadata: { annotations: { [TRAFFIC_STAMP]: text } } }) as KubeObject;
}
