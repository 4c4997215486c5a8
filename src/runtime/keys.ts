// Keys in the queue, and which of them a change concerns.
import { type Kind, REPLICA_SET, ROLLOUT } from '../api/kinds.ts';
import { MANAGED_BY } from '../api/labels.ts';
import { applyPatch, diff } from '../api/merge-patch.ts';
import { controllerOf, type KubeObject, type ReplicaSet } from '../api/objects.ts';
import { claimable } from '../core/observe/claims.ts';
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
  if (!owner || (kind === REPLICA_SET.kind && isOnlyAcknowledged(before, object))) return [itself];
  return [itself, { kind: owner.kind, namespace, name: owner.name, urgent: hasJustFailed(before, object) }];
}

/** Kubernetes says that it has seen a new size before it counts the pods anew. No decision rests on that alone. */
function isOnlyAcknowledged(before: KubeObject | undefined, after: KubeObject): boolean {
  const [was, is] = [before as ReplicaSet | undefined, after as ReplicaSet];
  if (!was?.status?.observedGeneration || was.status.observedGeneration === is.status?.observedGeneration) return false;
  const { resourceVersion } = is.metadata;
  const { observedGeneration } = is.status ?? {};
  return !diff(applyPatch(was, { metadata: { resourceVersion }, status: { observedGeneration } }) as object, is);
}

/** Such an object has passes of its own, which release it once no Rollout names it. */
export function isClaimed({ kind }: Kind, { metadata }: KubeObject): boolean {
  return claimable(kind) !== undefined && metadata.annotations?.[MANAGED_BY] !== undefined;
}
