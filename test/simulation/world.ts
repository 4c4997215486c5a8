import { hashIn } from '../../src/api/in-place/rollout.ts';
import { DEPLOYMENT, type Kind, REPLICA_SET, type Ref, ROLLOUT } from '../../src/api/kinds.ts';
import { controllerOf, type KubeObject, type PodTemplate, type ReplicaSet } from '../../src/api/objects.ts';
import type { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import type { Faults } from '../../src/cluster/embedded/pod-objects.ts';
import type { Startup } from '../../src/cluster/embedded/replica-sets.ts';
import type { EtcdSnapshot } from '../../src/cluster/embedded/store.ts';
import { type Change, describeViolation } from '../checker/change.ts';
import { Checker } from '../checker/checker.ts';
import { isMeasuring } from '../checker/checks.ts';
import { inUsualLabels } from '../checker/in-place.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { Gap } from '../checker/policies/grants.ts';
import { POLICY_KIND } from '../checker/policies/spec.ts';
import { ReplacementChecker } from '../checker/replacement/checker.ts';
import type { Setup, Side } from './case.ts';
import { CROWD, crowdObjects } from './crowd.ts';
import { DEPLOYMENT_REF, deploymentOf } from './deployment.ts';
import { asBackedUp, imageOf, neighbourOf, neighboursIn, objectsOf, rolloutOf, WORKLOAD } from './manifests.ts';
import { namesakeObjects, namesakesIn } from './namesakes.ts';
import { applyStrategyPolicy } from './policy-manifests.ts';
import { SMALL } from './random-setup.ts';
import { Receiver } from './receiver.ts';
import { type Manifest, NAME, NAMESPACE } from './router-objects.ts';
import { Weather } from './weather.ts';

export const ROLLOUT_REF: Ref = { kind: ROLLOUT, namespace: NAMESPACE, name: NAME };
export const WORKLOAD_REF: Ref = { kind: DEPLOYMENT, namespace: NAMESPACE, name: WORKLOAD };

/** Far more than any case needs, so a controller that gets here is going in circles. */
const MOST_REQUESTS = 5000;
/** Longer than any pod takes to start. */
const WORKLOAD_START_MS = 30_000;

/** One that has lost its status shows the CRD's default, which is nothing but a condition. */
export function hasStatus({ status = {} }: Rollout): boolean {
  return Object.keys(status).some((field) => field !== 'conditions');
}

export interface Failure {
  /** The same for failures that are alike. */
  kind: string;
  detail: string;
  /** The one whose checker found it. */
  namespace?: string;
}

type Origin = Pick<Change, 'sentAt' | 'passBeganAt' | 'delivered' | 'isUnaware'>;

export type Entry = Change | { at: number; note: string };

/** The cluster of one run, with the checker attached to it. */
export class World {
  /** As the user has edited it so far. */
  setup: Setup;
  readonly cluster: EmbeddedCluster;
  readonly clock: VirtualClock;
  readonly weather: Weather;
  readonly receiver: Receiver | undefined;
  /** When the API server has not verified names. */
  readonly nameGaps: Gap[] = [];
  readonly checker = new Checker({ name: NAME, nameGaps: this.nameGaps });
  /** It takes the place of `checker` where the workload is a StatefulSet or DaemonSet. */
  readonly replacement: ReplacementChecker | undefined;
  /** The other Rollouts' checkers, by namespace. The crowd has none. */
  readonly neighbours = new Map<string, Checker>();
  /** Every kind that the cluster has held. */
  readonly kinds = new Map<string, Kind>();
  /** The image of each revision that has had a ReplicaSet, by its hash. */
  readonly imagesByHash = new Map<string | undefined, string>();
  /** The Rollout while it is deleted, as it will be created again. */
  away: Rollout | undefined;
  /** How long after its deletion it will be. */
  returnsAfterMs = 0;
  /** The Services, routers' objects and workload as Git has them. */
  readonly git: Manifest[];
  readonly images = ['v1'];
  /** How many contents the configuration has had. */
  editions = 1;
  readonly brokenImages = new Set<string>();
  /** These are among the broken ones, and their pods say why. */
  readonly unpullableImages = new Set<string>();
  readonly crashingImages = new Map<string, Faults>();
  readonly reached = new Set<string>();
  /** Of every namespace that has a checker. */
  readonly timeline: Entry[] = [];
  /** Whether a crowd is all that is wrong, so that the main Rollout must be served promptly. */
  readonly isTimed: boolean;
  wasLeftToKubernetes = false;
  /** No controller can list or watch the RolloutPolicies. */
  refusesPolicies = false;
  /** The workload is being handed back for good. */
  isLeftAlone = false;
  /** The last one of etcd, and what takes the rest of the run back to it. */
  snapshot: { etcd: EtcdSnapshot; rewind(): void } | undefined;
  readonly restores: { at: number; version: number }[] = [];
  /** Each is told which kinds a restore of etcd has changed. */
  readonly onRestore: ((kinds: ReadonlySet<string>) => void)[] = [];
  failure: Failure | undefined;
  /** Called right after each of Serin's writes has landed. */
  onWrite: (() => void) | undefined;
  jumpedBackMs = 0;
  writes = 0;
  /** Those to AnalysisRuns aside, which may go on measuring at rest. The checker sees what they change. */
  requests = 0;
  readonly #requestsByNamespace = new Map<string, number>();
  /** When an object last changed or Serin last tried to write. */
  activeAt: number;
  #jumpedAheadMs = 0;
  #writer: Origin | undefined;
  #isControllerWriting = false;
  readonly #namespacesByUid = new Map<string | undefined, string | undefined>();

  constructor(setup: Setup, isTimed = false) {
    this.isTimed = isTimed;
    this.setup = setup;
    this.replacement = setup.podOwner && new ReplacementChecker({ name: NAME, nameGaps: this.nameGaps });
    this.cluster = new EmbeddedCluster({
      podStartup: (namespace, template) => this.#startup(namespace, template),
      podShutdownMs: setup.podOwner?.shutdownMs,
      // Nothing crashes in a large run, and an object for each pod would take most of a sweep's time.
      showPods: setup.replicas <= SMALL,
      podFaults: (namespace, template) => (namespace === NAMESPACE ? this.#faultsOf(imageOf(template)) : undefined),
    });
    this.clock = this.cluster.clock;
    this.activeAt = this.clock.now();
    this.weather = new Weather(this.clock, this.reached);
    this.cluster.store.onChange(({ kind, before, after, version, isRestore }) => {
      if (!before) this.#noteCreation(kind, after as KubeObject);
      const origin = this.#writer;
      const byController = this.#isControllerWriting;
      this.#writer = undefined;
      this.#isControllerWriting = false;
      if (kind.kind === ROLLOUT.kind) this.receiver?.observe(before as Rollout, after as Rollout, byController);
      const change = { at: this.now, before, after, version, bySerin: !!origin, ...origin };
      const isMain = (after ?? before)?.metadata.namespace === NAMESPACE;
      if (isMain && kind.kind === ROLLOUT.kind && !isRestore) this.#followRollout(change);
      this.#observe(isMain && setup.inPlace ? inUsualLabels(change) : change, isRestore);
    });
    if (setup.notifications) this.receiver = new Receiver(this);
    this.git = objectsOf(setup.podOwner ? { ...setup, budget: false } : setup);
    for (const { kind, object } of this.git) this.cluster.store.create(kind, object);
  }

  /** Creates the Rollout, beside a workload that already serves. */
  async deploy(): Promise<void> {
    const { setup, cluster } = this;
    if (setup.inPlace) cluster.store.create(DEPLOYMENT, deploymentOf(setup));
    if (setup.workload || setup.inPlace?.late) await this.clock.advance(WORKLOAD_START_MS);
    if (setup.inPlace?.byPolicy) applyStrategyPolicy(this);
    if (setup.inPlace?.annotated) this.away = rolloutOf(setup);
    else cluster.store.create(ROLLOUT, rolloutOf(setup));
    for (const name of neighboursIn(setup)) {
      this.neighbours.set(name, new Checker({ name }));
      cluster.store.create(ROLLOUT, neighbourOf(name));
    }
    for (const namespace of namesakesIn(setup)) this.neighbours.set(namespace, new Checker({ name: NAME }));
    const namesakes = namesakesIn(setup).flatMap((namespace) => namesakeObjects(setup, namespace));
    for (const { kind, object } of [...namesakes, ...crowdObjects(setup)]) cluster.store.create(kind, object);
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
    if (this.setup.inPlace) return this.cluster.store.get<ReplicaSet>(DEPLOYMENT_REF)?.spec.template;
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
    return this.replicaSets.find(({ metadata }) => hash !== undefined && hashIn(metadata.labels) === hash);
  }

  jump(ms: number): void {
    this.jumpedBackMs += Math.max(0, -ms);
    this.#jumpedAheadMs += Math.max(0, ms);
    for (const checker of [...this.checkers, ...(this.replacement ? [this.replacement] : [])]) {
      checker.clockJumpedBack(Math.max(0, -ms));
      checker.clockJumpedAhead(Math.max(0, ms));
    }
  }

  note(note: string): void {
    if (!this.failure) this.timeline.push({ at: this.now, note });
  }

  /** A run ends at its first failure. */
  fail(kind: string, detail: string, namespace?: string): void {
    this.failure ??= { kind, detail, namespace };
  }

  /** Turns the checker's first violation, if it has one, into the run's failure. */
  takeVerdict(): void {
    for (const [namespace, { violations }] of [
      [NAMESPACE, this.replacement ?? this.checker] as const,
      ...this.neighbours,
    ]) {
      const [first] = violations;
      if (!first) continue;
      const place = namespace === NAMESPACE ? '' : `${namespace}: `;
      this.fail(`promise ${first.promise}: ${first.rule}`, place + describeViolation(first), namespace);
    }
  }

  /** Returns false once the run has failed. */
  noteRequest({ kind: { kind }, namespace }: Pick<Ref, 'kind' | 'namespace'>): boolean {
    // A disruption budget may refuse evictions for as long as an image is broken.
    if (kind !== 'AnalysisRun' && (kind !== 'Pod' || this.brokenImages.size === 0)) this.activeAt = this.clock.now();
    if (kind !== 'AnalysisRun') this.requests++;
    const count = (this.#requestsByNamespace.get(namespace) ?? 0) + 1;
    this.#requestsByNamespace.set(namespace, count);
    if (count > MOST_REQUESTS * (namespace === CROWD ? 4 : 1))
      this.fail('promise 8: endless-writes', `${count} writes in ${namespace}`);
    return !this.failure;
  }

  /** Without an origin, the checker takes the write for somebody else's. */
  writeAsSerin<T>(namespace: string, origin: Origin | undefined, write: () => T): T {
    this.#writer = origin;
    this.#isControllerWriting = true;
    let result: T;
    try {
      result = write();
    } finally {
      this.#writer = undefined;
      this.#isControllerWriting = false;
    }
    this.writes++;
    // A crowd's writes would bring on everything that waits for a write at once.
    if (namespace !== CROWD) this.onWrite?.();
    return result;
  }

  /** The write that is about to land is no longer the one that Serin sent. */
  disownWrite(): void {
    this.#writer = undefined;
  }

  #followRollout({ before, after }: Change): void {
    this.away = after ? undefined : (before as Rollout);
    if (after || this.isLeftAlone || (this.setup.inPlace ?? this.setup.podOwner)?.annotated) return;
    this.weather.mendAfter({ forMs: this.returnsAfterMs }, () => {
      this.note('the Rollout is created again');
      this.cluster.store.create(ROLLOUT, asBackedUp(this.rollout));
    });
  }

  #noteCreation(kind: Kind, object: KubeObject): void {
    this.kinds.set(kind.kind, kind);
    this.#namespacesByUid.set(object.metadata.uid, object.metadata.namespace);
    if (kind.kind === REPLICA_SET.kind && object.metadata.namespace === NAMESPACE)
      this.imagesByHash.set(hashIn(object.metadata.labels), imageOf((object as ReplicaSet).spec.template));
  }

  #observe(change: Change, isRestore = false): void {
    if (this.failure || change.after?.kind === 'Lease') return;
    if (!isMeasuring(change)) this.activeAt = this.clock.now();
    const { namespace = '', name } = ((change.after ?? change.before) as KubeObject).metadata;
    const owner = change.bySerin && change.after && controllerOf(change.after);
    if (owner && this.#namespacesByUid.get(owner.uid) !== namespace)
      this.fail('promise 12: foreign-owner', `${namespace}/${name} was given an owner in another namespace`);
    const isMain =
      namespace === NAMESPACE || ['Node', POLICY_KIND].includes((change.after ?? change.before)?.kind ?? '');
    const checker = isMain ? (this.replacement ?? this.checker) : this.neighbours.get(namespace);
    if (!checker) return;
    this.timeline.push(change);
    // The checker has gone back by itself.
    if (isRestore) return;
    try {
      if (checker.observe(change).length > 0) this.takeVerdict();
    } catch (error) {
      // It would otherwise reach the writer, and the controller would take it for a failed write.
      this.fail('the checker threw', String((error as Error).stack));
    }
  }

  #faultsOf(image: string): Faults | undefined {
    const cannotPull = this.unpullableImages.has(image);
    const loop = this.crashingImages.get(image);
    if (cannotPull || loop) this.reached.add(`fault ${cannotPull ? 'unpullable' : 'crash-loop'}`);
    return cannotPull ? { cannotPull } : loop;
  }

  #startup(namespace: string, template: PodTemplate): Startup {
    if (namespace === NAMESPACE && this.brokenImages.has(imageOf(template))) {
      this.reached.add('fault never-start');
      return Number.POSITIVE_INFINITY;
    }
    const usualMs = this.setup.podStartMs ?? 1000;
    const slow = this.weather.strikes('slow-pods');
    let pods = 0;
    return slow ? () => usualMs + Math.floor(slow.byMs / (1 + (pods++ % 3))) : usualMs;
  }
}
