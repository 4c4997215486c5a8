// `workloadRef`: a Rollout that takes its pod template from a Deployment, ReplicaSet or PodTemplate.

import { type Change, normalEvent, patchBetween } from '../api/changes.ts';
import { parseRollout } from '../api/checks/validation.ts';
import { inPlaceKindOf } from '../api/in-place/rollout.ts';
import { describeRef, POD_TEMPLATE, type Ref, WORKLOADS } from '../api/kinds.ts';
import { HAND_BACK, REPLACED } from '../api/labels.ts';
import type { KubeObject, LabelSelector, PodTemplate } from '../api/objects.ts';
import { describeProblem } from '../api/problem.ts';
import type { Rollout, RolloutSpec } from '../api/rollout.ts';
import { type Lookup, UnusableObject } from '../routers/router.ts';
import { isAlike, templateDigest } from './template.ts';
import type { Revision } from './workload.ts';

export interface ReferencedWorkload {
  ref: Ref;
  object: KubeObject & {
    template?: PodTemplate;
    spec?: { replicas?: number; selector?: LabelSelector; template?: PodTemplate };
    status?: { observedGeneration?: number; availableReplicas?: number };
  };
}

export function workloadRef(rollout: Rollout): Ref | undefined {
  const { spec, metadata } = rollout;
  const kind = inPlaceKindOf(rollout) ?? WORKLOADS.find((candidate) => candidate.kind === spec.workloadRef?.kind);
  return kind && { kind, namespace: metadata.namespace ?? '', name: spec.workloadRef?.name ?? '' };
}

/** Throws UnusableObject when the workload is missing. */
export function referencedBy(get: Lookup, rollout: Rollout): ReferencedWorkload | undefined {
  const ref = workloadRef(rollout);
  if (!ref) return undefined;
  const object = get(ref) as ReferencedWorkload['object'] | undefined;
  if (!object)
    throw new UnusableObject(ref, `${describeRef(ref)} does not exist; create it, or correct spec.workloadRef`);
  return { ref, object };
}

/**
 * The Rollout as if the workload's template were written in it. With no `replicas` of its own it takes the workload's, which an
 * autoscaler may have chosen: the default of 1 would turn a migration into an outage.
 */
export function withWorkload(rollout: Rollout, { ref, object }: ReferencedWorkload): Rollout {
  const spec: RolloutSpec = {
    ...rollout.spec,
    replicas: rollout.spec.replicas ?? Math.max(1, object.spec?.replicas ?? 1),
    selector: rollout.spec.selector ?? object.spec?.selector,
    template: ref.kind === POD_TEMPLATE ? object.template : object.spec?.template,
  };
  const parsed = parseRollout({ ...rollout, spec: { ...spec, workloadRef: undefined } });
  if ('rollout' in parsed) return { ...rollout, spec };
  const problems = parsed.problems.map(describeProblem).join('. ');
  throw new UnusableObject(ref, `With the template of ${describeRef(ref)}, ${problems}`);
}

/** As `status.workloadObservedGeneration` has it. */
export function generationOf(workload: ReferencedWorkload | undefined): string | undefined {
  return workload && String(workload.object.metadata.generation ?? 0);
}

/** Whether the Rollout scales its workload down, and so owes it pods. The Rollout need not be valid. */
export function scalesWorkloadDown({ spec }: Partial<Rollout>): boolean {
  const { kind, scaleDown, mode } = spec?.workloadRef ?? {};
  return !mode && kind !== POD_TEMPLATE.kind && Boolean(scaleDown) && scaleDown !== 'never';
}

/**
 * `available` is 0 until Kubernetes has seen the latest spec. `replaced` is how many pods the workload has given up in a
 * migration that is not done.
 */
export function podsOfReferenced({ ref, object }: ReferencedWorkload): {
  size: number;
  available: number;
  replaced: number;
} {
  const { metadata, spec, status } = object;
  const isSeen = (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
  return {
    // A PodTemplate has no spec and no pods, and in place there are none but the Rollout's.
    size: spec && !ref.kind.inPlace ? (spec.replicas ?? 1) : 0,
    available: isSeen ? (status?.availableReplicas ?? 0) : 0,
    replaced: Math.max(0, Number.parseInt(metadata.annotations?.[REPLACED] ?? '', 10) || 0),
  };
}

/** Whether the workload would run the same pods as the revision. */
export function hasTemplateOf({ object }: ReferencedWorkload, revision: Revision): boolean {
  const template = object.spec?.template ?? {};
  return revision.digest === templateDigest(template) || isAlike(revision, template);
}

export function scaleReferenced(workload: ReferencedWorkload, to: number, replaced: number): Change[] {
  const { ref, object } = workload;
  const { size } = podsOfReferenced(workload);
  return patchBetween(
    ref,
    object,
    { metadata: { annotations: { [REPLACED]: object.metadata.annotations?.[REPLACED] } }, spec: { replicas: size } },
    { metadata: { annotations: { [REPLACED]: replaced > 0 ? String(replaced) : undefined } }, spec: { replicas: to } },
    to === size ? undefined : normalEvent('ScalingWorkload', `Scaled ${describeRef(ref)} from ${size} to ${to}`),
  );
}

export function hasFinalizer({ metadata }: KubeObject): boolean {
  return metadata.finalizers?.includes(HAND_BACK) === true;
}
