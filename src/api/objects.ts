// The parts of Kubernetes' own objects that Serin reads. Objects are shared between caches and passes, so none is ever mutated.

export type Labels = Record<string, string>;

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ObjectMeta {
  name: string;
  /** With an empty name, the server makes one that starts with this. */
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Labels;
  annotations?: Labels;
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: 'Apply' | 'Update';
  apiVersion?: string;
  subresource?: string;
  fieldsType?: 'FieldsV1';
  fieldsV1?: FieldSet;
}

/** A tree of field names, each with `f:` before it. */
export interface FieldSet {
  [field: string]: FieldSet;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec?: unknown;
  status?: unknown;
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface PodTemplate {
  metadata?: { labels?: Labels; annotations?: Labels };
  spec?: {
    containers?: Container[];
    initContainers?: Container[];
    nodeName?: string;
    nodeSelector?: Labels;
    hostNetwork?: boolean;
    tolerations?: Toleration[];
    affinity?: {
      nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeTerm[] } };
    };
  };
}

export interface Taint {
  key?: string;
  value?: string;
  effect?: string;
}

export interface Toleration extends Taint {
  operator?: string;
}

export interface NodeTerm {
  matchExpressions?: LabelSelector['matchExpressions'];
  matchFields?: LabelSelector['matchExpressions'];
}

export interface Container {
  name?: string;
  image?: string;
  /** `Always` makes an init container a sidecar. */
  restartPolicy?: string;
}

export interface ReplicaSet extends KubeObject {
  spec: { replicas: number; minReadySeconds?: number; selector: LabelSelector; template: PodTemplate };
  status?: {
    replicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    observedGeneration?: number;
    conditions?: { type: string; status: string; reason?: string; message?: string }[];
  };
}

export interface Deployment extends KubeObject {
  spec: {
    replicas?: number;
    selector: LabelSelector;
    template: PodTemplate;
    strategy?: { type?: string; rollingUpdate?: { maxSurge?: number | string; maxUnavailable?: number | string } };
    minReadySeconds?: number;
    revisionHistoryLimit?: number;
    progressDeadlineSeconds?: number;
    paused?: boolean;
  };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    unavailableReplicas?: number;
    conditions?: DeploymentCondition[];
  };
}

export type DeploymentCondition = Record<
  'type' | 'status' | 'reason' | 'message' | 'lastTransitionTime' | 'lastUpdateTime',
  string
>;

export interface Pod extends KubeObject {
  spec?: PodTemplate['spec'];
  status?: {
    phase?: string;
    startTime?: string;
    reason?: string;
    message?: string;
    conditions?: { type: string; status: string; reason?: string; message?: string; lastTransitionTime?: string }[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export interface ContainerStatus {
  name: string;
  image?: string;
  ready?: boolean;
  restartCount?: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface ContainerState {
  waiting?: { reason?: string; message?: string };
  running?: { startedAt?: string };
  terminated?: { exitCode?: number; reason?: string; message?: string; startedAt?: string; finishedAt?: string };
}

/** A ConfigMap or a Secret. A Secret's `data` and a ConfigMap's `binaryData` are in base64. */
export interface ConfigObject extends KubeObject {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
  immutable?: boolean;
}

export interface Service extends KubeObject {
  spec?: { selector?: Labels; ports?: { name?: string; port: number }[] };
}

/** The owner that manages an object, if it has one. */
export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}

/** The reference by which `owner` manages another object, which Kubernetes then deletes with it. */
export function controlledBy(owner: KubeObject): OwnerReference {
  const { apiVersion, kind, metadata } = owner;
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid ?? '', controller: true, blockOwnerDeletion: true };
}

/**
 * Whether the pod has neither ended nor been told to stop. An eviction is two writes, and a watch can show the condition from the
 * first for a while before it shows the deletion.
 */
export function isLive({ metadata, status }: Pod): boolean {
  const isEvicted = status?.conditions?.some(({ type, status }) => type === 'DisruptionTarget' && status === 'True');
  return !metadata.deletionTimestamp && !isEvicted && status?.phase !== 'Failed' && status?.phase !== 'Succeeded';
}

/** A caller, as the API server knows them. */
export interface UserInfo {
  username: string;
  groups?: string[];
}
