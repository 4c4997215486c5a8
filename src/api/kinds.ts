import { COPY, POD_HASH, REVISION_HASH, TEMPLATE_HASH } from './labels.ts';
import type { KubeObject } from './objects.ts';

/** A type of object, with what is needed to address it on an API server. */
export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Versions to use, in this order, on a cluster that does not serve that of `apiVersion`. Objects come as served. */
  otherVersions?: readonly string[];
  /** An aggregated API server serves it, so it has no CustomResourceDefinition. */
  aggregated?: boolean;
  /** Serin cares only for objects with this label, and watches no others. */
  hasLabel?: string;
  /** Only the objects that Serin releases in place are cached whole. */
  inPlace?: true;
}

/** One object, which may or may not exist. */
export interface Ref {
  kind: Kind;
  namespace: string;
  name: string;
}

export const ROLLOUT: Kind = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', plural: 'rollouts' };
export const ANALYSIS_RUN: Kind = { ...ROLLOUT, kind: 'AnalysisRun', plural: 'analysisruns' };
export const ANALYSIS_TEMPLATE: Kind = { ...ROLLOUT, kind: 'AnalysisTemplate', plural: 'analysistemplates' };
/** Its objects have no namespace: a Ref to one has `namespace: ''`. */
export const CLUSTER_ANALYSIS_TEMPLATE: Kind = {
  ...ROLLOUT,
  kind: 'ClusterAnalysisTemplate',
  plural: 'clusteranalysistemplates',
};
export const EXPERIMENT: Kind = { ...ROLLOUT, kind: 'Experiment', plural: 'experiments' };
export const ROLLOUT_POLICY: Kind = {
  apiVersion: 'serin.dev/v1alpha1',
  kind: 'RolloutPolicy',
  plural: 'rolloutpolicies',
};
/** Creating one stores nothing, and gives the caller's name and groups. */
export const SELF_SUBJECT_REVIEW: Kind = {
  apiVersion: 'authentication.k8s.io/v1',
  kind: 'SelfSubjectReview',
  plural: 'selfsubjectreviews',
};
export const NAMESPACE: Kind = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces' };
export const CONFIG_MAP: Kind = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const SECRET: Kind = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
/** The kinds that a revision can have a snapshot of, as users write them and as Serin's copies. */
export const ORIGINALS = { ConfigMap: CONFIG_MAP, Secret: SECRET } as const;
export const COPIES: Record<keyof typeof ORIGINALS, Kind> = {
  ConfigMap: { ...CONFIG_MAP, hasLabel: COPY },
  Secret: { ...SECRET, hasLabel: COPY },
};
export const REPLICA_SET: Kind = {
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  plural: 'replicasets',
  hasLabel: POD_HASH,
};
export const POD: Kind = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', hasLabel: POD_HASH };
export const DEPLOYMENT: Kind = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments' };
export const IN_PLACE_DEPLOYMENT: Kind = { ...DEPLOYMENT, inPlace: true };
export const DEPLOYMENT_REPLICA_SET: Kind = { ...REPLICA_SET, hasLabel: TEMPLATE_HASH, inPlace: true };
export const DEPLOYMENT_POD: Kind = { ...POD, hasLabel: TEMPLATE_HASH };
export const STATEFUL_SET: Kind = { ...IN_PLACE_DEPLOYMENT, kind: 'StatefulSet', plural: 'statefulsets' };
export const DAEMON_SET: Kind = { ...IN_PLACE_DEPLOYMENT, kind: 'DaemonSet', plural: 'daemonsets' };
/** The kinds that can be released in place. */
export const IN_PLACE_KINDS: readonly Kind[] = [IN_PLACE_DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
export const CONTROLLER_REVISION: Kind = {
  ...IN_PLACE_DEPLOYMENT,
  kind: 'ControllerRevision',
  plural: 'controllerrevisions',
};
/** The pods of StatefulSets and DaemonSets. */
export const REVISION_POD: Kind = { ...POD, hasLabel: REVISION_HASH };
/** Its objects have no namespace. */
export const NODE: Kind = { apiVersion: 'v1', kind: 'Node', plural: 'nodes' };
export const POD_DISRUPTION_BUDGET: Kind = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
};
export const POD_TEMPLATE: Kind = { apiVersion: 'v1', kind: 'PodTemplate', plural: 'podtemplates' };
/** The kinds that `workloadRef` can take a template from. */
export const WORKLOADS: readonly Kind[] = [DEPLOYMENT, { ...REPLICA_SET, hasLabel: undefined }, POD_TEMPLATE];
export const SERVICE: Kind = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
export const EVENT: Kind = { apiVersion: 'v1', kind: 'Event', plural: 'events' };
export const HORIZONTAL_POD_AUTOSCALER: Kind = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
};
export const VERTICAL_POD_AUTOSCALER: Kind = {
  apiVersion: 'autoscaling.k8s.io/v1',
  kind: 'VerticalPodAutoscaler',
  plural: 'verticalpodautoscalers',
};

/** Its objects have no namespace. */
export const CUSTOM_RESOURCE_DEFINITION: Kind = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
};

const CLUSTER_SCOPED = new Set(
  [CLUSTER_ANALYSIS_TEMPLATE, NODE, NAMESPACE, SELF_SUBJECT_REVIEW, CUSTOM_RESOURCE_DEFINITION].map(({ kind }) => kind),
);

export function isClusterScoped({ kind }: Kind): boolean {
  return CLUSTER_SCOPED.has(kind);
}

/** Undefined for a kind that can have no CustomResourceDefinition. The group of one must have a dot. */
export function crdNameOf({ apiVersion, plural, aggregated }: Kind): string | undefined {
  const [group = ''] = apiVersion.split('/');
  return group.includes('.') && !aggregated ? `${plural}.${group}` : undefined;
}

/** Those that Serin can use, without the group. */
export function versionsOf({ apiVersion, otherVersions = [] }: Kind): string[] {
  return [apiVersion.slice(apiVersion.indexOf('/') + 1), ...otherVersions];
}

export function refTo(kind: Kind, { metadata }: KubeObject): Ref {
  // As an API server does, this ignores a namespace that a tool has put on an object that can have none.
  const namespace = isClusterScoped(kind) ? '' : (metadata.namespace ?? '');
  return { kind, namespace, name: metadata.name };
}

/** Equal for equal kinds, so it can key a map. */
export function kindKey(kind: Kind): string {
  return `${kind.apiVersion}/${kind.plural}`;
}

/** Equal for equal references, so it can key a map. */
export function refKey(ref: Ref): string {
  return `${kindKey(ref.kind)}/${ref.namespace}/${ref.name}`;
}

/** How a message names an object: `Service "web"`. */
export function describeRef(ref: Ref): string {
  return `${ref.kind.kind} ${JSON.stringify(ref.name)}`;
}
