// Stands in for the scheduler and the kubelet: it binds pods, reports their status and finishes their deletion.
//
// - A pod gets `ImagePullBackOff` if its image has `missing`, `nonexistent` or `does-not-exist` in its name, or a tag that
//   ends in `error`.
// - Readiness gates and `initialDelaySeconds` are honoured, and a pod with the command `/bad-command` never gets ready.
// - A DaemonSet's pod is bound to its own node, and any other to the Node `rig`. Nodes belong to no namespace, so give each
//   DaemonSet a `nodeSelector` for its own. A new Node has the taint `node.kubernetes.io/not-ready` until the test removes
//   it.
// - No claim is ever bound.
import { setTimeout as delay } from 'node:timers/promises';
import { refTo } from '../../src/api/kinds.ts';
import { objectPath } from '../../src/cluster/kube/paths.ts';
import { hasStatus } from '../../src/cluster/port.ts';
import { nodeNameOf } from '../../src/workloads/pod-owner/nodes.ts';
import { type Api, POD } from './api.ts';
import { type Crash, crashedContainer, type ExitReason, nextCrash, stageOf } from './crashes.ts';

export interface Behaviour {
  /** From a pod's creation until it runs and is ready. Default 0. */
  startMs?: number;
  /** Its pods stay Pending until the behaviour is set again. Those that run already carry on. */
  neverStarts?: boolean;
  /** From becoming ready until the first container exits, and again after each restart. */
  crashesAfterMs?: number;
  /** Default: Error. */
  reason?: ExitReason;
  /** The first back-off. Default: the kubelet's 10 s. */
  backOffMs?: number;
}

/** What runs in a pod. The kubelet awaits `start` before it reports the pod as ready. */
export interface Runtime {
  start(address: string, image: string): Promise<void>;
  stop(address: string): Promise<void>;
}

interface Tracked {
  pod: any;
  address: string;
  seenAt: number;
  deletedAt?: number;
  gone?: boolean;
  bound?: boolean;
  startedAt?: string;
  unready?: boolean;
  reportedReady?: boolean;
  readySince?: number;
  /** When the Ready condition last changed. */
  changedAt?: string;
  crash?: Crash;
  reportedCrash?: string;
  syncing?: boolean;
  /** It has ended, or can never start, and has been reported so. */
  over?: boolean;
}

const USUAL = { startMs: 0, neverStarts: false, crashesAfterMs: Infinity, reason: 'Error', backOffMs: 10_000 } as const;
const NODE = 'rig';
const MOST_AT_ONCE = 16;
const TICK_MS = 20;
const MISSING_IMAGE = /missing|does-?not-?exist|nonexistent|[-:]error$/;

export class Kubelet {
  runtime: Runtime | undefined;
  readonly #api: Api;
  readonly #pods = new Map<string, Tracked>();
  /** Those that may need work, so that a tick costs nothing for pods at rest. */
  readonly #unsettled = new Set<Tracked>();
  readonly #behaviours = new Map<string, Behaviour>();
  readonly #stopping = new AbortController();
  #addresses = 0;
  #syncing = 0;

  constructor(api: Api) {
    this.#api = api;
  }

  /** How pods start whose first container has this image. The image '*' stands for all others in the namespace. */
  set(namespace: string, image: string, behaviour: Behaviour): void {
    this.#behaviours.set(`${namespace} ${image}`, behaviour);
    if (behaviour.crashesAfterMs !== undefined)
      for (const each of this.#running(namespace, image)) this.#unsettled.add(each);
  }

  /** Makes exactly `count` of the image's running pods unready, or all if fewer run. 0 makes all ready again. */
  setUnready(namespace: string, image: string, count: number): void {
    for (const [index, tracked] of this.#running(namespace, image).entries()) {
      tracked.unready = index < count;
      this.#unsettled.add(tracked);
    }
  }

  /** That pod fails its probes, until `setUnready` heals those of its image. */
  makeUnready(uid = ''): void {
    const tracked = this.#pods.get(uid);
    if (!tracked) throw new Error(`The kubelet has no pod with the uid ${uid}`);
    tracked.unready = true;
    this.#unsettled.add(tracked);
  }

  /** The first container exits once in `count` of the image's ready pods, and is restarted. */
  crash(namespace: string, image: string, count: number, reason: ExitReason = 'Error'): void {
    for (const tracked of this.#running(namespace, image).filter(isReady).slice(0, count)) {
      tracked.crash = nextCrash(tracked, reason, this.#behaviourOf(tracked.pod));
      this.#unsettled.add(tracked);
    }
  }

  #running(namespace: string, image: string): Tracked[] {
    return [...this.#pods.values()].filter(
      ({ pod, startedAt, deletedAt }) =>
        startedAt && !deletedAt && pod.metadata.namespace === namespace && imageOf(pod) === image,
    );
  }

  async start(): Promise<void> {
    await this.#api.apply('', { apiVersion: 'v1', kind: 'Node', metadata: { name: NODE } });
    const timer = setInterval(() => this.#tick(), TICK_MS);
    void this.#follow().finally(() => clearInterval(timer));
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      try {
        const { items, resourceVersion } = await this.#api.list(POD);
        const present = new Set(items.map((pod) => pod.metadata.uid));
        for (const [uid, { pod }] of this.#pods) if (!present.has(uid)) this.#see(pod, true);
        for (const pod of items) this.#see(pod, false);
        await this.#api.watch(POD, { resourceVersion, signal }, (event) => {
          if (event.type !== 'BOOKMARK') this.#see(event.object, event.type === 'DELETED');
        });
      } catch {
        await delay(200); // The API server is restarting.
      }
    }
  }

  #see(pod: any, gone: boolean): void {
    const known = this.#pods.get(pod.metadata.uid);
    if (!known && gone) return;
    const tracked = known ?? { pod, address: this.#nextAddress(), seenAt: Date.now(), ...foundRunning(pod) };
    Object.assign(tracked, { pod, gone });
    if (gone || pod.metadata.deletionTimestamp) tracked.deletedAt ??= Date.now();
    this.#pods.set(pod.metadata.uid, tracked);
    this.#unsettled.add(tracked);
  }

  #nextAddress(): string {
    const index = this.#addresses++;
    return `10.244.${Math.floor(index / 250) % 256}.${(index % 250) + 1}`;
  }

  #tick(): void {
    for (const tracked of this.#unsettled) {
      if (this.#syncing >= MOST_AT_ONCE || this.#stopping.signal.aborted) return;
      const work = tracked.syncing ? undefined : this.#nextWork(tracked);
      if (work) void this.#sync(tracked, work);
      else if (isAtRest(tracked) && this.#behaviourOf(tracked.pod).crashesAfterMs === Infinity)
        this.#unsettled.delete(tracked);
    }
  }

  async #sync(tracked: Tracked, work: () => Promise<void>): Promise<void> {
    tracked.syncing = true;
    this.#syncing++;
    // The pod is gone or the API server is restarting. What is still needed is tried again.
    await work().catch(() => delay(200));
    tracked.syncing = false;
    this.#syncing--;
    this.#tick();
  }

  #nextWork(tracked: Tracked): (() => Promise<void>) | undefined {
    const { pod, deletedAt } = tracked;
    if (deletedAt) {
      const draining = tracked.startedAt && !tracked.gone && Date.now() < deletedAt + preStopMs(pod);
      if (!draining) return () => this.#remove(tracked);
      tracked.unready = true;
    }
    if (!tracked.bound && !pod.spec.nodeName) return () => this.#bind(tracked);
    if (tracked.over) return undefined;
    // A pull has to time out before it is backed off, which takes longer than a start.
    if (MISSING_IMAGE.test(imageOf(pod)) && Date.now() < tracked.seenAt + 2 * this.#behaviourOf(pod).startMs)
      return undefined;
    const last = lastStatus(tracked);
    if (last) return () => this.#end(tracked, last);
    if (!tracked.startedAt) return this.#isDue(tracked) ? () => this.#run(tracked) : undefined;
    const behaviour = this.#behaviourOf(pod);
    if (tracked.reportedReady && isReady(tracked) && Date.now() >= (tracked.readySince ?? 0) + behaviour.crashesAfterMs)
      tracked.crash = nextCrash(tracked, behaviour.reason, behaviour);
    const isReported = tracked.reportedReady === isReady(tracked) && tracked.reportedCrash === stageOf(tracked.crash);
    return isReported ? undefined : () => this.#report(tracked);
  }

  #isDue({ pod, seenAt }: Tracked): boolean {
    const { startMs, neverStarts } = this.#behaviourOf(pod);
    return !neverStarts && Date.now() >= seenAt + startMs;
  }

  #behaviourOf(pod: any): Required<Behaviour> {
    const of = (image: string) => this.#behaviours.get(`${pod.metadata.namespace} ${image}`);
    return { ...USUAL, ...(of(imageOf(pod)) ?? of('*')) };
  }

  async #bind(tracked: Tracked): Promise<void> {
    const { name } = tracked.pod.metadata;
    // A DaemonSet's pod names its node.
    const node = nodeNameOf(tracked.pod) || NODE;
    const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name }, target: { kind: 'Node', name: node } };
    await this.#api.request('POST', objectPath(refTo(POD, tracked.pod), 'binding'), binding);
    tracked.bound = true;
  }

  async #run(tracked: Tracked): Promise<void> {
    await this.runtime?.start(tracked.address, imageOf(tracked.pod));
    tracked.startedAt = new Date().toISOString();
  }

  async #report(tracked: Tracked): Promise<void> {
    const { pod } = tracked;
    const ready = isReady(tracked);
    const stage = stageOf(tracked.crash);
    // As with a kubelet, a pod that has never been ready has been unready since its start time.
    if (ready !== (tracked.reportedReady ?? false)) tracked.changedAt = new Date().toISOString();
    if (ready && !tracked.reportedReady) tracked.readySince = Date.now();
    // The patch replaces the conditions, among which somebody else sets those of readiness gates.
    const metadata = pod.spec.readinessGates && { resourceVersion: pod.metadata.resourceVersion };
    await this.#api.patch(refTo(POD, pod), { metadata, status: runningStatus(tracked, ready) }, 'status');
    tracked.reportedReady = ready;
    tracked.reportedCrash = stage;
  }

  async #end(tracked: Tracked, status: object): Promise<void> {
    await this.#api.patch(refTo(POD, tracked.pod), { status }, 'status');
    tracked.over = true;
  }

  async #remove(tracked: Tracked): Promise<void> {
    const { pod, address, gone } = tracked;
    await this.runtime?.stop(address);
    const options = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } };
    try {
      if (!gone) await this.#api.request('DELETE', objectPath(refTo(POD, pod)), options);
    } catch (error) {
      if (!hasStatus(error, 404, 409)) throw error;
    }
    this.#pods.delete(pod.metadata.uid);
    this.#unsettled.delete(tracked);
  }
}

/** A control plane that starts from saved data has pods that run already. */
function foundRunning({ metadata, status }: any): Partial<Tracked> {
  if (status.phase !== 'Running' || metadata.deletionTimestamp) return {};
  return { address: status.podIP, startedAt: status.startTime, reportedReady: status.containerStatuses?.[0].ready };
}

/** Time alone will not change it. */
function isAtRest({ pod, syncing, reportedReady, deletedAt }: Tracked): boolean {
  return !syncing && !deletedAt && reportedReady === true && pod.spec.restartPolicy === 'Always';
}

function imageOf(pod: any): string {
  return pod.spec.containers[0].image;
}

function isReady({ pod, unready, crash, startedAt = '' }: Tracked): boolean {
  if (crash && Date.now() < crash.readyAt) return false;
  const { command, readinessProbe } = pod.spec.containers[0];
  const isProbed = Date.now() >= Date.parse(startedAt) + (readinessProbe?.initialDelaySeconds ?? 0) * 1000;
  const open = gateConditions(pod).filter(({ status }) => status === 'True');
  const crashes = command?.[0]?.startsWith('/bad-command');
  return !unready && !crashes && isProbed && open.length === (pod.spec.readinessGates?.length ?? 0);
}

function gateConditions({ spec, status }: any): any[] {
  const gates = spec.readinessGates?.map((gate: any) => gate.conditionType) ?? [];
  return status.conditions?.filter(({ type }: any) => gates.includes(type)) ?? [];
}

/**
 * A deleted pod stops serving at once, unless it has a `preStop` hook that sleeps. Meanwhile it fails its readiness probe,
 * as a draining server does. Traefik 3.7.1's NGINX provider sends requests to a terminating pod for as long as it is ready.
 */
function preStopMs(pod: any): number {
  return (pod.spec.containers[0].lifecycle?.preStop?.sleep?.seconds ?? 0) * 1000;
}

/** For a pod whose image is missing, or a Job's pod that has run its `sleep N && exit M`. Either part may be left out. */
function lastStatus(tracked: Tracked) {
  const { pod, startedAt } = tracked;
  const containersIn = (state: object) =>
    pod.spec.containers.map(({ name, image }: any) => ({
      name,
      image,
      imageID: '',
      ready: false,
      restartCount: 0,
      state,
    }));
  if (MISSING_IMAGE.test(imageOf(pod))) {
    const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${imageOf(pod)}"` };
    return { phase: 'Pending', containerStatuses: containersIn({ waiting }) };
  }
  if (!startedAt || pod.spec.restartPolicy === 'Always') return undefined;
  const { command = [], args = [] } = pod.spec.containers[0];
  const script = [...command, ...args].join(' ');
  const numberAfter = (word: string) => Number(new RegExp(`${word} ([\\d.]+)`).exec(script)?.[1] ?? 0);
  if (/sleep (infinity|\d+d)/.test(script)) return undefined;
  if (Date.now() < Date.parse(startedAt) + numberAfter('sleep') * 1000) return undefined;
  const terminated = { exitCode: numberAfter('exit'), startedAt, finishedAt: new Date().toISOString() };
  return {
    ...runningStatus(tracked, false),
    phase: terminated.exitCode === 0 ? 'Succeeded' : 'Failed',
    containerStatuses: containersIn({ terminated }),
  };
}

function runningStatus({ pod, address, startedAt, changedAt, crash }: Tracked, ready: boolean) {
  const lastTransitionTime = changedAt ?? startedAt;
  const condition = (type: string, holds: boolean) => ({ type, status: holds ? 'True' : 'False', lastTransitionTime });
  return {
    phase: 'Running',
    podIP: address,
    podIPs: [{ ip: address }],
    startTime: startedAt,
    conditions: [
      condition('PodScheduled', true),
      condition('Initialized', true),
      condition('ContainersReady', ready),
      condition('Ready', ready),
      ...gateConditions(pod),
    ],
    containerStatuses: pod.spec.containers.map(({ name, image }: any, index: number) => ({
      name,
      image,
      imageID: image,
      ready,
      started: true,
      restartCount: 0,
      state: { running: { startedAt } },
      ...(crash && index === 0 && crashedContainer(crash)),
    })),
  };
}
