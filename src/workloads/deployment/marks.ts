// The labels, annotations and condition by which the admission policies know what to keep Kubernetes from doing. The policies
// read no other object, so no Rollout, CRD or cache that is missing can make them fail, or hold up another Deployment.

import { type Change, patchBetween, patchOf, type RolloutEvent } from '../../api/changes.ts';
import { DEPLOYMENT_REPLICA_SET, IN_PLACE_DEPLOYMENT, refTo } from '../../api/kinds.ts';
import {
  CANARY,
  OUTCOME,
  RECORDED_REVISION,
  RELEASED_BY,
  SCALE_DOWN_AT,
  STABLE,
  STABLE_REVISION,
  TEMPLATE_DIGEST,
} from '../../api/labels.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import type { Revision } from '../workload.ts';

/** The type of the condition under which only Serin may write a Deployment's status. */
export const HELD = 'serin.dev/Held';

const RECORDS = [RECORDED_REVISION, STABLE, OUTCOME, SCALE_DOWN_AT, TEMPLATE_DIGEST];

/** Whether a Deployment, or a ReplicaSet of one, asks for Serin or has been marked by it. */
export function isMarked(object: KubeObject): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  return RELEASED_BY in annotations || CANARY in annotations || RECORDED_REVISION in labels || isStatusHeld(object);
}

export function isStatusHeld({ status }: KubeObject): boolean {
  return (status as Deployment['status'])?.conditions?.some(({ type }) => type === HELD) === true;
}

/**
 * Most of a cluster's Deployments are none of Serin's business. Of those and their ReplicaSets it keeps what it needs to mark
 * them, and that write brings the whole object.
 */
export function outlineUnlessMarked(object: KubeObject): KubeObject {
  if (isMarked(object)) return object;
  const { apiVersion, kind, metadata, spec } = object as Deployment;
  return { apiVersion, kind, metadata: { ...metadata, annotations: undefined }, spec: { replicas: spec.replicas } };
}

/** `kubectl rollout undo` replaces the Deployment's annotations with a ReplicaSet's, so every ReplicaSet must have these. */
export function inheritedMarks(deployment: KubeObject, rollout: KubeObject): Record<string, string | undefined> {
  return { [RELEASED_BY]: rollout.metadata.name, [CANARY]: deployment.metadata.annotations?.[CANARY] };
}

/** It does not bring `serin.dev/canary`, since the policy knows an old ReplicaSet's return by Kubernetes' copying of that. */
export function markReplicaSet(replicaSet: KubeObject, rollout: KubeObject): Change {
  const metadata = { annotations: { [RELEASED_BY]: rollout.metadata.name } };
  return patchOf(refTo(DEPLOYMENT_REPLICA_SET, replicaSet), replicaSet, { metadata });
}

/** The labels that keep Kubernetes from sizing them, with the stable's first. They are otherwise written with each one's size. */
export function holdChanges(revisions: readonly Revision[], stableHash: string | undefined): Change[] {
  const isAlone = revisions.every(({ hash, size }) => hash === stableHash || size === 0);
  return revisions
    .toSorted((a, b) => Number(b.hash === stableHash) - Number(a.hash === stableHash))
    .flatMap(({ ref, object, hash, storedNumber }) => {
      if (!object) return [];
      const { labels = {} } = object.metadata;
      const stableAs = hash !== stableHash ? undefined : isAlone ? 'scalable' : 'held';
      const wanted = { ...labels, [RECORDED_REVISION]: String(storedNumber), [STABLE]: stableAs };
      return patchBetween(ref, object, { metadata: { labels } }, { metadata: { labels: wanted } });
    });
}

/**
 * Serin writes a Deployment only through its status subresource, as Kubernetes does for the revision annotation. Such a write
 * cannot change the spec, and begins no new generation. A record that an undo has copied from a ReplicaSet is taken off again.
 */
export function deploymentChanges(
  deployment: Deployment,
  releasedBy: string | undefined,
  status: object = deployment.status ?? {},
  event?: RolloutEvent,
): Change[] {
  const { annotations = {} } = deployment.metadata;
  const before = { metadata: { annotations }, status: deployment.status ?? {} };
  const wanted = { ...annotations, [RELEASED_BY]: releasedBy, [STABLE_REVISION]: undefined };
  const ref = refTo(IN_PLACE_DEPLOYMENT, deployment);
  const changes = patchBetween(ref, deployment, before, { metadata: { annotations: wanted }, status }, event);
  return changes.map((change) => ({ ...change, subresource: 'status' }));
}

export function withoutHold({ status = {} }: Deployment): object {
  return { ...status, conditions: status.conditions?.filter(({ type }) => type !== HELD) };
}

/** One chain. The stable goes after the others and the Deployment last, so whatever is left still says what is to be done. */
export function unmarkChanges(deployment: Deployment, revisions: readonly Revision[], event?: RolloutEvent): Change[] {
  const ordered = revisions.toSorted((a, b) => Number(Boolean(a.stableAs)) - Number(Boolean(b.stableAs)));
  const none = (keys: string[]): object => Object.fromEntries(keys.map((key) => [key, null]));
  const metadata = { labels: none(RECORDS), annotations: none([RELEASED_BY, CANARY, STABLE_REVISION]) };
  return [
    ...ordered.flatMap(({ ref, object }) => (object && isMarked(object) ? [patchOf(ref, object, { metadata })] : [])),
    ...deploymentChanges(deployment, undefined, withoutHold(deployment), event),
  ];
}
