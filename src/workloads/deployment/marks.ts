// The labels, annotations and condition by which the admission policies know what to keep Kubernetes from doing. The policies
// read no other object, so no Rollout, CRD or cache that is missing can make them fail, or hold up another Deployment.
//
// A revision's marks are labels, because `kubectl rollout undo` copies annotations from one revision to the next.

import { type Change, patchBetween, type RolloutEvent } from '../../api/changes.ts';
import { IN_PLACE_DEPLOYMENT, refTo } from '../../api/kinds.ts';
import { CANARY, RECORDED_REVISION, RELEASED_BY, STABLE, STABLE_REVISION } from '../../api/labels.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import { HELD } from '../marks.ts';
import type { Revision } from '../workload.ts';

/** `kubectl rollout undo` replaces the Deployment's annotations with a ReplicaSet's, so every ReplicaSet must have these. */
export function inheritedMarks(deployment: KubeObject, rollout: KubeObject): Record<string, string | undefined> {
  return { [RELEASED_BY]: rollout.metadata.name, [CANARY]: deployment.metadata.annotations?.[CANARY] };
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
