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
/** On an AnalysisRun: which of its Rollout's analyses it is. */
export const ANALYSIS_TYPE = 'rollout-type';
export const STEP_INDEX = 'step-index';
/** On an Experiment's ReplicaSets and Services: which Experiment, and which of its templates, they were made for. */
export const EXPERIMENT_NAME = 'experiment.argoproj.io/name';
export const EXPERIMENT_TEMPLATE = 'experiment.argoproj.io/template-name';
export const INSTANCE_ID = 'argo-rollouts.argoproj.io/controller-instance-id';
export const MANAGED_BY = 'argo-rollouts.argoproj.io/managed-by-rollouts';

/** On a ReplicaSet: a versioned digest of the pod template as it was submitted. */
export const TEMPLATE_DIGEST = 'serin.dev/template-digest';
/** On a Service or a router's object: where it was last made to send traffic, and when. */
export const TRAFFIC_STAMP = 'serin.dev/traffic';
/** On a ServiceSplitter or ServiceResolver: Serin's last change, by which Consul's sync of it is known. */
export const CONSUL_SYNC = 'serin.dev/consul-sync';
/** Written only to move an object's version on, so that a write to it that may still be under way is refused. */
export const FENCE = 'serin.dev/fence';
/** On a pod or a template: the merge patch that takes its role's metadata off again. */
export const COVERED_METADATA = 'serin.dev/covered-metadata';
/** On a workload that is being scaled down progressively: how many of its pods the Rollout has replaced. */
export const REPLACED = 'serin.dev/replaced';
/** On an AnalysisRun or Experiment: which run through its Rollout's steps it belongs to. */
export const ATTEMPT = 'serin.dev/attempt';
/** On an Experiment that a router may send requests to. Its pods and Services stay until the Rollout takes this off. */
export const IN_TRAFFIC = 'serin.dev/in-traffic';
/** On an Experiment that its Rollout has terminated, and not a person. It then cannot end as a success. */
export const CALLED_OFF = 'serin.dev/called-off';
/** On an Experiment: the stable Service's ports, as JSON, which routers expect of the Experiment's Services too. */
export const SERVICE_PORTS = 'serin.dev/service-ports';
/** On a ReplicaSet: `Promoted` or `Aborted`, for how the latest update to it ended. */
export const OUTCOME = 'serin.dev/outcome';
/** On a ReplicaSet that has not been promoted: which revision is the stable one, and that revision's pod template. */
export const STABLE_REVISION = 'serin.dev/stable-revision';
/** On a routed canary's Services and DestinationRule: its traffic settings, by which its routes are found once it is gone. */
export const ROUTING_RECORD = 'serin.dev/routing';
/** A finalizer on a Rollout. It holds a deletion until a workload that was scaled down serves again, or one in place has retreated. */
export const HAND_BACK = 'serin.dev/hand-back';

/** On a ReplicaSet: which copies of ConfigMaps and Secrets its pods get, and of which originals. */
export const CONFIG = 'serin.dev/config';
/** The one label on a copy of a ConfigMap or Secret. */
export const COPY = 'serin.dev/copy';
/** On a copy: the name of its original, and that of the Rollout that it is private to. */
export const COPY_OF = 'serin.dev/copy-of';
export const COPY_FOR = 'serin.dev/copy-for';
/** On a Rollout: the copies that an undo has brought back, which stand in for the originals until the next change. */
export const UNDO = 'serin.dev/undo';

/** On a Rollout: `argo` or `kstatus`, for the programs that are to read its status. */
export const STATUS_FORMAT = 'serin.dev/status-format';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** Kubernetes' own, on the ReplicaSets of a Deployment. */
export const TEMPLATE_HASH = 'pod-template-hash';
export const DEPLOYMENT_REVISION = 'deployment.kubernetes.io/revision';
export const DEPLOYMENT_DESIRED_REPLICAS = 'deployment.kubernetes.io/desired-replicas';
export const DEPLOYMENT_MAX_REPLICAS = 'deployment.kubernetes.io/max-replicas';

/** Kubernetes' own, on the pods of a StatefulSet or DaemonSet. */
export const REVISION_HASH = 'controller-revision-hash';

/** On a workload: the steps of its canary. On the Rollout that Serin makes for that: the text that it was made from. */
export const CANARY = 'serin.dev/canary';
/** On the Rollout that Serin makes for a policy's strategy: the policy's namespace and name, and that strategy as JSON. */
export const POLICY = 'serin.dev/policy';
export const POLICY_STRATEGY = 'serin.dev/policy-strategy';
/** A label on a Deployment: `true` keeps it out of the strategy of a policy that allows that. */
export const OPT_OUT = 'serin.dev/opt-out';
/** On a workload and its revisions: the name of the Rollout that releases it in place. */
export const RELEASED_BY = 'serin.dev/rollout';
/** A label on each of those revisions: its number when it was last current. The policies hold a ReplicaSet that has it. */
export const RECORDED_REVISION = 'serin.dev/revision';
/** A label on the stable one: `scalable` while Kubernetes may give it the Deployment's replicas, and otherwise `held`. */
export const STABLE = 'serin.dev/stable';
/** A label on one that is in its scale-down delay: when that ends, in milliseconds since the epoch. */
export const SCALE_DOWN_AT = 'serin.dev/scale-down-at';
/** A label on the pods and ControllerRevisions of a StatefulSet or DaemonSet that the policies keep its controller from deleting. */
export const KEEP = 'serin.dev/keep';
/** On a StatefulSet or DaemonSet: the part of its update strategy that Serin has written over, as JSON. */
export const UPDATE_STRATEGY = 'serin.dev/update-strategy';
/** On a StatefulSet: the partition that Serin has written. Any other is one that a user has stated. */
export const PARTITION = 'serin.dev/partition';
/** On a StatefulSet with `onAbort: Hold`: the lowest ordinal that has left the stable revision, above which the partition never goes. */
export const UPDATED_FROM = 'serin.dev/updated-from';
/** On a DaemonSet to which an abort has given the stable's template: the hash of the revision whose template it had. */
export const RESTORED_FROM = 'serin.dev/restored-from';
/** On a DaemonSet: a revision's hash, and then the nodes where Serin has removed a pod for it and the next is not yet available. */
export const AWAITED_NODES = 'serin.dev/awaited-nodes';
/** Never stored. The policies deny a dry run that has it, which shows that they are in force. */
export const PROBE = 'serin.dev/probe';
