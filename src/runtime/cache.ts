import { CLUSTER_ANALYSIS_TEMPLATE, type Kind, kindKey, REPLICA_SET, type Ref, ROLLOUT } from '../api/kinds.ts';
import { memoise } from '../api/memoise.ts';
import type { KubeObject, LabelSelector } from '../api/objects.ts';
import { hasStatus } from '../cluster/port.ts';
import { inform } from './informer.ts';
import { messageOf } from './log.ts';
import type { Runtime } from './runtime.ts';
import type { Share } from './share.ts';
import { Store } from './store.ts';

export interface CacheListener {
  changed(kind: Kind, object: KubeObject, before: KubeObject | undefined): void;
  /** The kind has been listed for the first time, or has become readable or unreadable. */
  listed(kind: Kind): void;
}

/** What is cached. */
export interface Reach {
  /** Default: every namespace. */
  namespaces?: readonly string[] | undefined;
  share: Share;
}

interface Entry {
  store: Store;
  listed: boolean;
  /** Why the last list failed, if it did so for good. */
  trouble: 'missing' | 'forbidden' | 'failing' | undefined;
}

/** Stands for every namespace, and for that of a kind which has none. */
const EVERYWHERE = '';

/**
 * A store for each kind that some Rollout needs. A kind is watched from its first use, so an unused router costs nothing.
 * Given namespaces, it watches each by itself, so that a right that is missing in one holds up no other.
 */
export class Cache {
  readonly #runtime: Runtime;
  readonly #listener: CacheListener;
  readonly #namespaces: readonly string[] | undefined;
  readonly #share: Share;
  /** By kind, and then by namespace. */
  readonly #entries = new Map<string, Map<string, Entry>>();
  readonly #informers: Promise<void>[] = [];

  constructor(runtime: Runtime, listener: CacheListener, { namespaces, share }: Reach) {
    this.#runtime = runtime;
    this.#listener = listener;
    this.#namespaces = namespaces;
    this.#share = share;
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

  /** Starts no watch. */
  known(kind: Kind): KubeObject[] {
    return [...(this.#entries.get(entryKey(kind))?.values() ?? [])].flatMap(({ store }) => store.all());
  }

  /** In any namespace. */
  isListed(kind: Kind): boolean {
    return [...this.#entriesOf(kind).values()].some(({ listed }) => listed);
  }

  /**
   * For an object in this namespace, whose routes may be in another. A router's kind that is not installed has no objects.
   * Rollouts and ReplicaSets must really have been listed.
   */
  isReady(kind: Kind, namespace: string): boolean {
    if (isEssential(kind)) return this.#entry(kind, namespace)?.listed === true;
    for (const { listed, trouble } of this.#entriesOf(kind).values()) if (!listed && !trouble) return false;
    return true;
  }

  /** Why the kind cannot be read, and the fix. A kind that was listed once stays readable while its list fails. */
  obstacle(kind: Kind, namespace: string): string | undefined {
    const entry = this.#entry(kind, namespace);
    if (!entry) return `add ${JSON.stringify(namespace)} to the controller's --namespace`;
    if (entry.trouble === 'forbidden') return `grant Serin get, list and watch on ${kind.plural}`;
    return entry.trouble === 'failing' && !entry.listed
      ? `listing ${kind.plural} keeps failing; the controller's log says why`
      : undefined;
  }

  /** Reads one object past the watch. */
  async refresh(ref: Ref): Promise<void> {
    const known = this.get(ref);
    const live = await this.#runtime.cluster.get(ref);
    const { hasLabel } = ref.kind;
    const store = this.store(ref.kind, ref.namespace);
    if (live && hasLabel && !live.metadata.labels?.[hasLabel]) store.learnUnwatched(live);
    else if (live) store.learn(live);
    else if (known) store.bury(known);
  }

  /** Reads past the watch, for objects that it has yet to report. */
  async refreshMatching(kind: Kind, namespace: string, selector: LabelSelector): Promise<void> {
    const { items } = await this.#runtime.cluster.list(kind, { namespace, selector, hasLabel: kind.hasLabel });
    for (const item of items) this.store(kind, namespace).learn(item);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#informers);
  }

  #entry(kind: Kind, namespace: string): Entry | undefined {
    const entries = this.#entriesOf(kind);
    return entries.get(EVERYWHERE) ?? entries.get(namespace);
  }

  #entriesOf(kind: Kind): Map<string, Entry> {
    const known = this.#entries.get(entryKey(kind));
    if (known) return known;
    const namespaces = (kind !== CLUSTER_ANALYSIS_TEMPLATE && this.#namespaces) || [EVERYWHERE];
    const entries = new Map(namespaces.map((namespace) => [namespace, this.#start(kind, namespace || undefined)]));
    this.#entries.set(entryKey(kind), entries);
    return entries;
  }

  #start(kind: Kind, namespace: string | undefined): Entry {
    const store = new Store(
      (object, before) => this.#listener.changed(kind, object, before),
      (object) => this.#share.keeps(kind, object),
    );
    const entry: Entry = { store, listed: false, trouble: undefined };
    const onListed = (error: unknown): void => {
      const trouble = error === undefined ? undefined : troubleOf(error);
      const isNews = trouble !== entry.trouble || (!trouble && !entry.listed);
      entry.listed ||= !trouble;
      entry.trouble = trouble;
      if (!isNews) return;
      this.#report(kind, namespace, trouble, error);
      this.#listener.listed(kind);
    };
    this.#informers.push(inform(this.#runtime, { kind, scope: { namespace }, store, onListed }));
    return entry;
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

const entryKey = memoise((kind: Kind) => `${kindKey(kind)}?${kind.hasLabel}`);

function troubleOf(error: unknown): Entry['trouble'] {
  if (hasStatus(error, 404)) return 'missing';
  return hasStatus(error, 403) ? 'forbidden' : 'failing';
}

function isEssential(kind: Kind): boolean {
  return kind === ROLLOUT || kind === REPLICA_SET;
}
