// Keys in the queue, and which of them a change concerns.

import { type Kind, REPLICA_SET, ROLLOUT } from '../api/kinds.ts';
import { MANAGED_BY } from '../api/labels.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import { claimable } from '../core/observe/claims.ts';
import { hasJustFailed, isCommand, isOnlyCounted, type Priority } from './scheduler/priority.ts';

export interface Address {
  kind: string;
  namespace: string | undefined;
  name: string;
}

/** A Rollout's is the `namespace/name` that the log shows. */
export function keyOf({ kind, namespace, name }: Address): string {
  return kind === ROLLOUT.kind ? `${namespace}/${name}` : `${namespace}/${name}/${kind}`;
}

export function addressOf(key: string): Address & { namespace: string } {
  const [namespace = '', name = '', kind = ROLLOUT.kind] = key.split('/');
  return { kind, namespace, name };
}

/** The object and its owner, each of which gets a pass if the controller runs its kind. `family` is all that the owner has of the kind. */
export function concerned(
  type: Kind,
  object: KubeObject,
  before: KubeObject | undefined,
  family: () => KubeObject[],
): (Address & { priority: Priority })[] {
  const { kind } = type;
  const { namespace, name } = object.metadata;
  const owner = controllerOf(object);
  const isUrgent = kind === ROLLOUT.kind && isCommand(before, object);
  const itself = { kind, namespace, name, priority: isUrgent ? 'urgent' : 'ordinary' } as const;
  if (!owner) return [itself];
  // A Deployment's ReplicaSets are left out, since a shard may have only their metadata.
  const canWait = type === REPLICA_SET && isOnlyCounted(before, object, family);
  const priority = canWait ? 'background' : hasJustFailed(before, object) ? 'urgent' : 'ordinary';
  return [itself, { kind: owner.kind, namespace, name: owner.name, priority }];
}

/** Such an object has passes of its own, which release it once no Rollout names it. */
export function isClaimed({ kind }: Kind, { metadata }: KubeObject): boolean {
  return claimable(kind) !== undefined && metadata.annotations?.[MANAGED_BY] !== undefined;
}
