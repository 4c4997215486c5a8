import { setTimeout as delay } from 'node:timers/promises';
import { EVENT, HORIZONTAL_POD_AUTOSCALER, type Kind, NODE, refTo } from '../../../src/api/kinds.ts';
import type { KubeObject } from '../../../src/api/objects.ts';
import { systemClock } from '../../../src/cluster/clock.ts';
import { objectPath } from '../../../src/cluster/kube/paths.ts';
import type { Cluster } from '../../../src/cluster/port.ts';
import type { Change } from '../../checker/change.ts';
import { inUsualLabels } from '../../checker/in-place.ts';
import { Recorder } from '../../checker/recorder.ts';
import { answerForContour } from '../../rig/contour.ts';
import type { ExitReason } from '../../rig/crashes.ts';
import { type Child, kindOf, type Rig } from '../../rig/index.ts';
import { deployed } from '../../rig/installation.ts';
import { hasChecks, kindsOf } from './manifests.ts';
import { Metrics } from './metrics.ts';
import type { Scenario } from './scenario.ts';
import { POD_START_SECONDS, SETTLE_SECONDS, type Stage } from './stage.ts';

export const PACE = 1 / 5;
const LONGEST_START_MS = 1000;
const PATIENCE_MS = 90_000;
const POLL_MS = 150;

export interface Recording {
  /** The kinds whose changes make up the history, events aside. */
  kinds: Kind[];
  /** Overrules the recorder on who made a change that the script did not. */
  isSerins?(change: Change): boolean;
}

/** A namespace of a real control plane, which shares its controller with the others. */
export class RealStage implements Stage {
  readonly clock = systemClock;
  readonly pace = PACE;
  readonly toleranceMs = 800;
  readonly staleMs = 2000;
  readonly virtual = false;
  readonly metrics = new Metrics();
  readonly cluster: Cluster;
  readonly namespace: string;
  readonly #rig: Rig;
  readonly #recorder: Recorder;
  readonly #isInPlace: boolean;
  readonly #isSerins: Recording['isSerins'];
  /** The resourceVersions of the script's writes. */
  readonly #written = new Set<string | undefined>();
  readonly #instanceId: string | undefined;
  readonly #startMs: number;
  readonly #stopping = new AbortController();
  /** The uids of what the script has deleted. */
  readonly #deleted = new Set<string | undefined>();
  /** Undefined when there is news. */
  #changes: Change[] | undefined;
  #controller: Child | undefined;

  static async open(
    rig: Rig,
    scenario: Scenario,
    recording: Recording = { kinds: kindsOf(scenario) },
  ): Promise<RealStage> {
    const stage = new RealStage(rig, await rig.namespace(), scenario, recording);
    await stage.#recorder.start([EVENT, ...recording.kinds], stage.namespace, stage.#stopping.signal);
    if (hasChecks(scenario)) await stage.metrics.serve(stage.#stopping.signal);
    if (scenario.instanceId) stage.startController();
    return stage;
  }

  private constructor(
    rig: Rig,
    namespace: string,
    { podsStartIn = POD_START_SECONDS, inPlace, instanceId }: Scenario,
    { isSerins }: Recording,
  ) {
    this.#isSerins = isSerins;
    this.#instanceId = instanceId;
    this.#isInPlace = inPlace !== undefined;
    this.cluster = rig.cluster;
    this.namespace = namespace;
    this.#rig = rig;
    this.#recorder = new Recorder(this.#watched(), systemClock);
    this.#startMs = Math.min(podsStartIn * PACE * 1000, LONGEST_START_MS);
  }

  /** All else in the namespace is at rest, but an HPA would go on working. */
  async stop(): Promise<void> {
    const { cluster, namespace } = this;
    this.#stopping.abort();
    await this.#controller?.stop();
    const { items } = await cluster.list(HORIZONTAL_POD_AUTOSCALER, { namespace });
    for (const autoscaler of items) await cluster.delete(refTo(HORIZONTAL_POD_AUTOSCALER, autoscaler));
  }

  changes(): Change[] {
    this.#changes ??= this.#recorder
      .changes()
      .map((each) => this.#reattributed(each))
      .map((each) => (this.#followsDeletion(each) ? { ...each, bySerin: false } : each))
      .map((each) => (this.#isInPlace ? inUsualLabels(each) : each));
    return this.#changes;
  }

  byUser(written: KubeObject): void {
    this.#written.add(written.metadata.resourceVersion);
    this.#recorder.byOthers(written);
    this.#changes = undefined;
  }

  async delete(object: KubeObject, dependents?: 'orphan'): Promise<void> {
    const propagationPolicy = dependents ? 'Orphan' : 'Background';
    this.#deleted.add(object.metadata.uid);
    await this.#rig.cluster.request('DELETE', objectPath(refTo(kindOf(object), object)), { propagationPolicy });
  }

  async until(condition: () => boolean): Promise<boolean> {
    const end = Date.now() + PATIENCE_MS;
    for (let judged: Change[] | undefined; Date.now() < end; await delay(POLL_MS)) {
      if (judged !== this.changes() && condition()) return true;
      judged = this.changes();
    }
    return false;
  }

  pass(seconds: number): Promise<void> {
    return delay(seconds * PACE * 1000);
  }

  begin(): void {
    this.#rig.kubelet.set(this.namespace, '*', { startMs: this.#startMs });
  }

  mishaps(): string[] {
    return [];
  }

  breakPods(image: string): void {
    this.#rig.kubelet.set(this.namespace, image, { neverStarts: true });
  }

  failPods(image: string, count: number): void {
    this.#rig.kubelet.setUnready(this.namespace, image, count);
  }

  failPod({ metadata }: KubeObject): void {
    this.#rig.kubelet.makeUnready(metadata.uid);
  }

  crashPods(image: string, count: number, reason?: ExitReason): void {
    this.#rig.kubelet.crash(this.namespace, image, count, reason);
  }

  loopPods(image: string, afterSeconds: number, reason: ExitReason = 'Error'): void {
    const times = { startMs: this.#startMs, crashesAfterMs: afterSeconds * PACE * 1000, backOffMs: 10_000 * PACE };
    this.#rig.kubelet.set(this.namespace, image, { ...times, reason });
  }

  mendPods(image: string): void {
    this.#rig.kubelet.set(this.namespace, image, { startMs: this.#startMs });
    this.#rig.kubelet.setUnready(this.namespace, image, 0);
  }

  interfere(): void {
    throw new Error(
      'Nothing comes between the real controller and its API server. Mark the scenario as embedded only.',
    );
  }

  async killController(): Promise<void> {
    if (!this.#controller) throw new Error('The scenario shares its controller. Give it an instanceId.');
    await this.#controller.stop('SIGKILL');
  }

  startController(): void {
    const args = ['--instance-id', String(this.#instanceId)];
    this.#controller = this.#rig.startController({ settleSeconds: SETTLE_SECONDS * PACE, args });
  }

  setPolicies(areInForce: boolean): Promise<string> {
    return this.#rig.kubectl(areInForce ? 'apply' : 'delete', '-k', deployed('policies'));
  }

  #reattributed(change: Change): Change {
    if (!this.#isSerins) return change;
    const { uid, resourceVersion } = (change.after ?? (change.before as KubeObject)).metadata;
    const isScripts =
      (change.after && this.#written.has(resourceVersion)) || (change.before?.kind === 'Pod' && this.#deleted.has(uid));
    return { ...change, bySerin: !isScripts && this.#isSerins(change) };
  }

  /** The script's own deletion, or the garbage collector's work after it, which the recorder would take for Serin's. */
  #followsDeletion({ before, after }: Change): boolean {
    const hasDeletedOwner = (object?: KubeObject) =>
      object?.metadata.ownerReferences?.some(({ uid }) => this.#deleted.has(uid)) === true;
    return (!after && this.#deleted.has(before?.metadata.uid)) || (hasDeletedOwner(before) && !hasDeletedOwner(after));
  }

  async #answerForContour(proxy: KubeObject): Promise<void> {
    const written = await answerForContour(this.cluster, proxy);
    if (written) this.byUser(written);
  }

  /** The cluster for the recorder, without the events of Kubernetes' own controllers, or the nodes of other scenarios. */
  #watched(): Cluster {
    const { cluster } = this;
    const scope = <T>(kind: Kind, options: T): T => (kind === NODE ? { ...options, namespace: undefined } : options);
    // A scenario creates its nodes only after this list.
    const list: Cluster['list'] = async (kind, options) => {
      const listing = await cluster.list<any>(kind, scope(kind, options));
      return kind === NODE ? { ...listing, items: [] } : listing;
    };
    const watch: Cluster['watch'] = (kind, options, onEvent) =>
      cluster.watch<any>(kind, scope(kind, options), (event: any) => {
        if (kind === NODE && event.object && !event.object.metadata.name.startsWith(`${this.namespace}-`)) return;
        if (kind === EVENT && event.object?.source?.component !== 'serin') return;
        if (kind.kind === 'HTTPProxy' && event.object) void this.#answerForContour(event.object);
        onEvent(event);
        this.#changes = undefined;
      });
    return { list, watch } as Cluster;
  }
}
