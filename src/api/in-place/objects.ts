// The parts that Serin reads of StatefulSets and DaemonSets, and of the objects around their pods.

import type { Deployment, KubeObject, LabelSelector, PodTemplate, Taint } from '../objects.ts';

interface SharedSpec {
  selector: LabelSelector;
  template: PodTemplate;
  minReadySeconds?: number;
  revisionHistoryLimit?: number;
  updateStrategy?: {
    type?: string;
    rollingUpdate?: { partition?: number; maxUnavailable?: number | string; maxSurge?: number | string };
  };
}

export interface StatefulSet extends KubeObject {
  spec: SharedSpec & { replicas?: number; ordinals?: { start?: number }; podManagementPolicy?: string };
  status?: {
    observedGeneration?: number;
    /** What a pod below the partition is created from. */
    currentRevision?: string;
    updateRevision?: string;
    replicas?: number;
    currentReplicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
  };
}

export interface DaemonSet extends KubeObject {
  spec: SharedSpec;
  status?: { observedGeneration?: number; desiredNumberScheduled?: number; numberMisscheduled?: number };
}

/** These two own their pods directly, and keep each revision's template in a ControllerRevision. */
export type PodOwner = StatefulSet | DaemonSet;

export type InPlaceWorkload = Deployment | PodOwner;

export function isStatefulSet(object: KubeObject): object is StatefulSet {
  return object.kind === 'StatefulSet';
}

export function isDaemonSet(object: KubeObject): boolean {
  return object.kind === 'DaemonSet';
}

export function isPodOwner({ kind }: { kind?: unknown }): boolean {
  return kind === 'StatefulSet' || kind === 'DaemonSet';
}

export interface ControllerRevision extends KubeObject {
  revision: number;
  /** A strategic merge patch that replaces the template. */
  data?: { spec?: { template?: PodTemplate } };
}

export interface Node extends KubeObject {
  spec?: { taints?: Taint[] };
  status?: { conditions?: { type: string; status: string }[] };
}

export interface PodDisruptionBudget extends KubeObject {
  spec?: { selector?: LabelSelector };
  status?: { disruptionsAllowed?: number };
}
