// What a scenario can say about one moment. Revisions go by their images, v1 to v4, wherever a hash would stand.
import { POD_HASH, REVISION } from '../../../src/api/labels.ts';
import type { ReplicaSet } from '../../../src/api/objects.ts';
import type { RolloutStatus } from '../../../src/api/rollout.ts';
import type { View } from '../../checker/history.ts';
import { type Revision, Scene } from '../../checker/scene.ts';
import type { Lane } from '../../checker/traffic.ts';
import { NAME } from '../../simulation/router-objects.ts';

const VERSIONS = ['v1', 'v2', 'v3', 'v4'] as const;
export type Version = (typeof VERSIONS)[number];
type Counts = Record<Version | 'total', number>;

export interface Facts {
  /** `spec.replicas`. */
  replicas: number;
  /** The size of each ReplicaSet. */
  pods: Counts;
  /** The pods that exist, which follows their size. */
  running: Counts;
  available: Counts;
  /** The number of each ReplicaSet that exists. */
  revisions: Record<Version, number | undefined>;

  /** The canary lane's percentage of requests: under each router's object, by `Kind/name`, and the most of those. */
  weights: Record<string, number>;
  weight: number;
  /** Each revision's percentage of requests, by the routers' objects and the selectors. */
  share: Counts;
  /** How many header routes and mirrors lead to it. */
  routes: Counts;
  /** What each Service or subset selects: a revision, or `all`. */
  selects: Record<Lane, string>;
  /** The ready pods behind each, whoever owns them. */
  endpoints: Record<Lane, number>;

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
  const scene = Scene.of(view, 0, { name: NAME, settleSeconds: 0, toleranceMs: 0 });
  if (!scene) return undefined;
  const named = <T>(value: T): T => JSON.parse(withoutHashes(JSON.stringify(value), scene.revisions));
  const objects = Object.fromEntries([...view].flatMap(([key, { object }]) => (object ? [[key, object]] : [])));
  const status = named(scene.status as RolloutStatus);
  const conditions = status.conditions?.map(({ type, status, reason }) => [type, `${status} ${reason}`]);
  return {
    ...podFacts(scene),
    ...trafficFacts(scene, Object.values(objects)),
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
    wrote,
    observed: status.observedGeneration === String(scene.rollout.metadata.generation),
  };
}

export function imageOf(replicaSet: ReplicaSet | undefined): string | undefined {
  return replicaSet?.spec.template.spec?.containers?.[0]?.image;
}

function withoutHashes(text: string, revisions: Revision[]): string {
  return revisions.reduce((all, { hash, version }) => all.replaceAll(hash, imageOf(version?.object) ?? hash), text);
}

function count({ revisions }: Scene, measure: (revision: Revision) => number): Counts {
  const counts = { v1: 0, v2: 0, v3: 0, v4: 0, total: 0 };
  for (const revision of revisions) {
    counts[imageOf(revision.version?.object) as Version] += measure(revision);
    counts.total += measure(revision);
  }
  return counts;
}

function podFacts(scene: Scene) {
  const numbers = count(scene, ({ version }) => Number(version?.object?.metadata.annotations?.[REVISION]));
  return {
    replicas: scene.limits.replicas,
    pods: count(scene, ({ size }) => size),
    running: count(scene, ({ version }) => version?.object?.status?.replicas ?? 0),
    available: count(scene, ({ available }) => available),
    revisions: Object.fromEntries(VERSIONS.map((name) => [name, numbers[name] || undefined])) as Facts['revisions'],
  };
}

function trafficFacts(scene: Scene, objects: any[]) {
  const { traffic, revisions } = scene;
  const percent = (share: number) => Math.round(share * 1e6) / 1e4;
  const weights = traffic.splitters.map((key) => [key, percent(traffic.laneShare(key, 'canary'))] as const);
  const byLane = <T>(read: (hash: string | undefined) => T) => ({
    stable: read(traffic.lanes.stable.hash),
    canary: read(traffic.lanes.canary.hash),
  });
  const replicaSets: ReplicaSet[] = objects.filter(({ kind }) => kind === 'ReplicaSet');
  return {
    weights: Object.fromEntries(weights),
    weight: Math.max(...weights.map(([, weight]) => weight)),
    share: count(scene, ({ hash }) => percent(traffic.share(hash, 'written'))),
    routes: count(scene, ({ hash }) => traffic.taps(hash, 'written')),
    selects: byLane((hash) => (hash ? withoutHashes(hash, revisions) : 'all')),
    endpoints: byLane((hash) =>
      replicaSets
        .filter(({ metadata }) => !hash || metadata.labels?.[POD_HASH] === hash)
        .reduce((sum, { spec, status }) => sum + Math.min(spec.replicas, status?.readyReplicas ?? 0), 0),
    ),
  };
}
