// The objects that a router makes for a Rollout, and how they are known again once their owner reference is lost.
import { z } from 'zod';
import type { Ref } from '../api/kinds.ts';
import { TRAFFIC_STAMP } from '../api/labels.ts';
import { controlledBy, controllerOf, type KubeObject } from '../api/objects.ts';
import { keyOf, newObject, unusable, type WithSpec } from './objects.ts';
import type { Routing } from './router.ts';

const stamps = z.record(z.string(), z.object({}));

/** An object that goes when the Rollout does. */
export function newOwned<Spec>({ rollout }: Routing, ref: Ref, spec: Spec): WithSpec<Spec> {
  const object = newObject(ref, spec);
  return { ...object, metadata: { ...object.metadata, ownerReferences: [controlledBy(rollout)] } };
}

/** Its owner may also be an earlier Rollout of the same name, whose objects the garbage collector has yet to delete. */
export function isOwned({ rollout }: Routing, object: KubeObject): boolean {
  const owner = controllerOf(object);
  return owner !== undefined && owner.kind === rollout.kind && owner.name === rollout.metadata.name;
}

/** It has no owner but has this Rollout's traffic stamp, as after a restore or a deletion with `--cascade=orphan`. */
export function isOrphan(routing: Routing, object: KubeObject): boolean {
  const text = object.metadata.annotations?.[TRAFFIC_STAMP];
  if (text === undefined || controllerOf(object)) return false;
  try {
    return Object.hasOwn(stamps.parse(JSON.parse(text)), keyOf(routing));
  } catch {
    return false;
  }
}

/** Throws unless the object is the Rollout's own, or its to adopt. `role` says what its name is wanted for. */
export function owned(routing: Routing, ref: Ref, object: KubeObject, role: string): KubeObject {
  if (isOwned(routing, object) || isOrphan(routing, object)) return object;
  const owner = controllerOf(object);
  const whose = owner
    ? `belongs to another ${owner.kind}, ${JSON.stringify(owner.name)}`
    : 'was not made by this Rollout';
  throw unusable(ref, `has the name of ${role} but ${whose}; delete or rename it`);
}

/** The object with the Rollout as its controller. One that is being deleted adopts nothing, which would undo an orphaning. */
export function adopted<T extends KubeObject>({ rollout }: Routing, object: T): T {
  const owner = controlledBy(rollout);
  if (controllerOf(object)?.uid === owner.uid || rollout.metadata.deletionTimestamp) return object;
  const others = (object.metadata.ownerReferences ?? []).filter(
    ({ controller, uid }) => !controller && uid !== owner.uid,
  );
  return { ...object, metadata: { ...object.metadata, ownerReferences: [...others, owner] } };
}
