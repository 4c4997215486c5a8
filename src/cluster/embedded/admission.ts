// What an API server makes of a write, before it stores it. Whatever a write leaves alone keeps its identity.

import { isPodOwner, isStatefulSet, type PodOwner } from '../../api/in-place/objects.ts';
import {
  ANALYSIS_RUN,
  DEPLOYMENT,
  describeRef,
  EXPERIMENT,
  isClusterScoped,
  type Kind,
  POD_TEMPLATE,
  REPLICA_SET,
  type Ref,
  ROLLOUT,
  refTo,
} from '../../api/kinds.ts';
import { applyPatch, isRecord, type MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject, ObjectMeta, ReplicaSet } from '../../api/objects.ts';
import { FIRST_STATUS } from '../../api/schema/rollout-status.ts';
import { ApiError } from '../port.ts';
import { selectsPodsOf } from './selectors.ts';

/** The metadata that a patch may change. */
const COLLECTIONS = ['labels', 'annotations', 'ownerReferences', 'finalizers'] as const;

/** A new object, without what its author may not set. It has yet to get a resourceVersion. */
export function admitNew(kind: Kind, object: KubeObject, uid: string, now: number): KubeObject {
  const { status: _status, ...withoutStatus } = object;
  const body = hasPlainStatus(kind) ? object : withoutStatus;
  const { generation: _generation, deletionTimestamp: _deleted, ...given } = object.metadata;
  const metadata = withoutEmpty({ ...given, uid, creationTimestamp: timestamp(now) });
  if (isClusterScoped(kind)) delete metadata.namespace;
  // Most kinds of the core group have no generation.
  if (kind.apiVersion !== 'v1' || kind.kind === POD_TEMPLATE.kind) metadata.generation = 1;
  const admitted = { ...body, apiVersion: kind.apiVersion, kind: kind.kind, metadata };
  if (isPodOwner(admitted)) return { ...withStrategy(refTo(kind, object), admitted as PodOwner), status: {} };
  if (!runsPods(kind)) return withDefaults(admitted);
  const { spec } = admitted as ReplicaSet;
  const status = kind.kind === REPLICA_SET.kind ? { replicas: 0 } : {};
  const workload = { ...admitted, spec: { ...spec, replicas: spec.replicas ?? 1 }, status };
  checkWorkload(refTo(kind, object), workload);
  return workload;
}

/** The patched object, which has yet to get its resourceVersion, or `before` itself when nothing changes. */
export function admitPatch(ref: Ref, before: KubeObject, patch: MergePatch, subresource?: 'status'): KubeObject {
  const { metadata: metadataPatch, status: statusPatch, ...bodyPatch } = patch;
  const given: Partial<ObjectMeta> = isRecord(metadataPatch) ? metadataPatch : {};
  if (subresource && hasPlainStatus(ref.kind)) throw new ApiError(404, `${describeRef(ref)} has no status subresource`);
  checkPreconditions(ref, before, { resourceVersion: given.resourceVersion });
  if (subresource) {
    // A workload's annotations can be written this way too, and then begin no generation.
    const metadata = patchedMetadata(
      before.metadata,
      ref.kind.kind === DEPLOYMENT.kind || isPodOwner(before) ? { annotations: given.annotations } : {},
    );
    const after = withDefaults(patched(before, { status: statusPatch }));
    return metadata === before.metadata ? after : { ...after, metadata };
  }
  if (given.uid && given.uid !== before.metadata.uid) throw invalid(ref, 'metadata.uid: field is immutable');

  const written = patched(before, hasPlainStatus(ref.kind) ? { ...bodyPatch, status: statusPatch } : bodyPatch);
  const body = isPodOwner(written) ? unlessSame(before, withStrategy(ref, written as PodOwner)) : written;
  const metadata = patchedMetadata(before.metadata, given);
  if (metadata.deletionTimestamp && metadata.finalizers?.some((name) => !before.metadata.finalizers?.includes(name)))
    throw invalid(ref, 'metadata.finalizers: no new finalizers can be added if the object is being deleted');
  // A Deployment's annotations count as its spec.
  const annotated = ref.kind.kind === DEPLOYMENT.kind && !sameJson(metadata.annotations, before.metadata.annotations);
  if (body === before && !annotated) return metadata === before.metadata ? before : { ...before, metadata };
  if (runsPods(ref.kind)) checkWorkload(ref, body as ReplicaSet, before as ReplicaSet);
  const { generation } = before.metadata;
  return { ...body, metadata: generation ? { ...metadata, generation: generation + 1 } : metadata };
}

/** What becomes of the objects that a deleted one owns, as `kubectl delete --cascade` has it. */
export type Cascade = 'background' | 'foreground' | 'orphan';

/** The garbage collector's own, by which a deletion tells it what to do first. */
export const CASCADE_FINALIZERS = { foreground: 'foregroundDeletion', orphan: 'orphan' } as const;

/** The object as its finalizers keep it, which is `before` itself when nothing changes, or undefined if it goes at once. */
export function admitDeletion(before: KubeObject, cascade: Cascade, now: number): KubeObject | undefined {
  const { finalizers: had = [], deletionTimestamp, generation } = before.metadata;
  const others = had.filter((name) => !Object.values<string>(CASCADE_FINALIZERS).includes(name));
  const finalizers = cascade === 'background' ? others : [...others, CASCADE_FINALIZERS[cascade]];
  if (finalizers.length === 0) return undefined;
  if (deletionTimestamp) return patched(before, { metadata: { finalizers } });
  const marked = { finalizers, deletionTimestamp: timestamp(now), generation: generation && generation + 1 };
  return patched(before, { metadata: marked });
}

export interface Preconditions {
  uid?: string;
  resourceVersion?: string;
}

export function checkPreconditions(ref: Ref, { metadata }: KubeObject, { uid, resourceVersion }: Preconditions): void {
  if ((uid && uid !== metadata.uid) || (resourceVersion && resourceVersion !== metadata.resourceVersion)) {
    throw new ApiError(409, `cannot write ${describeRef(ref)}: the object has been modified`);
  }
}

function withDefaults(object: KubeObject): KubeObject {
  return object.kind === ROLLOUT.kind && !object.status ? { ...object, status: FIRST_STATUS } : object;
}

/** With the defaults of its update strategy. A StatefulSet that states only the type `RollingUpdate` gets no partition. */
function withStrategy(ref: Ref, owner: PodOwner): KubeObject {
  const { type, rollingUpdate } = owner.spec.updateStrategy ?? {};
  if (type === 'OnDelete' && rollingUpdate && isStatefulSet(owner))
    throw invalid(ref, "spec.updateStrategy.rollingUpdate: only allowed for updateStrategy 'RollingUpdate'");
  const defaults = isStatefulSet(owner)
    ? (!type || rollingUpdate) && { partition: 0 }
    : { maxUnavailable: 1, maxSurge: 0 };
  const updateStrategy =
    type === 'OnDelete' ? {} : { type: 'RollingUpdate', rollingUpdate: defaults && { ...defaults, ...rollingUpdate } };
  return patched(owner, {
    spec: { updateStrategy, replicas: isStatefulSet(owner) ? (owner.spec.replicas ?? 1) : undefined },
  });
}

function patched<T extends object>(before: T, patch: MergePatch): T {
  return unlessSame(before, applyPatch(before, patch) as T);
}

function unlessSame<T>(before: T, after: T): T {
  return sameJson(before, after) ? before : after;
}

function patchedMetadata(before: ObjectMeta, patch: Partial<ObjectMeta>): ObjectMeta {
  if (COLLECTIONS.every((key) => patch[key] === undefined)) return before;
  const { labels, annotations, ownerReferences, finalizers } = patch;
  const after = withoutEmpty(applyPatch(before, { labels, annotations, ownerReferences, finalizers }) as ObjectMeta);
  return sameJson(before, after) ? before : after;
}

/** Changes `fresh` in place. */
function withoutEmpty(fresh: ObjectMeta): ObjectMeta {
  for (const key of COLLECTIONS) {
    if (key in fresh && Object.keys(fresh[key] ?? {}).length === 0) delete fresh[key];
  }
  return fresh;
}

/** With no status subresource, the status is written like the spec, and counts in the generation. */
function hasPlainStatus({ kind }: Kind): boolean {
  return kind === ANALYSIS_RUN.kind || kind === EXPERIMENT.kind;
}

function runsPods({ kind }: Kind): boolean {
  return kind === REPLICA_SET.kind || kind === DEPLOYMENT.kind;
}

/** A Deployment is held to the same rules as a ReplicaSet. */
function checkWorkload(ref: Ref, replicaSet: ReplicaSet, before?: ReplicaSet): void {
  const { spec } = replicaSet;
  if (!Number.isInteger(spec.replicas) || spec.replicas < 0) {
    throw invalid(ref, `spec.replicas: is ${spec.replicas}, and must be a whole number from 0`);
  }
  if (before && !sameJson(before.spec.selector, spec.selector)) throw invalid(ref, 'spec.selector: field is immutable');
  if (spec.template !== before?.spec.template && !selectsPodsOf(spec.selector, replicaSet)) {
    throw invalid(ref, "spec.selector: does not match the template's labels");
  }
}

function invalid(ref: Ref, cause: string): ApiError {
  return new ApiError(422, `${describeRef(ref)} is invalid: ${cause}`);
}

/** Kubernetes keeps whole seconds. */
export function timestamp(now: number): string {
  return `${new Date(now).toISOString().slice(0, -'.000Z'.length)}Z`;
}

/** Whether two values would be equal after a trip through JSON, which drops undefined fields. */
function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!sameJson(a[key], b[key])) return false;
  for (const key in b) if (a[key] === undefined && b[key] !== undefined) return false;
  return true;
}
