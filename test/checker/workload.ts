// The Deployment, ReplicaSet or PodTemplate that `workloadRef` names.

import type { Deployment, KubeObject, LabelSelector, PodTemplate } from '../../src/api/objects.ts';
import { backFrom, type Version } from './history.ts';
import { isInPlace, withDeployment } from './in-place.ts';
import type { Rollout } from './manifest.ts';
import type { ObservedState } from './observed-state.ts';

export interface Workload extends KubeObject {
  template?: PodTemplate;
  spec?: { replicas?: number; selector?: LabelSelector; template?: PodTemplate };
  status?: { availableReplicas?: number };
}

export function withWorkload(rollout: Rollout, workload: Workload | undefined, autoscalers: KubeObject[]): Rollout {
  if (!workload) return rollout;
  if (isInPlace(rollout)) return withDeployment(rollout, workload as Deployment, autoscalers);
  const { replicas = Math.max(1, workloadSize(workload)), selector = workload.spec?.selector } = rollout.spec;
  return { ...rollout, spec: { ...rollout.spec, replicas, selector, template: templateIn(workload) } };
}

export function workloadSize(workload: Workload | undefined): number {
  return workload?.spec ? (workload.spec.replicas ?? 1) : 0;
}

/** The Rollout is at 0 or is being deleted, and its workload is to serve in its place. */
export function isHandingBack({ rollout, workload, limits }: ObservedState): boolean {
  const isLeaving = limits.replicas === 0 || rollout.metadata.deletionTimestamp !== undefined;
  return isLeaving && !isInPlace(rollout) && workloadSize(workload?.object) > 0;
}

/** Its available pods. */
export function workloadPods(workload: Workload | undefined): number {
  return Math.min(workloadSize(workload), workload?.status?.availableReplicas ?? 0);
}

export function templateAt(latest: Version<Workload> | undefined, generation: number): PodTemplate | undefined {
  for (const { object } of backFrom(latest)) if (object?.metadata.generation === generation) return templateIn(object);
  return undefined;
}

function templateIn(workload: Workload): PodTemplate | undefined {
  return workload.template ?? workload.spec?.template;
}
