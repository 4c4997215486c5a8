// What a scenario can say about one moment. Revisions go by their images, v1 to v4, wherever a hash would stand.
import { POD_HASH, REVISION } from '../../../src/api/labels.ts';
import type { KubeObject, PodTemplate, ReplicaSet, Service } from '../../../src/api/objects.ts';
import type { Rollout, RolloutStatus } from '../../../src/api/rollout.ts';
import type { View } from '../../checker/history.ts';
import { ObservedState, type Revision } from '../../checker/observed-state.ts';
import { NAME } from '../../simulation/router-objects.ts';
import { type CheckFacts, checkFactsOf } from './check-facts.ts';
import { type ConfigFacts, configFactsOf, copiedVersion } from './config-facts.ts';
import { type PodFacts, podFactsOf } from './pod-facts.ts';

const VERSIONS = ['v1', 'v2', 'v3', 'v4', 'missing'] as const;
export type Version = (typeof VERSIONS)[number];
export type Counts = Record<Version | 'total', number>;

export interface Facts extends PodFacts, CheckFacts, ConfigFacts {
  /** `spec.replicas`. */
  replicas: number;
  /** The size of each ReplicaSet. */
  pods: Counts;
  /** The pods that exist, which follows their size. */
  running: Counts;
  available: Counts;
  /** The number of each ReplicaSet that exists. */
  revisions: Record<Version, number | undefined>;

  /** The pod template of each. */
  templates: Record<Version, PodTemplate | undefined>;
  /** The size of the workload named `legacy`. */
  legacy: number | undefined;

  /** The canary backend's percentage of requests: under each router's object, by `Kind/name`, and the most of those. */
  weights: Record<string, number>;
  weight: number;
  /** Each revision's percentage of requests, by the routers' objects and the selectors. */
  share: Counts;
  /** How many header routes and mirrors lead to it. */
  routes: Counts;
  /** What each backend, `stable` and `canary`, and each other Service by its name selects: a revision, or `all`. */
  selects: Record<string, string>;
  /** The ready pods behind each, whoever owns them. */
  endpoints: Record<string, number>;

  phase: string | undefined;
  message: string | undefined;
  step: number | undefined;
  stable: string | undefined;
  aborted: boolean;
  /** By type, as `True NewReplicaSetAvailable`. */
  conditions: Record<string, string | undefined>;
  status: RolloutStatus;
  /** All so far, as `Normal RolloutPaused: message`. */
  events: string[];

  /** Every object, by `Kind/name`. */
  objects: Record<string, any>;
  /** The kind of object that Serin has just written, if this change is Serin's. */
  wrote: string | undefined;
  /** Whether the status describes the present spec. */
  observed: boolean;
}

export function factsOf(view: View, events: string[], wrote: string | undefined): Facts | undefined {
  // A deleted Rollout is seen as it last was, except in `objects`.
  const rollout = view.get(`Rollout/${NAME}`);
  const lasting = rollout?.previous && !rollout.object ? new Map(view).set(rollout.key, rollout.previous) : view;
  const state = ObservedState.of(lasting, 0, { name: NAME, settleSeconds: 0, toleranceMs: 0 });
  if (!state) return undefined;
  const named = <T>(value: T): T => JSON.parse(withoutHashes(JSON.stringify(value), state));
  const objects = Object.fromEntries([...view].flatMap(([key, { object }]) => (object ? [[key, object]] : [])));
  const status = named(state.status as RolloutStatus);
  const conditions = status.conditions?.map(({ type, status, reason }) => [type, `${status} ${reason}`]);
  return {
    ...sizeFacts(state),
    ...podFactsOf(view, state.rollout, (hash) => withoutHashes(hash, state)),
    ...checkFactsOf(state, named),
    ...configFactsOf(state),
    legacy: ((objects['Deployment/legacy'] ?? objects['ReplicaSet/legacy']) as ReplicaSet | undefined)?.spec.replicas,
    ...trafficFacts(state, Object.values(objects)),
    phase: status.phase,
    message: status.message,
    step: status.currentStepIndex,
    stable: status.stableRS,
    aborted: status.abort === true,
    conditions: Object.fromEntries(conditions ?? []),
    status,
    events,
    get objects() {
      return named(objects);
    },
    get templates() {
      const replicaSets = state.revisions.map(({ version }) => version?.object);
      return named(Object.fromEntries(replicaSets.map((each) => [imageOf(each), each?.spec.template])));
    },
    wrote,
    observed: isObserved(state.rollout as Rollout, objects),
  };
}

export function isObserved(
  { metadata, spec: { workloadRef }, status }: Rollout,
  objects: Record<string, KubeObject>,
): boolean {
  // A deletion that waits for finalizers raises the generation, and no status follows it.
  if (metadata.deletionTimestamp || !objects[`Rollout/${NAME}`]) return true;
  const generation = objects[`${workloadRef?.kind}/${workloadRef?.name}`]?.metadata.generation;
  const workloadSeen = generation === undefined || status?.workloadObservedGeneration === String(generation);
  const { observed = [], settling } = status?.serin?.config ?? {};
  const configSeen = observed.every(
    ({ kind, name, version }) => (objects[`${kind}/${name}`]?.metadata.resourceVersion ?? '') === version,
  );
  if (!configSeen || settling) return configSeen && status?.phase === 'Progressing';
  return workloadSeen && String(status?.observedGeneration) === String(metadata.generation);
}

export function imageOf(replicaSet: ReplicaSet | undefined): string | undefined {
  return replicaSet?.spec.template.spec?.containers?.[0]?.image;
}

/** A revision goes by the later of its image and the content of its copy. */
function nameOf(state: ObservedState, { version }: Revision): string | undefined {
  const [image, content] = [imageOf(version?.object), copiedVersion(state, version?.object?.spec.template)];
  return image && content && content > image ? content : image;
}

function withoutHashes(text: string, state: ObservedState): string {
  return state.revisions.reduce((all, each) => all.replaceAll(each.hash, nameOf(state, each) ?? each.hash), text);
}

function count(state: ObservedState, measure: (revision: Revision) => number): Counts {
  const counts = { v1: 0, v2: 0, v3: 0, v4: 0, missing: 0, total: 0 };
  for (const revision of state.revisions) {
    counts[nameOf(state, revision) as Version] += measure(revision);
    counts.total += measure(revision);
  }
  return counts;
}

function sizeFacts(state: ObservedState) {
  const numbers = count(state, ({ version }) => Number(version?.object?.metadata.annotations?.[REVISION]));
  return {
    replicas: state.limits.replicas,
    pods: count(state, ({ size }) => size),
    running: count(state, ({ version }) => version?.object?.status?.replicas ?? 0),
    available: count(state, ({ available }) => available),
    revisions: Object.fromEntries(VERSIONS.map((name) => [name, numbers[name] || undefined])) as Facts['revisions'],
  };
}

function trafficFacts(state: ObservedState, objects: any[]) {
  const { traffic } = state;
  const percent = (share: number) => Math.round(share * 1e6) / 1e4;
  const weights = traffic.splitters.map((key) => [key, percent(traffic.backendShare(key, 'canary'))] as const);
  const services: Service[] = objects.filter(({ kind }) => kind === 'Service');
  const byBackend = <T>(read: (hash: string | undefined) => T) => ({
    ...Object.fromEntries(services.map(({ metadata, spec }) => [metadata.name, read(spec?.selector?.[POD_HASH])])),
    stable: read(traffic.backends.stable.hash),
    canary: read(traffic.backends.canary.hash),
  });
  const replicaSets: ReplicaSet[] = objects.filter(({ kind }) => kind === 'ReplicaSet');
  return {
    weights: Object.fromEntries(weights),
    weight: Math.max(...weights.map(([, weight]) => weight)),
    share: count(state, ({ hash }) => percent(traffic.share(hash, 'written'))),
    routes: count(state, ({ hash }) => traffic.taps(hash, 'written')),
    selects: byBackend((hash) => (hash ? withoutHashes(hash, state) : 'all')),
    endpoints: byBackend((hash) =>
      replicaSets
        .filter(({ metadata }) => !hash || metadata.labels?.[POD_HASH] === hash)
        .reduce((sum, { spec, status }) => sum + Math.min(spec.replicas, status?.readyReplicas ?? 0), 0),
    ),
  };
}

export function summaryOf(facts: Facts): string {
  const { revisions, pods, available, weight, selects, step, phase, message, replicas, legacy, stale, ready } = facts;
  const names = (Object.keys(revisions) as (keyof typeof revisions)[]).filter((name) => revisions[name]);
  const counts = names.map((name) => `${name}=${available[name]}/${pods[name]}`).join(' ');
  const traffic = selects.active
    ? `active:${selects.active} preview:${selects.preview}`
    : `${selects.stable}:${100 - weight} ${selects.canary}:${weight}`;
  const workload = legacy === undefined ? '' : ` legacy=${legacy}`;
  const restart = stale.total > 0 ? ` stale=${stale.total} ready=${ready.total}` : '';
  return `N=${replicas} ${counts}${workload}${restart} | ${traffic} | step ${step} ${phase} ${message ?? ''}`;
}
