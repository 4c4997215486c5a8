import { isStatefulSet, type StatefulSet } from '../../api/in-place/objects.ts';
import {
  DEPLOYMENT,
  HORIZONTAL_POD_AUTOSCALER,
  REPLICA_SET,
  REVISION_POD,
  ROLLOUT,
  STATEFUL_SET,
} from '../../api/kinds.ts';
import {
  type Deployment,
  isLive,
  type KubeObject,
  type LabelSelector,
  type Pod,
  type ReplicaSet,
} from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import {
  type MetricTarget,
  replicasForPodMetric,
  replicasForSingleValue,
  type Sample,
  type Scale,
} from './autoscaler-arithmetic.ts';
import type { EmbeddedCluster } from './cluster.ts';
import { parseSelector, selectsPodsOf } from './selectors.ts';

interface MetricSource {
  name?: string;
  metric?: { name: string };
  target: MetricTarget;
}

type MetricSpec = Partial<Record<'resource' | 'containerResource' | 'pods' | 'object' | 'external', MetricSource>>;

interface Autoscaler extends KubeObject {
  spec: {
    scaleTargetRef: { kind: string; name: string };
    minReplicas?: number;
    maxReplicas: number;
    metrics?: MetricSpec[];
    behavior?: { scaleDown?: { stabilizationWindowSeconds?: number } };
  };
}

type Scaled = Rollout | Deployment | StatefulSet;

/** A ReplicaSet stands for its pods, which are all alike. A StatefulSet's are objects. */
type Source = { replicaSet: ReplicaSet; object?: undefined } | { replicaSet?: undefined; object: Pod };

interface Selected {
  source: Source;
  total: number;
  ready: number;
}

export interface MetricQuery {
  namespace: string;
  /** The resource's name, such as `cpu`, or the metric's. */
  name: string;
  /** Whose value is wanted. Absent for Object and External metrics. */
  pod?: Source & { ready: boolean };
}

export interface AutoscalerOptions {
  /** A value in the target's unit: for Utilization, a percentage of the pod's request. Undefined for no sample. */
  metric(query: MetricQuery): number | undefined;
  /** Default: 15 s. */
  syncPeriodMs?: number;
  /** Default: 5 minutes. */
  downscaleStabilizationMs?: number;
  /** Default: 0.1. */
  tolerance?: number;
}

interface Recommendation {
  at: number;
  replicas: number;
}

const DEFAULT_METRICS: MetricSpec[] = [
  { resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
];

/**
 * Runs the cluster's HorizontalPodAutoscalers that target Rollouts, Deployments or StatefulSets, until the returned function is
 * called. Of `behavior`, only the scale-down window is modelled. No status is written.
 */
export function runAutoscalers(cluster: EmbeddedCluster, options: AutoscalerOptions): () => void {
  const { syncPeriodMs = 15_000 } = options;
  const histories = new Map<string | undefined, Recommendation[]>();
  const syncAll = (): void => {
    cancel = cluster.clock.after(syncPeriodMs, syncAll);
    for (const autoscaler of cluster.store.list<Autoscaler>(HORIZONTAL_POD_AUTOSCALER)) {
      const history = histories.get(autoscaler.metadata.uid) ?? [];
      histories.set(autoscaler.metadata.uid, history);
      sync({ cluster, options, autoscaler }, history);
    }
  };
  let cancel = cluster.clock.after(0, syncAll);
  return () => cancel();
}

interface Context {
  cluster: EmbeddedCluster;
  options: AutoscalerOptions;
  autoscaler: Autoscaler;
}

function sync(context: Context, history: Recommendation[]): void {
  const { store, clock } = context.cluster;
  const { scaleTargetRef: target, minReplicas = 1, maxReplicas } = context.autoscaler.spec;
  const kind = [ROLLOUT, DEPLOYMENT, STATEFUL_SET].find((each) => each.kind === target.kind);
  const ref = kind && { kind, namespace: context.autoscaler.metadata.namespace ?? '', name: target.name };
  const scaled = ref && store.get<Scaled>(ref);
  const wanted = scaled?.spec.replicas ?? 1;
  // Scaling a target to zero switches its autoscaler off.
  if (!ref || !scaled || wanted === 0) return;
  if (history.length === 0) history.push({ at: clock.now(), replicas: wanted });

  const bounded = (replicas: number): number => Math.min(Math.max(replicas, minReplicas), maxReplicas);
  const proposal = bounded(wanted) === wanted ? propose(context, scaled, wanted) : undefined;
  const steadied = proposal === undefined ? wanted : stabilize(context, history, proposal);
  const replicas = bounded(Math.min(steadied, Math.max(2 * wanted, 4)));
  if (replicas !== wanted) store.patch(ref, { spec: { replicas } });
}

/** The most that any metric asks for. Undefined when a metric that cannot be read might have asked for more. */
function propose(context: Context, scaled: Scaled, wanted: number): number | undefined {
  const { selector, reported } = scaleOf(scaled);
  if (!selector) return undefined;
  const selected = podsOf(context, scaled, selector);
  const scale = { wanted, reported };
  const asked = (context.autoscaler.spec.metrics ?? DEFAULT_METRICS).map((spec) => ask(context, spec, selected, scale));
  const most = Math.max(...asked.filter((replicas) => replicas !== undefined));
  return asked.includes(undefined) && most < wanted ? undefined : most;
}

function podsOf({ cluster: { store, pods } }: Context, scaled: Scaled, selector: LabelSelector): Selected[] {
  const { namespace } = scaled.metadata;
  if (!isStatefulSet(scaled))
    return store
      .list<ReplicaSet>(REPLICA_SET, { namespace })
      .filter((replicaSet) => selectsPodsOf(selector, replicaSet))
      .map((replicaSet) => ({ source: { replicaSet }, ...pods.count(replicaSet) }));
  return store
    .list<Pod>(REVISION_POD, { namespace })
    .filter((pod) => isLive(pod) && matches(selector, pod.metadata.labels))
    .map((object) => {
      const isReady = object.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
      return { source: { object }, total: 1, ready: isReady ? 1 : 0 };
    });
}

/** What its scale subresource shows. */
function scaleOf(scaled: Scaled): { selector: LabelSelector | undefined; reported: number } {
  if (scaled.kind !== ROLLOUT.kind) return { selector: scaled.spec.selector, reported: scaled.status?.replicas ?? 0 };
  const { selector, HPAReplicas = 0 } = (scaled as Rollout).status ?? {};
  return { selector: selector ? parseSelector(selector) : undefined, reported: HPAReplicas };
}

function ask(context: Context, spec: MetricSpec, selected: Selected[], scale: Scale): number | undefined {
  const { metric, tolerance = 0.1 } = context.options;
  const perPod = spec.resource ?? spec.containerResource ?? spec.pods;
  const source = perPod ?? spec.object ?? spec.external;
  if (!source) return undefined;
  const query = {
    namespace: context.autoscaler.metadata.namespace ?? '',
    name: source.name ?? source.metric?.name ?? '',
  };
  if (perPod) {
    const samples = selected.flatMap((pods) => sample(context, query, pods));
    return replicasForPodMetric(samples, source.target, scale, tolerance);
  }
  const value = metric(query);
  if (value === undefined || (source.target.type === 'Value' && selected.every(({ total }) => total === 0))) {
    return undefined;
  }
  const readyPods = selected.reduce((sum, { ready }) => sum + ready, 0);
  return replicasForSingleValue(value, readyPods, source.target, scale, tolerance);
}

function sample({ options }: Context, query: MetricQuery, { source, total, ready }: Selected): Sample[] {
  const measure = (ready: boolean): Sample['value'] => {
    // A pod that is starting burns CPU, so its sample is not trusted. Any other metric of it selected.
    if (!ready && query.name === 'cpu') return 'unready';
    return options.metric({ ...query, pod: { ...source, ready } }) ?? 'missing';
  };
  const samples: Sample[] = [];
  if (ready > 0) samples.push({ pods: ready, value: measure(true) });
  if (total > ready) samples.push({ pods: total - ready, value: measure(false) });
  return samples;
}

/** Records a proposal, and gives the highest within the scale-down window. */
function stabilize({ cluster, options, autoscaler }: Context, history: Recommendation[], replicas: number): number {
  const seconds = autoscaler.spec.behavior?.scaleDown?.stabilizationWindowSeconds;
  const windowMs = seconds === undefined ? (options.downscaleStabilizationMs ?? 300_000) : seconds * 1000;
  const now = cluster.clock.now();
  history.push({ at: now, replicas });
  while (history[0] && history[0].at < now - windowMs) history.shift();
  return Math.max(...history.map((recommendation) => recommendation.replicas));
}
