// Labels and annotations. Those without Serin's prefix are Argo Rollouts' names, which other tools read.

export const POD_HASH = 'rollouts-pod-template-hash';
export const REVISION = 'rollout.argoproj.io/revision';
export const REVISION_HISTORY = 'rollout.argoproj.io/revision-history';
/** On a ReplicaSet: the Rollout's `spec.replicas` when the ReplicaSet was last sized. */
export const DESIRED_REPLICAS = 'rollout.argoproj.io/desired-replicas';
export const SCALE_DOWN_DEADLINE = 'scale-down-deadline';
export const WORKLOAD_GENERATION = 'rollout.argoproj.io/workload-generation';
/** On a ReplicaSet: the labels and annotations that its role adds to its pods. */
export const EPHEMERAL_METADATA = 'rollout.argoproj.io/ephemeral-metadata';
export const INSTANCE_ID = 'argo-rollouts.argoproj.io/controller-instance-id';
export const MANAGED_BY = 'argo-rollouts.argoproj.io/managed-by-rollouts';

/** On a ReplicaSet: a versioned digest of the pod template as it was submitted. */
export const TEMPLATE_DIGEST = 'serin.dev/template-digest';
/** On a Service or a router's object: where it was last made to send traffic, and when. */
export const TRAFFIC_STAMP = 'serin.dev/traffic';
/** Written only to move an object's version on, so that a write to it that may still be under way is refused. */
export const FENCE = 'serin.dev/fence';
/** On a pod or a template: the merge patch that takes its role's metadata off again. */
export const COVERED_METADATA = 'serin.dev/covered-metadata';
/** On a workload that is being scaled down progressively: how many of its pods the Rollout has replaced. */
export const REPLACED = 'serin.dev/replaced';
