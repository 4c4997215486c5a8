import { DEPLOYMENT, type Kind, REPLICA_SET, type Ref, ROLLOUT } from '../../src/api/kinds.ts';
import { POD_HASH } from '../../src/api/labels.ts';
import { controllerOf, type KubeObject, type PodTemplate, type ReplicaSet } from '../../src/api/objects.ts';
import type { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import type { Startup } from '../../src/cluster/embedded/replica-sets.ts';
import { type Change, describeViolation } from '../checker/change.ts';
import { Checker } from '../checker/checker.ts';
import { isMeasuring } from '../checker/checks.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { Setup, Side } from './case.ts';
import { imageOf, neighbourOf, objectsOf, rolloutOf, WORKLOAD } from './manifests.ts';
import { type Manifest, NAME, NAMESPACE } from './router-objects.ts';
import { Weather } from './weather.ts';

export const ROLLOUT_REF: Ref = { kind: ROLLOUT, namespace: NAMESPACE, name: NAME };
export const WORKLOAD_REF: Ref = { kind: DEPLOYMENT, namespace: NAMESPACE, name: WORKLOAD };

/** Far more than any case needs, so a controller that gets here is going in circles. */
const MOST_REQUESTS = 5000;
/** Longer than any pod takes to start. */
const WORKLOAD_START_MS = 30_000;

export interface Failure {
  /** The same for failures that are alike. */
  kind: string;
  detail: string;
}

type Origin = Pick<Change, 'sentAt' | 'delivered'>;

export type Entry = Change | { at: number; note: string };

/** The cluster of one run, with the checker attached to it. */
export class World {
  /** As the user has edited it so far. */
  setup: Setup;
  readonly cluster: EmbeddedCluster;
  readonly clock: VirtualClock;
  readonly weather: Weather;
  readonly checker = new Checker({ name: NAME });
  /** The other Rollouts' checkers, by the name that each shares with its namespace. */
  readonly neighbours = new Map<string, Checker>();
  /** Every kind that the cluster has held. */
  readonly kinds = new Map<string, Kind>();
  /** The image of each revision that has had a ReplicaSet, by its hash. */
  readonly imagesByHash = new Map<string | undefined, string>();
  /** The Rollout while it is deleted, as it will be created again. */
  away: Rollout | undefined;
  /** The Services, routers' objects and workload as Git has them. */
  readonly git: Manifest[];
  readonly images = ['v1'];
  readonly brokenImages = new Set<string>();
  readonly reached = new Set<string>();
  readonly timeline: Entry[] = [];
  failure: Failure | undefined;
  /** Called right after each of Serin's writes has landed. */
  onWrite: (() => void) | undefined;
  jumpedBackMs = 0;
  writes = 0;
  /** Those to AnalysisRuns aside, which may go on measuring at rest. The checker sees what they change. */
  requests = 0;
  #allRequests = 0;
  /** When an object last changed or Serin last tried to write. */
  activeAt: number;
  #jumpedAheadMs = 0;
  #writer: Origin | undefined;

  constructor(setup: Setup) {
    this.setup = setup;
    this.cluster = new EmbeddedCluster({ podStartup: (_, template) => this.#startup(template) });
    this.clock = this.cluster.clock;
    this.activeAt = this.clock.now();
    this.weather = new Weather(this.clock, this.reached);
    this.cluster.store.onChange(({ kind, before, after }) => {
      if (!before) this.#noteCreation(kind, after as KubeObject);
      const origin = this.#writer;
      this.#writer = undefined;
      this.#observe({ at: this.now, before, after, bySerin: !!origin, ...origin });
    });
    this.git = objectsOf(setup);
    for (const { kind, object } of this.git) this.cluster.store.create(kind, object);
  }

  /** Creates the Rollout, beside a workload that already serves. */
  async deploy(): Promise<void> {
    if (this.setup.workload) await this.clock.advance(WORKLOAD_START_MS);
    this.cluster.store.create(ROLLOUT, rolloutOf(this.setup));
    for (let index = 1; index <= (this.setup.neighbours ?? 0); index++) {
      const name = `neighbour-${index}`;
      this.neighbours.set(name, new Checker({ name }));
      this.cluster.store.create(ROLLOUT, neighbourOf(name));
    }
  }

  get checkers(): Checker[] {
    return [this.checker, ...this.neighbours.values()];
  }

  /** The checker's time. No controller can tell a forward jump from time that passed, so it counts as that. */
  get now(): number {
    return this.clock.now() + this.#jumpedAheadMs;
  }

  get controllerNow(): number {
    return this.now - this.jumpedBackMs;
  }

  get rollout(): Rollout {
    return this.cluster.store.get<Rollout>(ROLLOUT_REF) ?? (this.away as Rollout);
  }

  /** The one that the user edits, which is the workload's if there is one. */
  get template(): PodTemplate | undefined {
    if (!this.setup.workload) return this.rollout.spec.template;
    return this.cluster.store.get<ReplicaSet>(WORKLOAD_REF)?.spec.template;
  }

  /** The workload's too. */
  get replicaSets(): ReplicaSet[] {
    return this.cluster.store.list<ReplicaSet>(REPLICA_SET, { namespace: NAMESPACE });
  }

  replicaSet(side: Side): ReplicaSet | undefined {
    if (side === 'experiment') return this.replicaSets.findLast((each) => controllerOf(each)?.kind === 'Experiment');
    const hash = this.rollout.status?.[side === 'stable' ? 'stableRS' : 'currentPodHash'];
    return this.replicaSets.find(({ metadata }) => hash !== undefined && metadata.labels?.[POD_HASH] === hash);
  }

  jump(ms: number): void {
    this.jumpedBackMs += Math.max(0, -ms);
    this.#jumpedAheadMs += Math.max(0, ms);
    for (const checker of this.checkers) {
      checker.clockJumpedBack(Math.max(0, -ms));
      checker.clockJumpedAhead(Math.max(0, ms));
    }
  }

  note(note: string): void {
    if (!this.failure) this.timeline.push({ at: this.now, note });
  }

  /** A run ends at its first failure. */
  fail(kind: string, detail: string): void {
    this.failure ??= { kind, detail };
  }

  /** Turns the checker's first violation, if it has one, into the run's failure. */
  takeVerdict(): void {
    const [first] = this.checker.violations;
    if (first) this.fail(`promise ${first.promise}: ${first.rule}`, describeViolation(first));
    for (const [
      name,
      {
        violations: [its],
      },
    ] of this.neighbours) {
      if (its) this.fail(`promise ${its.promise}: ${its.rule}`, `${name}: ${describeViolation(its)}`);
    }
  }

  /** Returns false once the run has failed. */
  noteRequest(kind: string): boolean {
    // A disruption budget may refuse evictions for as long as an image is broken.
    if (kind !== 'AnalysisRun' && (kind !== 'Pod' || this.brokenImages.size === 0)) this.activeAt = this.clock.now();
    if (kind !== 'AnalysisRun') this.requests++;
    if (++this.#allRequests > MOST_REQUESTS) this.fail('promise 8: endless-writes', `over ${MOST_REQUESTS} writes`);
    return !this.failure;
  }

  writeAsSerin<T>(origin: Origin, write: () => T): T {
    this.#writer = origin;
    try {
      const result = write();
      this.writes++;
      this.onWrite?.();
      return result;
    } finally {
      this.#writer = undefined;
    }
  }

  #noteCreation(kind: Kind, object: KubeObject): void {
    this.kinds.set(kind.kind, kind);
    if (kind.kind === REPLICA_SET.kind)
      this.imagesByHash.set(object.metadata.labels?.[POD_HASH], imageOf((object as ReplicaSet).spec.template));
  }

  #observe(change: Change): void {
    if (this.failure || change.after?.kind === 'Lease') return;
    if (!isMeasuring(change)) this.activeAt = this.clock.now();
    const neighbour = this.neighbours.get((change.after ?? change.before)?.metadata.namespace ?? '');
    if (!neighbour) this.timeline.push(change);
    try {
      if ((neighbour ?? this.checker).observe(change).length > 0) this.takeVerdict();
    } catch (error) {
      // It would otherwise reach the writer, and the controller would take it for a failed write.
      this.fail('the checker threw', String((error as Error).stack));
    }
  }

  #startup(template: PodTemplate): Startup {
    if (this.brokenImages.has(imageOf(template))) {
      this.reached.add('fault never-start');
      return Number.POSITIVE_INFINITY;
    }
    const usualMs = this.setup.podStartMs ?? 1000;
    const slow = this.weather.strikes('slow-pods');
    let pods = 0;
    return slow ? () => usualMs + Math.floor(slow.byMs / (1 + (pods++ % 3))) : usualMs;
  }
}
