import { type Kind, kindKey, REPLICA_SET, type Ref, ROLLOUT } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { hasStatus } from '../cluster/port.ts';
import { memoise } from '../core/memoise.ts';
import { inform } from './informer.ts';
import { messageOf } from './log.ts';
import type { Runtime } from './runtime.ts';
import { Store } from './store.ts';

export interface CacheListener {
  changed(kind: Kind, object: KubeObject): void;
  /** The kind has been listed for the first time, or has become readable or unreadable. */
  listed(kind: Kind): void;
}

interface Entry {
  store: Store;
  listed: boolean;
  /** Why the last list failed, if it did so for good. */
  trouble: 'missing' | 'forbidden' | 'failing' | undefined;
}

/** A store for each kind that some Rollout needs. A kind is watched from its first use, so an unused router costs nothing. */
export class Cache {
  readonly #runtime: Runtime;
  readonly #listener: CacheListener;
  readonly #entries = new Map<string, Entry>();
  readonly #informers: Promise<void>[] = [];

  constructor(runtime: Runtime, listener: CacheListener) {
    this.#runtime = runtime;
    this.#listener = listener;
  }

  /** Starts the kind's watch, unless it is running. */
  watch(kind: Kind): void {
    this.#entry(kind);
  }

  store(kind: Kind): Store {
    return this.#entry(kind).store;
  }

  get(ref: Ref): KubeObject | undefined {
    return this.store(ref.kind).get(ref.namespace, ref.name);
  }

  /** A router's kind that is not installed has no objects. Rollouts and ReplicaSets must really have been listed. */
  isReady(kind: Kind): boolean {
    const { listed, trouble } = this.#entry(kind);
    return listed || (trouble !== undefined && !isEssential(kind));
  }

  /** Why the kind cannot be read, and the fix. A kind that was listed once stays readable while its list fails. */
  obstacle(kind: Kind): string | undefined {
    const { listed, trouble } = this.#entry(kind);
    if (trouble === 'forbidden') return `grant Serin get, list and watch on ${kind.plural}`;
    return trouble === 'failing' && !listed
      ? `listing ${kind.plural} keeps failing; the controller's log says why`
      : undefined;
  }

  /** Reads one object past the watch. */
  async refresh(ref: Ref): Promise<void> {
    const known = this.get(ref);
    const live = await this.#runtime.cluster.get(ref);
    const { hasLabel } = ref.kind;
    if (live && hasLabel && !live.metadata.labels?.[hasLabel]) this.store(ref.kind).learnUnwatched(live);
    else if (live) this.store(ref.kind).learn(live);
    else if (known) this.store(ref.kind).bury(known);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#informers);
  }

  #entry(kind: Kind): Entry {
    return this.#entries.get(entryKey(kind)) ?? this.#start(kind);
  }

  #start(kind: Kind): Entry {
    const store = new Store((object) => this.#listener.changed(kind, object));
    const entry: Entry = { store, listed: false, trouble: undefined };
    this.#entries.set(entryKey(kind), entry);
    const onListed = (error: unknown): void => {
      const trouble = error === undefined ? undefined : troubleOf(error);
      const isNews = trouble !== entry.trouble || (!trouble && !entry.listed);
      entry.listed ||= !trouble;
      entry.trouble = trouble;
      if (!isNews) return;
      this.#report(kind, trouble, error);
      this.#listener.listed(kind);
    };
    this.#informers.push(inform(this.#runtime, { kind, store, onListed }));
    return entry;
  }

  #report(kind: Kind, trouble: Entry['trouble'], error: unknown): void {
    const { log } = this.#runtime;
    const fields = { kind: kind.kind, error: trouble && messageOf(error) };
    if (!trouble) log.info(fields, 'watching');
    else if (trouble === 'failing') log.error(fields, 'cannot list this kind');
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
