import { controllerOf, type KubeObject } from '../api/objects.ts';
import type { Listing, WatchEvent } from '../cluster/port.ts';
import { compacted } from './compact.ts';

/** `before` is the version that this one replaces. An object that has gone is reported as it last was. */
export type OnChange = (object: KubeObject, before?: KubeObject) => void;

/**
 * The known objects of one kind. They come from a watch, which lags, and from the answers to Serin's own requests, which do
 * not. Whichever arrives first, an object's version never goes backwards and a deleted object never comes back.
 */
export class Store {
  /** The version up to which the watch has reported every change. */
  position = '0';
  readonly #byNamespace = new Index();
  readonly #byOwner = new Index();
  /** Uids that are known to be gone, though the watch has yet to say so. */
  readonly #buried = new Set<string | undefined>();
  readonly #onChange: OnChange;
  readonly #keeps: (object: KubeObject) => KubeObject | undefined;

  constructor(onChange: OnChange, keeps = (object: KubeObject): KubeObject | undefined => object) {
    this.#onChange = onChange;
    this.#keeps = keeps;
  }

  get(namespace: string, name: string): KubeObject | undefined {
    return this.#byNamespace.get(namespace)?.get(name);
  }

  all(): KubeObject[] {
    return [...this.#byNamespace.values()].flatMap((objects) => [...objects.values()]);
  }

  inNamespace(namespace: string): KubeObject[] {
    return [...(this.#byNamespace.get(namespace)?.values() ?? [])];
  }

  /** With no uid, those that have no owner. */
  ownedBy(namespace: string, uid: string | undefined): KubeObject[] {
    return [...(this.#byOwner.get(`${namespace}/${uid}`)?.values() ?? [])];
  }

  /** What to keep of each item of one list, for `replace`. Lists are in order of name, so siblings come together. */
  sieve(): (item: KubeObject) => KubeObject | undefined {
    let last: KubeObject | undefined;
    return (item) => {
      const kept = this.#keeps(item);
      if (!kept) return undefined;
      const sibling = last && controllerOf(item) && ownerKey(last) === ownerKey(item) ? last : undefined;
      last = compacted(kept, this.#known(item) ?? sibling);
      return last;
    };
  }

  /** Takes a fresh list. What Serin has learnt since the list was made is kept. */
  replace({ items, resourceVersion }: Listing<KubeObject>): void {
    const listed = new Set(items.map((item) => item.metadata.uid));
    // Versions go backwards only when etcd is restored from a backup, and then nothing remembered is true.
    const restored = isAfter(this.position, resourceVersion);
    for (const object of this.all()) {
      if (restored || !(listed.has(object.metadata.uid) || isAfter(versionOf(object), resourceVersion)))
        this.#remove(object);
    }
    for (const uid of this.#buried) if (restored || !listed.has(uid)) this.#buried.delete(uid);
    for (const item of items) if (this.#isNews(item)) this.#put(item);
    this.position = resourceVersion;
  }

  apply(event: WatchEvent<KubeObject>): void {
    this.position = event.type === 'BOOKMARK' ? event.resourceVersion : versionOf(event.object);
    if (event.type === 'ADDED' || event.type === 'MODIFIED') this.#offer(event.object);
    if (event.type !== 'DELETED') return;
    this.#buried.delete(event.object.metadata.uid);
    const known = this.#known(event.object);
    if (known && known.metadata.uid === event.object.metadata.uid) this.#remove(known);
  }

  /** Takes an object from the answer to a request. If the watch is past it, the store has it already or has seen it go. */
  learn(object: KubeObject): void {
    if (isAfter(versionOf(object), this.position)) this.#offer(object);
  }

  /** Takes an object that the watch does not select, and so will never report. The next list drops it. */
  learnUnwatched(object: KubeObject): void {
    this.#offer(object);
  }

  /** Takes a request's word that the object is gone. */
  bury(object: KubeObject): void {
    const known = this.#known(object);
    if (!known || known.metadata.uid !== object.metadata.uid) return;
    this.#buried.add(object.metadata.uid);
    this.#remove(known);
  }

  #known({ metadata }: KubeObject): KubeObject | undefined {
    return this.get(metadata.namespace ?? '', metadata.name);
  }

  #isNews(object: KubeObject): boolean {
    const known = this.#known(object);
    return !this.#buried.has(object.metadata.uid) && (!known || isAfter(versionOf(object), versionOf(known)));
  }

  #offer(object: KubeObject): void {
    if (!this.#isNews(object)) return;
    const known = this.#known(object);
    const kept = this.#keeps(object);
    if (kept) this.#put(compacted(kept, known ?? this.#siblingOf(object)));
    else if (known) this.#remove(known);
  }

  #siblingOf(object: KubeObject): KubeObject | undefined {
    return controllerOf(object) && this.#byOwner.get(ownerKey(object))?.values().next().value;
  }

  #put(object: KubeObject): void {
    const known = this.#known(object);
    if (known && ownerKey(known) !== ownerKey(object)) this.#remove(known);
    this.#byNamespace.file(object.metadata.namespace ?? '', object);
    this.#byOwner.file(ownerKey(object), object);
    this.#onChange(object, known);
  }

  #remove(object: KubeObject): void {
    this.#byNamespace.unfile(object.metadata.namespace ?? '', object);
    this.#byOwner.unfile(ownerKey(object), object);
    this.#onChange(object);
  }
}

/** Objects by some key, and then by name. */
class Index extends Map<string, Map<string, KubeObject>> {
  file(key: string, object: KubeObject): void {
    this.set(key, (this.get(key) ?? new Map()).set(object.metadata.name, object));
  }

  unfile(key: string, object: KubeObject): void {
    this.get(key)?.delete(object.metadata.name);
    if (this.get(key)?.size === 0) this.delete(key);
  }
}

function ownerKey(object: KubeObject): string {
  return `${object.metadata.namespace}/${controllerOf(object)?.uid}`;
}

export function versionOf(object: KubeObject): string {
  return object.metadata.resourceVersion ?? '0';
}

/** The versions of one kind are decimal numbers of any length, in the order of the writes. */
export function isAfter(a: string, b: string): boolean {
  return a.length === b.length ? a > b : a.length > b.length;
}
