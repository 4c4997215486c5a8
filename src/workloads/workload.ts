// A workload is what runs a Rollout's pods. Like a router it is pure: it says what objects show, and describes changes to
// them. Which changes are made, and when, is for the core to decide.

import type { Change } from '../api/changes.ts';
import type { Kind, Ref } from '../api/kinds.ts';
import type { KubeObject, LabelSelector, Pod, PodTemplate } from '../api/objects.ts';
import type { CanaryStrategy, PodMetadata, Rollout } from '../api/rollout.ts';
import type { Copies, Copy } from './config/record.ts';

/** Pods of one template, whose number is set as one. */
export interface PodGroup {
  /** The value of the workload's `hashLabel` on each of its pods. */
  hash: string;
  ref: Ref;
  /** Undefined if it has yet to be created, or has been deleted. Only the workload reads its spec and status. */
  object: KubeObject | undefined;
  size: number;
  /** Never more than `size`, since pods that are about to be removed meet no need. */
  available: number;
  /** What Kubernetes has counted. For a moment after a change, that may be more or fewer than `size`. */
  reported: { pods: number; ready: number; available: number };
  /** Why its pods cannot be created, such as a quota. */
  failure?: { reason?: string; message?: string } | undefined;
  /** The Rollout's `spec.replicas` when the group was last sized. */
  sizedFor?: number | undefined;
  /** When its scale-down delay ends, once that has begun. */
  scaleDownAt?: number | undefined;
}

/** One version of a Rollout's pod template, and its pods. */
export interface Revision extends PodGroup, Copies {
  number: number;
  /** Its number before this pass, which gives a new one to a revision that is current again. */
  storedNumber: number;
  /** What its pods are made from, with its copies and all that its role adds. Undefined without an object. */
  template: PodTemplate | undefined;
  /** The template as it was submitted. Undefined without an object or a blueprint. */
  submittedTemplate(): PodTemplate | undefined;
  /** The identity of that template. Undefined for a revision that Argo Rollouts made. */
  digest?: string | undefined;
  /** What to create it from. Only the revision with the Rollout's template and a deleted stable can have one. */
  blueprint?: Blueprint | undefined;
  selector?: LabelSelector | undefined;
  minReadySeconds: number;
  /** A ReplicaSet's are empty unless a restart or pod metadata needs them. */
  pods: readonly Pod[];
  /** The labels and annotations that its role has added to its pods, as JSON. */
  addedMetadata?: string | undefined;
  /** How the latest update to it ended. */
  outcome?: 'Promoted' | 'Aborted' | undefined;
  /** Whether the latest update to it began and was never promoted. */
  isUnproven?: boolean;
  /** Which revision was the stable during that update. This outlives both the status and the stable's own object. */
  stableRecord?: StableRecord | undefined;
  /** In place: it has the label by which the admission policies keep Kubernetes from sizing it. */
  isHeld?: boolean;
  /** In place: it is labelled as the stable, which Kubernetes may scale while no other revision has pods. */
  stableAs?: 'scalable' | 'held' | undefined;
}

export interface Blueprint {
  template: PodTemplate;
  digest: string | undefined;
}

export interface StableRecord {
  hash: string;
  number: number;
  digest?: string | undefined;
  template?: PodTemplate | undefined;
  copies?: readonly Copy[] | undefined;
}

export interface Scale {
  size: number;
  /** Undefined leaves the one on record. */
  sizedFor?: number | undefined;
  scaleDownAt?: number | undefined;
}

/** How a revision is to be after a pass. */
export interface Desired extends Scale {
  /** The labels and annotations that its pods have in its role. */
  role: PodMetadata | undefined;
  /** Set if its pods are to get other copies from now on, since snapshots have been switched on or off. */
  copies?: readonly Copy[] | undefined;
  /** It is the stable, and has been deleted. */
  isRecreated: boolean;
  stableAs: Revision['stableAs'];
  /** Set for the current revision alone. */
  update?:
    | {
        /** The revision itself once it has been promoted. */
        stable: Revision;
        isAborted: boolean;
        antiAffinity: CanaryStrategy['antiAffinity'];
        minReadySeconds: number;
      }
    | undefined;
}

export interface Workload {
  /** The kind that has an object for each revision. */
  kind: Kind;
  podKind: Kind;
  /** The label by which a Service selects the pods of one revision. */
  hashLabel: string;
  /** What controls the revisions' objects, if it exists. */
  ownerOf(rollout: KubeObject): KubeObject | undefined;
  /** The hash is empty if the object is no revision. */
  revisionOf(object: KubeObject): Revision;
  /** A revision that has no object. Its name follows from the hash, so two tries at creating it cannot make two. */
  absentRevision(rollout: KubeObject, hash: string, blueprint?: Blueprint): Revision;
  /** The pods that count toward the revision's size, which are those that have neither ended nor been told to stop. */
  podsOf(revision: Revision, ownedBy: (kind: Kind, owner: KubeObject) => readonly KubeObject[]): Pod[];
  /** At most one change. A creation has no precondition and could land long after it was decided, so it starts no pod. */
  changesFor(rollout: Rollout, revision: Revision, desired: Desired): Change[];
  /** The same for a group of which nothing else is to change. */
  changesToScale(group: PodGroup, scale: Scale): Change[];
}
