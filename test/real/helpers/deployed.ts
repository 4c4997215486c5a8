import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { DEPLOYMENT, type Kind, REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import { CANARY, RELEASED_BY, STABLE } from '../../../src/api/labels.ts';
import { kindOf, POD, type Rig, waitFor } from '../../rig/index.ts';
import { deploymentOf, HALF, imageOf } from './in-place-objects.ts';

const EVENT = kindOf({ apiVersion: 'v1', kind: 'Event' });

/** A Deployment named `web` in a namespace of its own, driven as a person with kubectl drives one. */
export class Deployed {
  readonly rig: Rig;
  readonly namespace: string;

  /** Only the namespace. */
  static async empty(rig: Rig): Promise<Deployed> {
    return new Deployed(rig, await rig.namespace());
  }

  /** Runs `v1`, with no annotation. */
  static async plain(rig: Rig, spec: object = {}): Promise<Deployed> {
    const web = await Deployed.empty(rig);
    await web.apply(deploymentOf('v1', undefined, spec));
    await web.restsOn('v1');
    return web;
  }

  /** Runs `v1`, and Serin has adopted it. */
  static async annotated(rig: Rig, canary = HALF, spec: object = {}): Promise<Deployed> {
    const web = await Deployed.empty(rig);
    await web.apply(deploymentOf('v1', canary, spec));
    await web.isAdopted();
    await web.restsOn('v1');
    return web;
  }

  private constructor(rig: Rig, namespace: string) {
    this.rig = rig;
    this.namespace = namespace;
  }

  ref(kind: Kind = DEPLOYMENT, name = 'web') {
    return { kind, namespace: this.namespace, name };
  }

  get(kind: Kind = DEPLOYMENT, name = 'web'): Promise<any> {
    return this.rig.cluster.get(this.ref(kind, name));
  }

  async list(kind: Kind): Promise<any[]> {
    return (await this.rig.cluster.list(kind, { namespace: this.namespace })).items;
  }

  /** Every version of the namespace's objects of this kind, from now on. The array fills as they come. */
  async follow(kind: Kind): Promise<any[]> {
    const { namespace, rig } = this;
    const { items, resourceVersion } = await rig.cluster.list<any>(kind, { namespace });
    const control = new AbortController();
    rig.onStop(() => control.abort());
    void rig.cluster.watch(kind, { namespace, resourceVersion, signal: control.signal }, (event) => {
      if (event.type !== 'BOOKMARK') items.push(event.object);
    });
    return items;
  }

  kubectl(...args: string[]) {
    return this.rig.kubectl(`--namespace=${this.namespace}`, ...args);
  }

  apply(...objects: object[]) {
    return this.rig.cluster.apply(this.namespace, ...objects);
  }

  patch(spec: object) {
    return this.rig.cluster.patch(this.ref(), { spec });
  }

  /** Null removes the annotation. */
  annotate(canary: string | null) {
    return this.rig.cluster.patch(this.ref(), { metadata: { annotations: { [CANARY]: canary } } });
  }

  setImage(image: string) {
    return this.kubectl('set', 'image', 'deployment/web', `web=${image}`);
  }

  promote() {
    return this.rig.cluster.patch(this.ref(ROLLOUT), { status: { pauseConditions: null } }, 'status');
  }

  abort() {
    return this.rig.cluster.patch(this.ref(ROLLOUT), { status: { abort: true } }, 'status');
  }

  /** The number of pods of each image, counting those that are shutting down. */
  async podCounts() {
    const counts: Record<string, number> = {};
    for (const pod of await this.list(POD)) counts[imageOf(pod)] = (counts[imageOf(pod)] ?? 0) + 1;
    return counts;
  }

  async podUids() {
    return (await this.list(POD)).map(({ metadata }) => metadata.uid).sort();
  }

  async hasWarning(reason: string) {
    return (await this.list(EVENT)).some(
      (event) => event.reason === reason && event.type === 'Warning' && event.involvedObject.kind === DEPLOYMENT.kind,
    );
  }

  async isAdopted() {
    await this.until('Healthy', async () => (await this.#rolloutStatus()).phase === 'Healthy');
    await this.isScalable();
  }

  isScalable() {
    return this.until('the mark that lets Kubernetes scale the stable', async () =>
      (await this.list(REPLICA_SET)).some(({ metadata }) => metadata.labels[STABLE] === 'scalable'),
    );
  }

  isHandedBack() {
    return this.until('the hand-back', async () => {
      const { metadata } = await this.get();
      return !metadata.annotations[RELEASED_BY] && (await this.list(ROLLOUT)).length === 0;
    });
  }

  pauses() {
    return this.until('a pause', async () => {
      const { phase, pauseConditions } = await this.#rolloutStatus();
      return phase === 'Paused' && pauseConditions?.length;
    });
  }

  /** Waits for the one pause of an update that has begun, ends it, and waits for the image to have every pod. */
  async runsTheSteps(image: string) {
    await this.pauses();
    await this.promote();
    await this.restsOn(image);
    await this.isAdopted();
  }

  has(counts: Record<string, number>) {
    return this.until(`the pods ${JSON.stringify(counts)}`, async () => {
      expect(await this.podCounts()).toEqual(counts);
      return true;
    });
  }

  /** Waits until every pod is available and has this image, and the Deployment's status says so. */
  restsOn(image: string) {
    return this.until(`${image} alone`, async () => {
      const { metadata, spec, status } = await this.get();
      expect(await this.podCounts()).toEqual(spec.replicas ? { [image]: spec.replicas } : {});
      const counts = [status.replicas ?? 0, status.availableReplicas ?? 0];
      return status.observedGeneration === metadata.generation && counts.every((count) => count === spec.replicas);
    });
  }

  /** Fails as soon as `check` throws, and otherwise goes on for this long. */
  async stays(ms: number, check: () => unknown) {
    for (const end = Date.now() + ms; Date.now() < end; await delay(250)) await check();
    await check();
  }

  keeps(counts: Record<string, number>, ms = 3000) {
    return this.stays(ms, async () => expect(await this.podCounts()).toEqual(counts));
  }

  until<T>(what: string, check: () => T | Promise<T>, timeoutMs = 60_000) {
    const options = { timeoutMs, intervalMs: 300, signal: this.rig.crashed };
    return waitFor(async () => `${what}\n${await this.#describe()}\n`, check, options);
  }

  /** Empty until the status reflects the Deployment as it is now. */
  async #rolloutStatus() {
    const { metadata } = await this.get();
    const { status } = await this.get(ROLLOUT);
    return status.workloadObservedGeneration === String(metadata.generation) ? status : {};
  }

  async #describe() {
    const [deployments, rollouts, replicaSets] = await Promise.all(
      [DEPLOYMENT, ROLLOUT, REPLICA_SET].map((kind) => this.list(kind).catch(() => [])),
    );
    const lines = [
      ...deployments.map(({ metadata: { generation, annotations }, status }) => ({ generation, annotations, status })),
      ...rollouts.map(({ status }) => ({ ...status, conditions: undefined })),
      ...replicaSets.map(({ metadata, spec }) => [imageOf(spec.template), spec.replicas, metadata.labels]),
    ];
    return [this.namespace, ...lines.map((line) => JSON.stringify(line))].join('\n');
  }
}
