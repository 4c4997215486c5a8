// One Rollout on the embedded cluster, with the real controller, for tests of what people see and do.
import { setMaxListeners } from 'node:events';
import { onTestFinished } from 'vitest';
import {
  ANALYSIS_TEMPLATE,
  DEPLOYMENT,
  type Kind,
  NODE,
  POD,
  REPLICA_SET,
  ROLLOUT,
  refTo,
  SERVICE,
  STATEFUL_SET,
} from '../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import type { Faults } from '../../src/cluster/embedded/pod-objects.ts';
import { runController } from '../../src/controllers/controller.ts';
import { routingOf } from '../../src/core/model/routing.ts';
import { readRollout } from '../../src/operate/read.ts';
import { setImage } from '../../src/operate/template-actions.ts';
import { rolloutView } from '../../src/operate/view/rollout.ts';
import { why } from '../../src/operate/why/why.ts';
import { routersOf } from '../../src/routers/built-in/index.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { rollout } from '../plan/fixtures.ts';

export const SERVICES = { stableService: 'stable', canaryService: 'canary' };
export const ROUTED = { ...SERVICES, trafficRouting: { istio: { virtualService: { name: 'web' } } } };
export const ANALYSIS = { templates: [{ templateName: 'errors' }] };

const namespace = 'shop';

/** Pods of an image with the tag `broken` never start. Its analysis template measures `rate` every minute, 3 times. */
export class Bench {
  readonly ref = { kind: ROLLOUT, namespace, name: 'web' };
  readonly deploymentRef = { kind: DEPLOYMENT, namespace, name: 'web' };
  readonly cluster = new EmbeddedCluster({
    podStartup: (_, template) => (template.spec?.containers?.[0].image?.endsWith(':broken') ? Infinity : 1000),
    podFaults: (_, template) => this.faults[template.spec?.containers?.[0].image ?? ''],
  });
  /** By image. */
  faults: Record<string, Faults> = { 'web:crashing': { crashesAfterMs: 12_000 }, 'web:missing': { cannotPull: true } };
  rate = 0.002;
  stopController = async () => {};

  /** It is Healthy on `web:1`, and has been for an hour. */
  static async start(canary = {}, spec = {}) {
    const bench = new Bench();
    bench.#create(rollout(canary, { replicas: 4, ...spec }, { namespace }));
    await bench.#run();
    return bench;
  }

  /** The same, for Deployment `web`, with these annotations and a Rollout in place if it is given a strategy. */
  static async inPlace(annotations = {}, canary?: object, name = 'web') {
    const bench = new Bench();
    const { spec, ...own } = rollout(canary, { replicas: 4 }, { namespace, name });
    const { strategy, ...pods } = spec;
    const type = { apiVersion: DEPLOYMENT.apiVersion, kind: DEPLOYMENT.kind };
    const metadata = { name: 'web', namespace, annotations };
    bench.cluster.store.create(DEPLOYMENT, { ...type, metadata, spec: pods });
    bench.ref.name = name;
    if (canary) bench.#create({ ...own, spec: { strategy, workloadRef: { ...type, name: 'web', mode: 'InPlace' } } });
    await bench.#run();
    return bench;
  }

  /** The same, for a StatefulSet of 4, or a DaemonSet on 6 nodes in 3 zones. */
  static async podOwner(kind: Kind, annotations = {}, canary?: object, reference = {}) {
    const bench = new Bench();
    const { store } = bench.cluster;
    for (let i = 0; i < 6; i++) {
      const labels = { 'topology.kubernetes.io/zone': `z${i % 3}`, pool: i === 4 ? 'canary' : 'main' };
      store.create(NODE, { apiVersion: 'v1', kind: 'Node', metadata: { name: `n${i}`, labels } });
    }
    const { spec, ...own } = rollout(canary, {}, { namespace });
    const { strategy, selector, template } = spec;
    const type = { apiVersion: kind.apiVersion, kind: kind.kind };
    const pods = { selector, template, ...(kind === STATEFUL_SET && { replicas: 4 }) };
    store.create(kind, { ...type, metadata: { name: 'web', namespace, annotations }, spec: pods });
    const workloadRef = { ...type, name: 'web', mode: 'InPlace', ...reference };
    if (canary) bench.#create({ ...own, spec: { strategy, workloadRef } });
    await bench.#run();
    return bench;
  }

  async #run() {
    this.startController();
    await this.pass(3600);
  }

  startController() {
    const { cluster } = this;
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const measure = async () => ({ type: 'result' as const, result: this.rate, value: String(this.rate) });
    const runtime = { cluster, clock: cluster.clock, log: silentLog, signal: stop.signal };
    const controller = runController({ ...runtime, providers: { web: { measure } } });
    this.stopController = () => {
      stop.abort();
      return controller;
    };
    onTestFinished(this.stopController);
  }

  get rollout(): any {
    return this.cluster.store.get(this.ref);
  }

  get deployment(): any {
    return this.cluster.store.get(this.deploymentRef);
  }

  get look() {
    return { now: this.cluster.clock.now(), paint: (_style, text: string) => text, width: 100 };
  }

  pass(seconds: number) {
    return this.cluster.clock.advance(seconds * 1000);
  }

  async ship(image: string, seconds = 30) {
    await setImage(this.cluster, this.ref, new Map([['web', image]]));
    await this.pass(seconds);
  }

  /** As kubectl would, which takes any text for an image. */
  async shipUnchecked(image: string) {
    await this.cluster.patch(this.ref, { spec: { template: { spec: { containers: [{ name: 'web', image }] } } } });
    await this.pass(30);
  }

  /** The containers of so many of the image's ready pods exit once. */
  crash(image: string, count = Infinity) {
    for (const replicaSet of this.cluster.store.list<any>(REPLICA_SET))
      if (replicaSet.spec.template.spec.containers[0].image === image)
        this.cluster.pods.crash(replicaSet, (pods) => pods.slice(0, count));
  }

  objects() {
    return readRollout(this.cluster, this.ref);
  }

  async view() {
    return rolloutView(await this.objects());
  }

  async why() {
    return why(await this.objects());
  }

  /** Gives the pods that are not ready these statuses in turn, as a kubelet or the scheduler would. */
  async report(...statuses: object[]) {
    const { items } = await this.cluster.list<any>(POD);
    const waiting = items.filter(({ status }) => status.phase === 'Pending');
    for (const [i, status] of statuses.entries())
      await this.cluster.patch(refTo(POD, waiting[i]), { status }, 'status');
  }

  #create(manifest: any) {
    const { store } = this.cluster;
    const create = (kind: any, name: string, spec: object) =>
      store.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, namespace }, spec });
    for (const name of Object.values(SERVICES))
      create(SERVICE, name, { selector: { app: 'web' }, ports: [{ port: 80 }] });
    const conditions = { successCondition: 'result < {{args.limit}}', failureCondition: 'result > 0.05' };
    const metric = { name: 'error-rate', interval: '1m', count: 3, provider: { web: { url: 'http://a.test' } } };
    create(ANALYSIS_TEMPLATE, 'errors', {
      args: [{ name: 'limit', value: '0.01' }],
      metrics: [{ ...metric, ...conditions }],
    });
    const routing = routingOf(manifest, 'ping', false);
    for (const router of routing ? routersOf(routing.config) : [])
      for (const { ref, object } of router.samples(routing as any)) store.create(ref.kind, object);
    store.create(ROLLOUT, manifest);
  }
}

/** A pod's status with one container in this state. */
export const container = (state: object, more = {}) => ({
  containerStatuses: [{ name: 'web', image: 'web:broken', ready: false, state, ...more }],
});
