import { isPodOwner } from '../api/in-place/objects.ts';
import { inPlaceRefOf, replacesPods } from '../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  EVENT,
  EXPERIMENT,
  type Kind,
  kindKey,
  NODE,
  POD,
  type Ref,
  ROLLOUT,
  refTo,
} from '../api/kinds.ts';
import { INSTANCE_ID } from '../api/labels.ts';
import type { MergePatch } from '../api/merge-patch.ts';
import type { Deployment, Pod, PodTemplate } from '../api/objects.ts';
import type { Rollout, RolloutSpec } from '../api/rollout.ts';
import { VirtualClock } from '../cluster/embedded/clock.ts';
import { EmbeddedCluster } from '../cluster/embedded/cluster.ts';
import { DataPlane } from '../cluster/embedded/data-plane.ts';
import type { Change } from '../cluster/embedded/store.ts';
import { DEFAULT_SETTLE_SECONDS, runController } from '../controllers/controller.ts';
import type { Plugins } from '../plugins/plugins.ts';
import { silentLog } from '../runtime/log.ts';
import { Scheduler } from '../runtime/scheduler/scheduler.ts';
import { withDeployment } from '../workloads/deployment/settings.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { approvalOf } from './approvals.ts';
import { copyPods, isReady } from './copied-pods.ts';
import { CrashingRelease, type CrashScript } from './crashing-release.ts';
import { asReleased } from './in-place.ts';
import { Measurements } from './measurements.ts';
import { standInPlugins } from './plugins.ts';
import { revisionIn } from './pod-groups.ts';
import { longestWaitMs, promotionOf } from './waits.ts';
import { holding } from './workload.ts';
import { type Entry, nodeCountOf, populate, type World } from './world.ts';

/** Bounds the work on one update. One that moves a pod at a time takes about a dozen writes for each. */
export const MOST_WRITES = 200_000;

/** What is wrong with the new revision's pods from the start. */
export interface Faults {
  crashes?: CrashScript | undefined;
  neverStarts?: boolean | undefined;
}

export type RunResult = 'reached' | 'still' | 'spent';

/** One Rollout on a cluster of its own, with the real controller and a person who promotes and approves at once. */
export class Stage {
  readonly cluster: EmbeddedCluster;
  readonly dataPlane: DataPlane;
  readonly plugins: Plugins;
  readonly measurements = new Measurements();
  /** From now on, only the stable revision's new pods become ready. */
  neverStarts = false;
  /** The person lets pods and traffic come to rest before the next promotion. */
  unhurried = false;
  /** Whether the person has let time pass at a pause, to see if the pods crash. */
  hasWatched = false;
  readonly #release: CrashingRelease | undefined;
  readonly #ref: Ref;
  readonly #podStartupMs: number;
  readonly #kinds = new Set<Kind>();
  readonly #firstVersion: number;
  readonly #stop = new AbortController();
  #controller: Promise<void> | undefined;
  #waitedMs = 0;

  constructor(world: World, podStartupSeconds: number, { crashes, neverStarts = false }: Faults = {}) {
    const podStartup = (_namespace: string, template: PodTemplate): number => this.#startupOf(template);
    this.cluster = new EmbeddedCluster({
      clock: new VirtualClock(world.now),
      podStartup,
      reactionMs: 0,
      podShutdownMs: 0,
      podFaults: (_namespace, template) => this.#release?.faultsOf(template),
      showPods: crashes !== undefined,
      knownFieldsOf: world.others.flatMap(({ object }) => (object.metadata.uid ? object : [])),
    });
    this.plugins = standInPlugins(world, this.measurements);
    this.dataPlane = new DataPlane(this.cluster, undefined, this.plugins.routers);
    this.#ref = refTo(ROLLOUT, world.rollout);
    this.#podStartupMs = podStartupSeconds * 1000;
    const { store } = this.cluster;
    store.onChange(({ kind }) => this.#kinds.add(kind));
    populate(store, world);
    this.#release = crashes && new CrashingRelease(crashes, this.cluster, () => this.rollout);
    this.neverStarts = neverStarts && replacesPods(world.rollout);
    copyPods(this.cluster, world, (pod) => this.#release?.faultsOf(pod) !== undefined);
    // With the guard off, the controller never asks for the pods, and they must crash all the same.
    if (crashes) this.cluster.pods.expose();
    this.#firstVersion = store.version;
  }

  get rollout(): Rollout {
    return this.cluster.store.get(this.#ref) as Rollout;
  }

  /** The Rollout's, with what it takes from a workload that it releases in place. */
  get spec(): RolloutSpec {
    const { rollout, cluster } = this;
    const ref = inPlaceRefOf(rollout);
    const workload = ref && cluster.store.get(ref);
    if (!workload) return rollout.spec;
    if (!isPodOwner(workload)) return withDeployment(rollout, workload as Deployment).spec;
    return asReleased(rollout, workload, [], nodeCountOf(workload, cluster.store.list(NODE))).spec;
  }

  /** The time, without what the person has taken. */
  get now(): number {
    return this.cluster.clock.now() - this.#waitedMs;
  }

  get writes(): number {
    return this.cluster.store.version - this.#firstVersion;
  }

  /** A copy of the cluster. Given the latest change of a status, it is the cluster as that found it. */
  world(undone?: Change): World {
    const { store, clock } = this.cluster;
    const kinds = new Map([...this.#kinds].map((kind) => [kindKey(kind), kind]));
    for (const kind of [ROLLOUT, EVENT, ...(replacesPods(this.rollout) ? [] : [POD])]) kinds.delete(kindKey(kind));
    const entry = (kind: Kind, object: Entry['object']): Entry => {
      const isUndone = object.metadata.uid === undone?.before?.metadata.uid;
      return { kind, object: isUndone ? { ...object, status: undone?.before?.status } : object };
    };
    const others = [...kinds.values()].flatMap((kind) => store.list(kind).map((object) => entry(kind, object)));
    return { now: clock.now(), rollout: entry(ROLLOUT, this.rollout).object as Rollout, others };
  }

  /** Changes the pod template, as a new image would. */
  update(): void {
    const annotations = { 'serin.dev/planned-update': String(this.cluster.store.version) };
    const ref = workloadRef(this.rollout) ?? this.#ref;
    this.cluster.store.patch(ref, holding(ref, { metadata: { annotations } }));
  }

  scale(replicas: number): void {
    this.cluster.store.patch(inPlaceRefOf(this.rollout) ?? this.#ref, { spec: { replicas } });
  }

  /** People command a Rollout through its status. */
  command(status: MergePatch): void {
    this.cluster.store.patch(this.#ref, { status }, 'status');
  }

  /** Runs until the goal is reached, nothing changes any more, or the writes are spent. */
  async run(goal: () => boolean, mostWrites = MOST_WRITES): Promise<RunResult> {
    this.#controller ??= this.#startController();
    await this.cluster.clock.advance(0);
    while (!goal()) {
      if (this.writes > mostWrites) return 'spent';
      const [approval, promotion] = [approvalOf(this.rollout), promotionOf(this.rollout)];
      if (approval) this.command(approval);
      else if (promotion) await this.#promote(promotion);
      else if (await this.#isStill()) return 'still';
    }
    return 'reached';
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#controller;
  }

  #startController(): Promise<void> {
    const { cluster } = this;
    const instanceId = this.rollout.metadata.labels?.[INSTANCE_ID];
    const runtime = { cluster, clock: cluster.clock, log: silentLog, signal: this.#stop.signal };
    // The embedded cluster reacts to a write in several steps and no time. A pass after each would triple a plan's work.
    const scheduler = new Scheduler(cluster.clock, undefined, (then) => cluster.clock.afterThisInstant(then));
    return runController({
      ...runtime,
      scheduler,
      instanceId,
      providers: this.measurements.providers,
      plugins: this.plugins,
    });
  }

  #startupOf(template: PodTemplate): number {
    // A pod that was ready where it is copied from serves as its own template, until the stage begins to run.
    if (!this.#controller && isReady(template as Pod)) return 0;
    const hash = this.neverStarts ? revisionIn(template.metadata?.labels) : undefined;
    return hash && hash !== this.rollout.status?.stableRS ? Infinity : this.#podStartupMs;
  }

  async #isStill(): Promise<boolean> {
    const { store, clock } = this.cluster;
    const { version } = store;
    const patienceMs = this.#podStartupMs + longestWaitMs({ ...this.rollout, spec: this.spec }, store);
    if (this.#release?.isGoingNowhere(patienceMs, this.#podStartupMs)) return true;
    return !(await clock.runUntil(() => store.version > version, patienceMs + (this.#release?.afterMs ?? 0)));
  }

  async #promote(promotion: MergePatch): Promise<void> {
    const waitMs = this.#release?.waitLeftMs() ?? 0;
    if (waitMs > 0) return this.#watch(waitMs);
    // An experiment is running a little before it has its traffic.
    if ((this.unhurried || 'currentStepIndex' in promotion) && !(await this.#isAtRest())) return;
    this.unhurried = false;
    this.command(promotion);
  }

  /** Returns early at any write, since the guard may have acted. */
  async #watch(ms: number): Promise<void> {
    const { store, clock } = this.cluster;
    const { version } = store;
    this.hasWatched = true;
    await clock.runUntil(() => store.version > version, ms);
  }

  /** Watches for as long as a pod or a router takes. Returns early at any change but a measurement. */
  async #isAtRest(): Promise<boolean> {
    const { minReadySeconds = 0, strategy } = this.spec;
    const settleSeconds = strategy?.canary?.trafficRouting?.settleSeconds ?? DEFAULT_SETTLE_SECONDS;
    const lullMs = this.#podStartupMs + 1000 * (minReadySeconds + settleSeconds + 1);
    let changed = false;
    const unfollow = this.cluster.store.onChange(({ kind }) => {
      // Pods that crash never come to rest, so there only the experiment is waited for.
      changed ||= this.#release ? kind.kind === EXPERIMENT.kind : kind.kind !== ANALYSIS_RUN.kind;
    });
    await this.cluster.clock.runUntil(() => changed, lullMs).finally(unfollow);
    if (!changed && !this.#release) this.#waitedMs += lullMs;
    return !changed;
  }
}
