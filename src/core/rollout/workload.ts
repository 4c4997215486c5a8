// `workloadRef`: a Rollout that takes its pod template from a Deployment, ReplicaSet or PodTemplate.

import { parseRollout } from '../../api/checks/validation.ts';
import { describeRef, POD_TEMPLATE, type Ref, WORKLOADS } from '../../api/kinds.ts';
import type { KubeObject, LabelSelector, PodTemplate } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout, RolloutSpec } from '../../api/rollout.ts';
import { UnusableObject } from '../../routers/router.ts';
import type { Snapshot } from '../decision.ts';

export interface Workload {
  ref: Ref;
  object: KubeObject & {
    template?: PodTemplate;
    spec?: { replicas?: number; selector?: LabelSelector; template?: PodTemplate };
  };
}

export function workloadRef({ spec, metadata }: Rollout): Ref | undefined {
  const kind = WORKLOADS.find((candidate) => candidate.kind === spec.workloadRef?.kind);
  return kind && { kind, namespace: metadata.namespace ?? '', name: spec.workloadRef?.name ?? '' };
}

/** Throws UnusableObject when the workload is missing. */
export function workloadOf(snapshot: Snapshot, rollout: Rollout): Workload | undefined {
  const ref = workloadRef(rollout);
  if (!ref) return undefined;
  const object = snapshot.get(ref) as Workload['object'] | undefined;
  if (!object)
    throw new UnusableObject(ref, `${describeRef(ref)} does not exist; create it, or correct spec.workloadRef`);
  return { ref, object };
}

/**
 * The Rollout as if the workload's template were written in it. With no `replicas` of its own it takes the workload's, which an
 * autoscaler may have chosen: the default of 1 would turn a migration into an outage.
 */
export function withWorkload(rollout: Rollout, { ref, object }: Workload): Rollout {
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
export function generationOf(workload: Workload | undefined): string | undefined {
  return workload && String(workload.object.metadata.generation ?? 0);
}
