// Keys in the queue, and which of them a change concerns.
import { type Kind, ROLLOUT } from '../api/kinds.ts';
import { MANAGED_BY } from '../api/labels.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import { claimable } from '../core/gate/release.ts';
import { hasJustFailed, isCommand } from './urgency.ts';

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

/** The object and its owner, each of which gets a pass if the controller runs its kind. */
export function concerned(
  { kind }: Kind,
  object: KubeObject,
  before: KubeObject | undefined,
): (Address & { urgent: boolean })[] {
  const { namespace, name } = object.metadata;
  const owner = controllerOf(object);
  const itself = { kind, namespace, name, urgent: kind === ROLLOUT.kind && isCommand(before, object) };
  if (!owner) return [itself];
  return [itself, { kind: owner.kind, namespace, name: owner.name, urgent: hasJustFailed(before, object) }];
}

/** Such an object has passes of its own, which release it once no Rollout names it. */
export function isClaimed({ kind }: Kind, { metadata }: KubeObject): boolean {
  return claimable(kind) !== undefined && metadata.annotations?.[MANAGED_BY] !== undefined;
}
