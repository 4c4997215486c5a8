// The marks that every workload in place and its revisions have, whatever its kind.

import { type Change, patchOf } from '../api/changes.ts';
import { parseCanary } from '../api/in-place/annotation.ts';
import { isPodOwner, type PodOwner } from '../api/in-place/objects.ts';
import { isGenerated } from '../api/in-place/rollout.ts';
import { type Kind, refTo } from '../api/kinds.ts';
import {
  AWAITED_NODES,
  CANARY,
  FENCE,
  KEEP,
  OUTCOME,
  PARTITION,
  RECORDED_REVISION,
  RELEASED_BY,
  RESTORED_FROM,
  SCALE_DOWN_AT,
  STABLE,
  STABLE_REVISION,
  TEMPLATE_DIGEST,
  UPDATE_STRATEGY,
  UPDATED_FROM,
} from '../api/labels.ts';
import type { Deployment, KubeObject } from '../api/objects.ts';
import type { Revision } from './workload.ts';

/** The type of the condition under which only Serin may write a Deployment's status. */
export const HELD = 'serin.dev/Held';

const RECORDS = [RECORDED_REVISION, STABLE, OUTCOME, SCALE_DOWN_AT, TEMPLATE_DIGEST, KEEP];
/** Kubernetes copies a workload's annotations to its revisions. */
const INHERITED = [
  RELEASED_BY,
  CANARY,
  STABLE_REVISION,
  UPDATE_STRATEGY,
  PARTITION,
  UPDATED_FROM,
  RESTORED_FROM,
  AWAITED_NODES,
  FENCE,
];

/** Whether a workload, or a revision of one, asks for Serin or has been marked by it. */
export function isMarked(object: KubeObject): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  const isAnnotated = [RELEASED_BY, CANARY, UPDATE_STRATEGY].some((key) => key in annotations);
  return isAnnotated || RECORDED_REVISION in labels || isStatusHeld(object);
}

export function isStatusHeld({ status }: KubeObject): boolean {
  return (status as Deployment['status'])?.conditions?.some(({ type }) => type === HELD) === true;
}

/**
 * Most of a cluster's workloads are none of Serin's business. Of those and their revisions it keeps what it needs to mark them,
 * and that write brings the whole object.
 */
export function outlineUnlessMarked(object: KubeObject): KubeObject {
  if (isMarked(object)) return object;
  const { apiVersion, kind, metadata, spec } = object as Partial<Deployment> & KubeObject;
  const outline = { apiVersion, kind, metadata: { ...metadata, annotations: undefined } };
  if ('revision' in object) return { ...outline, revision: object.revision } as KubeObject;
  if (!isPodOwner(object)) return { ...outline, spec: { replicas: spec?.replicas, strategy: spec?.strategy } };
  const { template, volumeClaimTemplates, ...settings } = object.spec as PodOwner['spec'] & {
    volumeClaimTemplates?: unknown;
  };
  return { ...outline, spec: settings, status: object.status };
}

/** It does not bring `serin.dev/canary`, since the policy knows an old ReplicaSet's return by Kubernetes' copying of that. */
export function markRevision(kind: Kind, revision: KubeObject, rollout: KubeObject): Change {
  return patchOf(refTo(kind, revision), revision, {
    metadata: { annotations: { [RELEASED_BY]: rollout.metadata.name } },
  });
}

/** One chain. The stable goes after the others, so whatever is left still says what is to be done. */
export function unmarkRevisions(revisions: readonly Revision[]): Change[] {
  const ordered = revisions.toSorted((a, b) => Number(Boolean(a.stableAs)) - Number(Boolean(b.stableAs)));
  const none = (keys: string[]): object => Object.fromEntries(keys.map((key) => [key, null]));
  const metadata = { labels: none(RECORDS), annotations: none(INHERITED) };
  return ordered.flatMap(({ ref, object }) => (object && isMarked(object) ? [patchOf(ref, object, { metadata })] : []));
}

/** What is wrong with the annotation that the Rollout stands for, if it stands for one. */
export function problemsOfAnnotation(rollout: KubeObject, { metadata }: KubeObject): string[] {
  const text = metadata.annotations?.[CANARY];
  const parsed = text !== undefined && isGenerated(rollout) ? parseCanary(text) : { steps: [] };
  return 'problem' in parsed ? [parsed.problem] : [];
}
