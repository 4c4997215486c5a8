// A write that moves traffic records where to and when, on the same object. That record is all that a restarted controller
// has to tell a change that has reached every proxy from one that has not.
import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { CONSUL_SYNC, FENCE, TRAFFIC_STAMP } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { withMetadata } from '../../routers/objects.ts';

export interface Stamp {
  /** Where the object sent traffic. If it sends it elsewhere now, somebody else has changed it since. */
  to: string;
  at: number;
  /** The wait has yet to begin: the router has not confirmed the change, or the object has been malformed since. */
  pending: boolean;
  /** The write only put back a hash that somebody had removed, and that had settled before then. */
  restored?: boolean | undefined;
}

/** By Rollout, since several may each own rules in one Ingress, VirtualService or route. */
const stored = z.record(
  z.string(),
  z.object({ to: z.string(), at: z.string(), pending: z.boolean().optional(), restored: z.boolean().optional() }),
);

const stampsOn = memoise(
  (object: KubeObject) => parseAnnotation(stored, object.metadata.annotations?.[TRAFFIC_STAMP]) ?? {},
);

export function stampOf(object: KubeObject, rollout: KubeObject): Stamp | undefined {
  const stamp = stampsOn(object)[keyOf(rollout)];
  const at = parseTime(stamp?.at);
  return stamp && at !== undefined ? { ...stamp, at, pending: stamp.pending ?? false } : undefined;
}

export function withStamp(object: KubeObject, rollout: KubeObject, { to, at, pending, restored }: Stamp): KubeObject {
  const own = { to, at: timestamp(at), pending: pending || undefined, restored: restored || undefined };
  const stamps = { ...stampsOn(object), [keyOf(rollout)]: own };
  return applyPatch(object, { metadata: { annotations: { [TRAFFIC_STAMP]: JSON.stringify(stamps) } } }) as KubeObject;
}

/** The fence goes with the last stamp, since another Rollout may share the object until then. */
export function withoutStamp(object: KubeObject, rollout: KubeObject): KubeObject {
  const { [keyOf(rollout)]: own, ...others } = stampsOn(object);
  const isShared = Object.keys(others).length > 0;
  if (isShared && !own) return object;
  const changes = isShared
    ? { [TRAFFIC_STAMP]: JSON.stringify(others) }
    : { [TRAFFIC_STAMP]: undefined, [FENCE]: undefined, [CONSUL_SYNC]: undefined };
  return withMetadata(object, 'annotations', changes);
}

function keyOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}
