import { describeRef, type Kind, kindKey, POD, type Ref, refTo } from '../../api/kinds.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import type { Clock } from '../clock.ts';
import { ApiError, type Scope } from '../port.ts';
import {
  admitDeletion,
  admitNew,
  admitPatch,
  type Cascade,
  checkPreconditions,
  type Preconditions,
} from './admission.ts';

/** One write. A creation has no `before`, and a deletion no `after`. */
export interface Change {
  kind: Kind;
  before: KubeObject | undefined;
  after: KubeObject | undefined;
  /** The store's version after the write. Each write adds one. */
  version: number;
  /** It is no write, but a difference that the restore of a snapshot has made. Its version is the snapshot's. */
  isRestore?: true;
}

/** Every object at one moment, by kind and then by namespace and name, as in a snapshot of etcd. */
export interface EtcdSnapshot {
  version: number;
  tables: ReadonlyMap<string, ReadonlyMap<string, KubeObject>>;
}

export type ChangeListener = (change: Change) => void;

/**
 * The objects of a cluster, read and written synchronously with the Kubernetes API's semantics. Nothing is copied on
 * the way in or out, so nobody may mutate an object that has been here. A refusal throws an ApiError.
 */
export class Store {
  readonly #clock: Clock;
  readonly #tables = new Map<string, Map<string, KubeObject>>();
  readonly #tableOfKind = new WeakMap<Kind, Map<string, KubeObject>>();
  readonly #kinds = new Map<string, Kind>();
  #listeners: readonly ChangeListener[] = [];
  readonly #unannounced: Change[] = [];
  #version = 1;
  /** How many versions restores have taken back. Counting them in keeps every uid new. */
  #undone = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get version(): number {
    return this.#version;
  }

  get<T extends KubeObject>(ref: Ref): T | undefined {
    return this.#table(ref.kind).get(keyOf(ref)) as T | undefined;
  }

  /** In order of creation. */
  list<T extends KubeObject>(kind: Kind, scope: Scope = {}): T[] {
    const items: T[] = [];
    for (const object of this.#table(kind).values()) if (inScope(object, scope)) items.push(object as T);
    return items;
  }

  /** `createdAt` backdates the object. */
  create<T extends KubeObject>(kind: Kind, object: T, createdAt: number = this.#clock.now()): T {
    const ref = refTo(kind, object);
    if (this.get(ref)) throw new ApiError(409, `${describeRef(ref)} already exists`);
    const uid = `00000000-0000-4000-8000-${String(this.#version + this.#undone + 1).padStart(12, '0')}`;
    return this.#save(ref, undefined, admitNew(kind, object, uid, createdAt)) as T;
  }

  /** Takes an object from another cluster as it is, as from a backup. Only its resourceVersion is new. */
  restore(kind: Kind, object: KubeObject): void {
    // Going on from the other's versions keeps uids apart, and a journal true. Some API servers' are too large to count from.
    const version = Number(object.metadata.resourceVersion);
    if (version > this.#version && Number.isSafeInteger(2 * version)) this.#version = version;
    this.#save(refTo(kind, object), undefined, object);
  }

  snapshot(): EtcdSnapshot {
    return { version: this.#version, tables: new Map([...this.#tables].map(([key, table]) => [key, new Map(table)])) };
  }

  /**
   * Puts the objects and the version back, and tells the listeners each difference. The pods go on running meanwhile, so
   * their objects stay as they are, and are written again as by their kubelets.
   */
  rewind({ version, tables }: EtcdSnapshot): void {
    this.#undone += Math.max(0, this.#version - version);
    this.#version = version;
    const changes: Change[] = [];
    for (const [key, kind] of this.#kinds) {
      if (sameKind(kind, POD)) continue;
      const table = this.#table(kind);
      const [present, saved] = [new Map(table), tables.get(key) ?? new Map<string, KubeObject>()];
      table.clear();
      for (const [name, object] of saved) table.set(name, object);
      for (const name of new Set([...present.keys(), ...saved.keys()])) {
        const [before, after] = [present.get(name), saved.get(name)];
        const change = { kind, before, after, version, isRestore: true } as const;
        if (before && after && before.metadata.uid !== after.metadata.uid)
          changes.push({ ...change, after: undefined }, { ...change, before: undefined });
        else if (before !== after) changes.push(change);
      }
    }
    for (const change of changes) this.#announce(change);
    for (const pod of this.list(POD)) this.#save(refTo(POD, pod), pod, pod);
  }

  patch<T extends KubeObject>(ref: Ref, patch: MergePatch, subresource?: 'status'): T {
    const before = this.#existing(ref);
    const after = admitPatch(ref, before, patch, subresource);
    if (after === before) return before as T;
    if (!after.metadata.deletionTimestamp || after.metadata.finalizers) return this.#save(ref, before, after) as T;
    // The write that takes the last finalizer off is never stored, so its answer has the old resourceVersion.
    this.#remove(ref, before);
    return after as T;
  }

  /** An object with finalizers only gets a deletionTimestamp, and goes with the last of them. */
  delete(ref: Ref, preconditions: Preconditions = {}, cascade: Cascade = 'background'): void {
    const before = this.#existing(ref);
    checkPreconditions(ref, before, preconditions);
    const after = admitDeletion(before, cascade, this.#clock.now());
    if (!after) this.#remove(ref, before);
    else if (after !== before) this.#save(ref, before, after);
  }

  /**
   * Calls the listener during each write, once it is stored, until the returned function is called. A listener may
   * write; all hear of that after all have heard of the first. What a listener throws reaches the writer.
   */
  onChange(listener: ChangeListener): () => void {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  #existing(ref: Ref): KubeObject {
    const object = this.get(ref);
    if (!object) throw new ApiError(404, `${describeRef(ref)} not found`);
    return object;
  }

  #save(ref: Ref, before: KubeObject | undefined, object: KubeObject): KubeObject {
    const version = ++this.#version;
    const after = { ...object, metadata: { ...object.metadata, resourceVersion: String(version) } };
    this.#table(ref.kind).set(keyOf(ref), after);
    this.#announce({ kind: ref.kind, before, after, version });
    return after;
  }

  #remove(ref: Ref, before: KubeObject): void {
    this.#table(ref.kind).delete(keyOf(ref));
    this.#announce({ kind: ref.kind, before, after: undefined, version: ++this.#version });
  }

  #announce(change: Change): void {
    if (this.#unannounced.push(change) > 1) return;
    try {
      for (const next of this.#unannounced) for (const listener of this.#listeners) listener(next);
    } finally {
      this.#unannounced.length = 0;
    }
  }

  #table(kind: Kind): Map<string, KubeObject> {
    let table = this.#tableOfKind.get(kind);
    if (table) return table;
    table = this.#tables.get(kindKey(kind)) ?? new Map<string, KubeObject>();
    this.#tables.set(kindKey(kind), table);
    this.#kinds.set(kindKey(kind), kind);
    this.#tableOfKind.set(kind, table);
    return table;
  }
}

export function inScope({ metadata }: KubeObject, { namespace, hasLabel, selector, name }: Scope): boolean {
  return (
    (!namespace || metadata.namespace === namespace) &&
    (!hasLabel || metadata.labels?.[hasLabel] !== undefined) &&
    (!selector || matches(selector, metadata.labels)) &&
    (name === undefined || metadata.name === name)
  );
}

export function sameKind(a: Kind, b: Kind): boolean {
  return a.plural === b.plural && a.apiVersion === b.apiVersion;
}

function keyOf({ namespace, name }: Ref): string {
  return `${namespace}/${name}`;
}
