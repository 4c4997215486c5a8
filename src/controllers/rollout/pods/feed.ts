import { CONTROLLER_REVISION, POD } from '../../../api/kinds.ts';
import { POD_HASH } from '../../../api/labels.ts';
import { controllerOf, type KubeObject, type Pod } from '../../../api/objects.ts';
import { hasStatus, type Scope } from '../../../cluster/port.ts';
import { exitsOf, healthOf } from '../../../core/guard/health.ts';
import type { PodHealth, PodReading, PodSelection } from '../../../core/model/guard.ts';
import { listKeepsFailing } from '../../../core/model/unread.ts';
import { Informer } from '../../../runtime/informer.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { Store } from '../../../runtime/store.ts';
import type { Revision } from '../../../workloads/workload.ts';
import { listingEachOf } from './namespaces.ts';
import { selectorOf } from './selector.ts';

export interface Subscriber extends PodSelection {
  namespace: string;
  wake(): void;
}

/** Longer than an informer waits between tries, so that one broken connection is not reported. */
const REPORT_AFTER_MS = 10_000;

/** One watch of pods, of which it keeps only their health. */
export class PodFeed {
  readonly subscribers = new Set<Subscriber>();
  readonly #runtime: Runtime;
  readonly #hashLabel: string;
  readonly #stopping = new AbortController();
  readonly #store: Store;
  #informer: Informer | undefined;
  #isListed = false;
  #failure: string | undefined;

  constructor(runtime: Runtime, hashLabel: string) {
    this.#hashLabel = hashLabel;
    this.#runtime = runtime;
    this.#store = new Store(
      (pod, before) => this.#changed(pod, before),
      (pod) => reduced(pod, hashLabel, runtime.clock.now(), this.#known(pod)),
    );
  }

  get isListed(): boolean {
    return this.#isListed;
  }

  /** By default it watches the revisions of those who have subscribed by now. */
  start(scope: Scope = this.#scopeOfSubscribers()): void {
    const source = {
      kind: { ...POD, hasLabel: this.#hashLabel },
      scope,
      store: this.#store,
      onListed: (error: unknown) => this.#listed(error),
    };
    const { cluster } = this.#runtime;
    const narrowed = scope.namespace ? cluster : listingEachOf(this.#namespaces(), cluster);
    this.#informer = new Informer({ ...this.#runtime, cluster: narrowed, signal: this.#stopping.signal }, source);
    void this.#informer.run();
  }

  stop(): void {
    this.#stopping.abort();
  }

  podsOf(revision: Revision): PodReading {
    const since = this.#informer?.interruptedSince;
    if (this.#isListed && since === undefined)
      return { pods: healthOfRevision(revision, this.#store.ownedBy(revision.ref.namespace, ownerUidOf(revision))) };
    const isLasting = since !== undefined && this.#runtime.clock.now() - since >= REPORT_AFTER_MS;
    return { pods: undefined, cause: this.#failure ?? (isLasting ? listKeepsFailing(POD) : undefined) };
  }

  /**
   * Asks the API server whether any of these pods has had an exit that the watch lacks. If one has, or there is no answer, the
   * pods are unknown until they have been listed afresh.
   */
  async isBehind(namespace: string, selection: PodSelection): Promise<boolean> {
    const lacksExit = (pod: KubeObject): boolean => {
      const known = this.#known(pod);
      return exitsIn(pod) > (known ? exitsIn(known) : 0);
    };
    const listed = await listPods(this.#runtime, namespace, selection).catch(() => undefined);
    const isBehind = listed?.some(lacksExit) ?? true;
    if (isBehind) this.relist();
    return isBehind;
  }

  relist(): void {
    this.#isListed = false;
    this.#informer?.relist(0);
  }

  #scopeOfSubscribers(): Scope {
    const [namespace, ...others] = this.#namespaces();
    return { namespace: others.length > 0 ? undefined : namespace, selector: selectorOf([...this.subscribers]) };
  }

  #namespaces(): string[] {
    return [...new Set([...this.subscribers].map(({ namespace }) => namespace))];
  }

  #known({ metadata: { namespace = '', name } }: KubeObject): KubeObject | undefined {
    return this.#store.get(namespace, name);
  }

  #listed(error: unknown): void {
    this.#isListed = error === undefined;
    const fix = hasStatus(error, 403) ? 'grant Serin list and watch on pods' : listKeepsFailing(POD);
    this.#failure = error === undefined ? undefined : fix;
    for (const { wake } of this.subscribers) wake();
  }

  /** The ReplicaSet's counts bring a pass when a pod merely starts or stops. */
  #changed(pod: KubeObject, before: KubeObject | undefined): void {
    const isNotable = ({ lastExit, trouble }: PodHealth): boolean =>
      lastExit !== undefined || (trouble !== undefined && trouble.kind !== 'readiness');
    if (pod.status === before?.status || ![pod, before ?? pod].map(healthIn).some(isNotable)) return;
    const hash = pod.metadata.labels?.[POD_HASH] ?? '';
    for (const { hashes, wake } of this.subscribers) if (hashes.includes(hash)) wake();
  }
}

/** Each pod comes with its health in place of its status. */
export async function listPods(
  { cluster, clock }: Runtime,
  namespace: string,
  selection: PodSelection,
): Promise<KubeObject[]> {
  return (
    await cluster.list(
      { ...POD, hasLabel: selection.hashLabel },
      { namespace, selector: selectorOf([selection]), keep: (pod) => reduced(pod, selection.hashLabel, clock.now()) },
    )
  ).items;
}

export function healthOfRevision(revision: Revision, pods: readonly KubeObject[]): PodHealth[] {
  const isOwn = (pod: KubeObject): boolean =>
    controllerOf(pod)?.uid === ownerUidOf(revision) && pod.metadata.labels?.[POD_HASH] === revision.hash;
  return pods.filter(isOwn).map(healthIn);
}

/** A StatefulSet or DaemonSet owns the pods of all its revisions. */
function ownerUidOf({ ref, object }: Revision): string | undefined {
  return ref.kind === CONTROLLER_REVISION ? object && controllerOf(object)?.uid : object?.metadata.uid;
}

function healthIn({ status }: KubeObject): PodHealth {
  return status as PodHealth;
}

function exitsIn(pod: KubeObject): number {
  return exitsOf(healthIn(pod));
}

function reduced(pod: KubeObject, hashLabel: string, now: number, known?: KubeObject): KubeObject | undefined {
  const { name, namespace, uid, resourceVersion, labels } = pod.metadata;
  const owner = controllerOf(pod);
  const status = healthOf(pod as Pod, now, known && known.metadata.uid === uid ? healthIn(known) : undefined);
  if (!status || !owner) return undefined;
  const hash = { [POD_HASH]: labels?.[hashLabel] ?? '' };
  const metadata = { name, namespace, uid, resourceVersion, labels: hash, ownerReferences: [owner] };
  return { apiVersion: POD.apiVersion, kind: POD.kind, metadata, status };
}
