import { setMaxListeners } from 'node:events';
import { REPLICA_SET, REVISION_POD, refTo } from '../../../src/api/kinds.ts';
import type { KubeObject, Pod, ReplicaSet } from '../../../src/api/objects.ts';
import { runAutoscalers } from '../../../src/cluster/embedded/autoscalers.ts';
import { VirtualClock } from '../../../src/cluster/embedded/clock.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import type { Faults } from '../../../src/cluster/embedded/pod-objects.ts';
import { runController } from '../../../src/controllers/controller.ts';
import { readConfig } from '../../../src/plugins/config.ts';
import { loadPlugins } from '../../../src/plugins/load.ts';
import { jobProvider } from '../../../src/providers/built-in/job.ts';
import { INGRESS } from '../../../src/routers/ingress.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import type { Change } from '../../checker/change.ts';
import { inUsualLabels } from '../../checker/in-place.ts';
import { kindOf } from '../../rig/api.ts';
import type { ExitReason } from '../../rig/crashes.ts';
import { NAMESPACE } from '../../simulation/router-objects.ts';
import { Connection } from './connection.ts';
import { imageOf } from './facts.ts';
import { Metrics } from './metrics.ts';
import { Proxies } from './proxies.ts';
import type { Interference, Scenario } from './scenario.ts';
import { PLUGINS_FILE, POD_START_SECONDS, type Stage } from './stage.ts';

const PATIENCE_MS = 3_600_000;
const plugins = await loadPlugins((await readConfig(PLUGINS_FILE)).entries);

/** A cluster and a controller of its own, in this process and on a virtual clock. */
export class EmbeddedStage implements Stage {
  readonly namespace = NAMESPACE;
  readonly pace = 1;
  readonly toleranceMs = 0;
  readonly staleMs = 1;
  readonly virtual = true;
  readonly metrics = new Metrics();
  readonly clock = new VirtualClock();
  readonly cluster = new EmbeddedCluster({
    clock: this.clock,
    podStartup: (_, { spec }) => (this.#broken.has(spec?.containers?.[0]?.image) ? Infinity : this.#startMs),
    podFaults: (_, { spec }) => this.#faults.get(spec?.containers?.[0]?.image),
  });
  readonly #connection = new Connection(this.cluster);
  readonly #changes: Change[] = [];
  readonly #broken = new Set<string | undefined>();
  readonly #faults = new Map<string | undefined, Faults>([['missing', { cannotPull: true }]]);
  readonly #errors: string[] = [];
  readonly #scenario: Scenario;
  readonly #proxies: Proxies;
  #stopping = new AbortController();
  #startMs = 0;
  #begun = false;

  constructor(scenario: Scenario) {
    const { metrics, watchPods } = scenario;
    const { clock, cluster } = this;
    cluster.caller = { username: 'admin', groups: ['system:masters'] };
    this.#scenario = scenario;
    this.#proxies = new Proxies(cluster, scenario);
    cluster.store.onChange(({ before, after }) => {
      const change = { at: clock.now(), before, after, bySerin: this.#connection.writing };
      this.#changes.push(scenario.inPlace ? inUsualLabels(change) : change);
    });
    if (watchPods) cluster.pods.expose();
    if (metrics) runAutoscalers(cluster, { metric: ({ name }) => metrics[name] });
    this.startController();
  }

  startController(): void {
    const { verifyWeights, instanceId } = this.#scenario;
    const { clock } = this;
    this.#stopping = new AbortController();
    const { signal } = this.#stopping;
    setMaxListeners(0, signal);
    const probers = { alb: async (question: any) => this.#proxies.confirm(question) };
    const providers = { web: this.metrics.provider, job: jobProvider };
    const options = { clock, log: silentLog, signal, verifyWeights, probers, providers, plugins, instanceId };
    runController({ cluster: this.#connection, ...options }).catch((error) =>
      this.#errors.push(`The controller crashed: ${error.stack}`),
    );
  }

  async killController(): Promise<void> {
    this.stop();
  }

  async setPolicies(areInForce: boolean): Promise<void> {
    this.cluster.deployments.policies = areInForce;
  }

  stop(): void {
    this.#stopping.abort();
  }

  changes(): Change[] {
    return this.#changes;
  }

  /** Stands in for AWS's controller, which gives an Ingress its load balancer. */
  byUser(written: KubeObject): void {
    if (written.kind !== INGRESS.kind || !this.#scenario.verifyWeights) return;
    const status = { loadBalancer: { ingress: [{ hostname: 'alb.example' }] } };
    this.cluster.store.patch(refTo(INGRESS, written), { status }, 'status');
  }

  async delete(object: KubeObject, dependents?: 'orphan'): Promise<void> {
    this.cluster.store.delete(refTo(kindOf(object), object), {}, dependents);
  }

  until(condition: () => boolean): Promise<boolean> {
    return this.#run(condition, PATIENCE_MS);
  }

  async pass(seconds: number): Promise<void> {
    await this.#run(() => false, seconds * 1000);
  }

  begin(): void {
    this.#startMs = (this.#scenario.podsStartIn ?? POD_START_SECONDS) * 1000;
    this.#begun = true;
  }

  mishaps(): string[] {
    const { failure } = this.#proxies;
    const requests = failure && !this.#scenario.losesRequests ? [failure] : [];
    return [...this.#errors, ...this.#connection.regressions, ...requests];
  }

  breakPods(image: string): void {
    this.#broken.add(image);
  }

  failPods(image: string, count: number): void {
    for (const replicaSet of this.#replicaSets(image)) this.cluster.pods.makeUnready(replicaSet, count);
  }

  failPod(pod: KubeObject): void {
    this.cluster.podOwners.kubelets.makeUnready(pod);
  }

  crashPods(image: string, count: number, reason?: ExitReason): void {
    for (const pod of this.#ownedPods(image).slice(0, count)) this.cluster.podOwners.kubelets.crash(pod, reason);
    for (const replicaSet of this.#replicaSets(image))
      this.cluster.pods.crash(replicaSet, (pods) => pods.slice(0, count), reason);
  }

  loopPods(image: string, afterSeconds: number, reason?: ExitReason): void {
    this.#faults.set(image, { crashesAfterMs: afterSeconds * 1000, reason });
    this.crashPods(image, Infinity, reason);
  }

  mendPods(image: string): void {
    this.#faults.delete(image);
    this.#broken.delete(image);
    for (const replicaSet of this.#replicaSets(image)) this.cluster.pods.makeReady(replicaSet);
    for (const pod of this.#ownedPods(image)) this.cluster.podOwners.kubelets.makeReady(pod);
  }

  interfere(interference: Interference): void {
    Object.assign(this.#connection, interference);
  }

  #replicaSets(image: string): ReplicaSet[] {
    return this.cluster.store.list<ReplicaSet>(REPLICA_SET).filter((replicaSet) => imageOf(replicaSet) === image);
  }

  /** Those of a StatefulSet or DaemonSet. */
  #ownedPods(image: string): Pod[] {
    return this.cluster.store
      .list<Pod>(REVISION_POD, { hasLabel: REVISION_POD.hasLabel })
      .filter(({ metadata, spec }) => !metadata.deletionTimestamp && spec?.containers?.[0]?.image === image);
  }

  #run(condition: () => boolean, limitMs: number): Promise<boolean> {
    return this.clock.runUntil(() => {
      if (this.#begun) this.#proxies.sendRequests();
      return condition();
    }, limitMs);
  }
}
