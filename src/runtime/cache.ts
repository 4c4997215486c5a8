import {
  DEPLOYMENT_REPLICA_SET,
  isClusterScoped,
  type Kind,
  kindKey,
  NAMESPACE,
  NODE,
  REPLICA_SET,
  REVISION_POD,
  type Ref,
  ROLLOUT,
  ROLLOUT_POLICY,
  refTo,
} from '../api/kinds.ts';
import { COPY } from '../api/labels.ts';
import { memoise } from '../api/memoise.ts';
import type { KubeObject, LabelSelector } from '../api/objects.ts';
import { servedAs } from '../cluster/intercept.ts';
import { type Cluster, hasStatus, Restored } from '../cluster/port.ts';
import { isAfter, versionOf } from '../cluster/resource-version.ts';
import { listKeepsFailing, rightsForCopies } from '../core/model/unread.ts';
import { outlineOf } from '../workloads/config/copies.ts';
import { outlineUnlessMarked } from '../workloads/marks.ts';
import { outlineOfNode, outlineOfPod } from '../workloads/pod-owner/outlines.ts';
import { CrdWatch } from './crd-watch.ts';
import { Informer } from './informer.ts';
import { messageOf } from './log.ts';
import { Completions, isPartial, partialOf } from './partial.ts';
import { backoffMs, type Runtime } from './runtime.ts';
import type { Share } from './share.ts';
import { Store } from './store.ts';

export interface CacheListener {
  changed(kind: Kind, object: KubeObject, before: KubeObject | undefined): void;
  /** The kind has been listed for the first time, or has become readable or unreadable, or was waited for. */
  listed(kind: Kind): void;
}

/** What is cached. */
export interface Reach {
  /** Default: every namespace. */
  namespaces?: readonly string[] | undefined;
  /** The controller's own, whose RolloutPolicies bind the others. */
  home?: string | undefined;
  share: Share;
  /** As in `withVersions`. */
  served?: Readonly<Record<string, string>> | undefined;
  /** Reads the whole of a partial object, for which an abort may be waiting. Default: the runtime's. */
  urgentCluster?: Cluster;
}

interface Entry {
  kind: Kind;
  store: Store;
  informer: Informer;
  /** Since the start, or since etcd was last found to have been restored. */
  listed: boolean;
  /** Why the last list failed, if it did so for good. */
  trouble: 'missing' | 'forbidden' | 'failing' | undefined;
}

/** Stands for every namespace, and for that of a kind which has none. */
const EVERYWHERE = '';
/** Longer than an informer waits between tries, so that one broken connection does not count. */
const STALE_AFTER_MS = 10_000;
/** A watch that is wrong again is found out within this time. */
const PROOF_MS = 15_000;
const FIRST_RELIST_DELAY_MS = 1000;
const LONGEST_RELIST_DELAY_MS = 60_000;

/**
 * A store for each kind that some Rollout needs. A kind is watched from its first use, so an unused router costs nothing.
 * Given namespaces, it watches each by itself, so that a right that is missing in one holds up no other.
 */
export class Cache {
  readonly #runtime: Runtime;
  readonly #listener: CacheListener;
  readonly #namespaces: readonly string[] | undefined;
  readonly #home: string | undefined;
  readonly #share: Share;
  readonly #served: Readonly<Record<string, string>>;
  /** By kind, and then by namespace. */
  readonly #entries = new Map<string, Map<string, Entry>>();
  readonly #completions: Completions;
  readonly #informers: Promise<void>[] = [];
  #restores = 0;
  /** The restores that have followed each other closely. */
  #streak = { count: 0, lastAt: Number.NEGATIVE_INFINITY, doubtedUntil: 0 };

  constructor(
    runtime: Runtime,
    listener: CacheListener,
    { namespaces, home, share, served = {}, urgentCluster }: Reach,
  ) {
    this.#served = served;
    this.#home = home;
    this.#runtime = runtime;
    this.#listener = listener;
    this.#namespaces = namespaces;
    this.#share = share;
    this.#completions = new Completions(runtime, (ref) => this.refresh(ref, urgentCluster));
  }

  /** How often etcd has been found to have been restored. Whoever remembers a version must forget it when this changes. */
  get restores(): number {
    return this.#restores;
  }

  /** Starts the kind's watches, unless they are running. */
  watch(kind: Kind): void {
    this.#entriesOf(kind);
  }

  /** That of a namespace which is not watched is empty. */
  store(kind: Kind, namespace: string): Store {
    return this.#entry(kind, namespace)?.store ?? new Store(() => {});
  }

  get(ref: Ref): KubeObject | undefined {
    return this.store(ref.kind, ref.namespace).get(ref.namespace, ref.name);
  }

  /** For its metadata alone, since it may be partial. */
  peek(ref: Ref): KubeObject | undefined {
    return this.store(ref.kind, ref.namespace).peek(ref.namespace, ref.name);
  }

  /** Starts no watch. Those that a shard has no use for may be partial. */
  known(kind: Kind): KubeObject[] {
    return [...(this.#entries.get(entryKey(kind))?.values() ?? [])].flatMap(({ store }) => store.all());
  }

  /** In any namespace. */
  isListed(kind: Kind): boolean {
    return [...this.#entriesOf(kind).values()].some(({ listed }) => listed);
  }

  /**
   * For an object in this namespace, whose routes may be in another. A router's kind that is not installed has no objects.
   * Rollouts and ReplicaSets must really have been listed. After a restore, nothing is ready before the Rollouts are.
   */
  isReady(kind: Kind, namespace: string): boolean {
    const rollouts = this.#entries.get(entryKey(ROLLOUT));
    if ((rollouts?.get(EVERYWHERE) ?? rollouts?.get(namespace))?.store.isDistrusted) return false;
    if (isEssential(kind)) return this.#entry(kind, namespace)?.listed === true;
    for (const { listed, trouble } of this.#entriesOf(kind).values()) if (!listed && !trouble) return false;
    return true;
  }

  /** Why the kind cannot be read, and the fix. A kind that was listed once stays readable while its list fails. */
  obstacle(kind: Kind, namespace: string): string | undefined {
    const entry = this.#entry(kind, namespace);
    if (!entry) return `add ${JSON.stringify(namespace)} to the controller's --namespace`;
    if (entry.trouble === 'forbidden')
      return kind.hasLabel === COPY ? rightsForCopies(kind) : `grant Serin get, list and watch on ${kind.plural}`;
    return entry.trouble === 'failing' && !entry.listed ? listKeepsFailing(kind) : undefined;
  }

  /** The same, for a kind of which a new object must not be missed. What was listed before a list failed will not do. */
  doubtAbout(kind: Kind, namespace: string): string | undefined {
    return this.#entry(kind, namespace)?.trouble === 'failing'
      ? listKeepsFailing(kind)
      : this.obstacle(kind, namespace);
  }

  /** Why what it holds is known to be out of date, if it is. A kind that is not installed or may not be read does not count. */
  whyStale(): string | undefined {
    const now = this.#runtime.clock.now();
    if (now < this.#streak.doubtedUntil)
      return 'the API server keeps reporting changes that a restore of etcd has undone; restart it';
    for (const { kind, store, informer, listed, trouble } of this.#everyEntry()) {
      const isExcused = trouble === 'missing' || trouble === 'forbidden';
      if (isExcused && (this.#namespaces || !isEssential(kind))) continue;
      if (store.isDistrusted) return `etcd has been restored, and ${kind.plural} have yet to be listed again`;
      const since = informer.interruptedSince ?? now;
      if (listed && now - since >= STALE_AFTER_MS)
        return `the watch of ${kind.plural} has been interrupted for ${Math.floor((now - since) / 1000)} s; the log says why`;
    }
    return undefined;
  }

  /** Reads one object past the watch. Rejects with `Restored` if that has come to light meanwhile. */
  async refresh(ref: Ref, cluster = this.#runtime.cluster): Promise<void> {
    const store = this.store(ref.kind, ref.namespace);
    const known = this.peek(ref);
    const goesBack = store.expect(ref.namespace, ref.name);
    const live = await this.#ask(store, () => cluster.get(ref));
    if (!live) return known && store.bury(known);
    const { hasLabel } = ref.kind;
    const isWatched = !hasLabel || live.metadata.labels?.[hasLabel] !== undefined;
    if (goesBack(live, isWatched)) throw this.#restored();
    if (isWatched) store.learn(live);
    else store.learnUnwatched(live);
  }

  /** Reads past the watch, for objects that it has yet to report. */
  async refreshMatching(kind: Kind, namespace: string, selector: LabelSelector): Promise<void> {
    const store = this.store(kind, namespace);
    const { position } = store;
    const { items, resourceVersion } = await this.#ask(store, () =>
      this.#runtime.cluster.list(kind, { namespace, selector, hasLabel: kind.hasLabel }),
    );
    if (isAfter(position, resourceVersion)) throw this.#restored();
    for (const item of items) store.learn(item);
  }

  /**
   * Sends a write that replaces this version of the object, or creates it, and takes in the answer. Rejects with `Restored`,
   * before sending it or after, if it was decided on what is no longer true.
   */
  async write(ref: Ref, replaced: string | undefined, send: () => Promise<KubeObject>): Promise<KubeObject> {
    const store = this.store(ref.kind, ref.namespace);
    const { position } = store;
    const answer = await this.#ask(store, send);
    if (versionOf(answer) !== replaced && !isAfter(versionOf(answer), position)) throw this.#restored();
    store.learn(answer);
    return answer;
  }

  /** The same for a deletion or an eviction, whose answer holds no object. */
  remove(ref: Ref, send: () => Promise<void>): Promise<void> {
    return this.#ask(this.store(ref.kind, ref.namespace), send);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#informers);
  }

  /** An answer from before a restore has a version that no later change would overtake, so it must not reach a store. */
  async #ask<T>(store: Store, send: () => Promise<T>): Promise<T> {
    const restores = this.#restores;
    if (store.isDistrusted) throw new Restored();
    const answer = await send();
    if (restores !== this.#restores) throw new Restored();
    return answer;
  }

  /** Has every kind listed again, but for one whose list has just shown the restore. */
  #restored(finder?: Entry): Restored {
    const error = new Restored();
    this.#restores++;
    const { clock, log } = this.#runtime;
    const repeats = clock.now() - this.#streak.lastAt < 2 * LONGEST_RELIST_DELAY_MS ? this.#streak.count : 0;
    // An API server that was not restarted still has the undone changes in its own cache, and gives them to each new watch.
    const delayMs = repeats && backoffMs(repeats, FIRST_RELIST_DELAY_MS, LONGEST_RELIST_DELAY_MS);
    const doubtedUntil = repeats && clock.now() + delayMs + PROOF_MS;
    this.#streak = { count: repeats + 1, lastAt: clock.now(), doubtedUntil };
    log.warn(
      { error: error.message },
      `listing everything again${repeats ? '; if this goes on, restart the API servers' : ''}`,
    );
    for (const entry of this.#everyEntry()) {
      if (entry === finder) continue;
      if (entry.listed) {
        entry.store.distrust();
        entry.listed = false;
        if (entry.trouble === 'failing') entry.trouble = undefined;
      }
      entry.informer.relist(delayMs);
    }
    return error;
  }

  #everyEntry(): Entry[] {
    return [...this.#entries.values()].flatMap((entries) => [...entries.values()]);
  }

  #entry(kind: Kind, namespace: string): Entry | undefined {
    const entries = this.#entriesOf(kind);
    return entries.get(EVERYWHERE) ?? entries.get(namespace);
  }

  #entriesOf(kind: Kind): Map<string, Entry> {
    const known = this.#entries.get(entryKey(kind));
    if (known) return known;
    const home = kind === ROLLOUT_POLICY && this.#home ? [this.#home] : [];
    const namespaces =
      this.#namespaces && !isClusterScoped(kind) ? [...new Set([...this.#namespaces, ...home])] : [EVERYWHERE];
    const entries = new Map(namespaces.map((namespace) => [namespace, this.#start(kind, namespace || undefined)]));
    this.#entries.set(entryKey(kind), entries);
    return entries;
  }

  #start(kind: Kind, namespace: string | undefined): Entry {
    const store = this.#storeFor(kind);
    let restores = this.#restores;
    const onListed = (error: unknown): void => {
      const trouble = error === undefined ? undefined : troubleOf(error);
      // The snapshot is from before the kind was installed.
      if (trouble === 'missing' && store.isDistrusted) store.replace({ items: [], resourceVersion: '0' });
      const isNews = trouble !== entry.trouble || (!trouble && !entry.listed);
      entry.listed ||= !trouble;
      entry.trouble = trouble;
      if (isNews) this.#report(kind, namespace, trouble, error);
      const wasAwaited = kind === ROLLOUT && !store.isDistrusted && restores !== this.#restores;
      if (!store.isDistrusted) restores = this.#restores;
      const woken = wasAwaited ? this.#everyEntry().map((each) => each.kind) : isNews ? [kind] : [];
      for (const each of new Set(woken)) this.#listener.listed(each);
    };
    const onRestored = (): void => void this.#restored(store.isDistrusted ? undefined : entry);
    // CRDs are cluster-wide, and a controller that is given namespaces has no right to them.
    const crdWatch = this.#namespaces ? undefined : new CrdWatch(this.#runtime, servedAs(kind, this.#served));
    const informer = new Informer(this.#runtime, { kind, scope: { namespace }, store, crdWatch, onListed, onRestored });
    const entry: Entry = { kind, store, informer, listed: false, trouble: undefined };
    this.#informers.push(informer.run());
    return entry;
  }

  #storeFor(kind: Kind): Store {
    const known = ({ metadata }: KubeObject): KubeObject | undefined =>
      store.peek(metadata.namespace ?? '', metadata.name);
    const isWhole = (object: KubeObject | undefined): boolean => object !== undefined && !isPartial(object);
    const isNeeded = (object: KubeObject): boolean =>
      this.#share.expects(kind, object) || isWhole(known(object)) || this.#completions.awaits(kind, object);
    const store: Store = new Store(
      (object, before) => {
        if (kind === ROLLOUT) this.#share.follow(refTo(kind, object), known(object));
        this.#listener.changed(kind, object, before);
      },
      (object) => (isNeeded(object) ? this.#share.keeps(kind, keptOf(kind, object)) : partialOf(object)),
      (partials) => this.#completions.begin(kind, partials),
    );
    return store;
  }

  #report(kind: Kind, namespace: string | undefined, trouble: Entry['trouble'], error: unknown): void {
    const { log } = this.#runtime;
    const fields = { kind: kind.kind, namespace, error: trouble && messageOf(error) };
    if (!trouble) log.info(fields, 'watching');
    else if (trouble === 'failing') log.error(fields, 'cannot list this kind');
    else if (trouble === 'forbidden' && this.#namespaces && !namespace)
      log.info(fields, 'not allowed to list this cluster-wide kind; only what refers to one is held up');
    else if (trouble === 'forbidden')
      log.error(fields, 'not allowed to list this kind; grant get, list and watch on it');
    else if (kind === ROLLOUT)
      log.error(fields, 'waiting for the CRDs; install them with: serin crds | kubectl apply -f -');
    else log.info(fields, 'kind is not installed; it will be watched once it is');
  }
}

const entryKey = memoise((kind: Kind) => `${kindKey(kind)}?${kind.hasLabel}&${kind.inPlace}`);

function keptOf(kind: Kind, object: KubeObject): KubeObject {
  if (kind.hasLabel === COPY) return outlineOf(object);
  if (kind === REVISION_POD) return outlineOfPod(object);
  if (kind === NAMESPACE) return { ...object, metadata: { ...object.metadata, annotations: undefined } };
  if (kind === NODE) return outlineOfNode(object);
  return kind.inPlace ? outlineUnlessMarked(object) : object;
}

function troubleOf(error: unknown): Entry['trouble'] {
  if (hasStatus(error, 404)) return 'missing';
  return hasStatus(error, 403) ? 'forbidden' : 'failing';
}

function isEssential(kind: Kind): boolean {
  return kind === ROLLOUT || kind === REPLICA_SET || kind === DEPLOYMENT_REPLICA_SET;
}
