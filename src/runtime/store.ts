import { controllerOf, type KubeObject, type LabelSelector } from '../api/objects.ts';
import { matches } from '../api/selector.ts';
import type { Listing, WatchEvent } from '../cluster/port.ts';
import { isAfter, versionOf } from '../cluster/resource-version.ts';
import { compacted } from './compact.ts';
import { isPartial } from './partial.ts';

/** `before` is the version that this one replaces. An object that has gone is reported as it last was. */
export type OnChange = (object: KubeObject, before?: KubeObject) => void;

/**
 * The known objects of one kind. They come from a watch, which lags, and from the answers to Serin's own requests, which do
 * not. Whichever arrives first, an object's version never goes backwards and a deleted object never comes back. Only a list
 * overrules that, since etcd may have been restored.
 */
export class Store {
  /** The version up to which the watch has reported every change. */
  position = '0';
  readonly #byNamespace = new Index();
  readonly #byOwner = new Index();
  /** Uids that are known to be gone, though the watch has yet to say so. */
  readonly #buried = new Set<string | undefined>();
  /** While a list is under way: the names of the objects that answers have told of since it began. */
  #learnt: Set<string> | undefined;
  #isDistrusted = false;
  readonly #onChange: OnChange;
  readonly #keeps: (object: KubeObject) => KubeObject | undefined;
  readonly #complete: ((partials: KubeObject[]) => Error) | undefined;

  /** A read that meets partial objects throws what `complete` gives. */
  constructor(
    onChange: OnChange,
    keeps = (object: KubeObject): KubeObject | undefined => object,
    complete?: (partials: KubeObject[]) => Error,
  ) {
    this.#onChange = onChange;
    this.#keeps = keeps;
    this.#complete = complete;
  }

  /** Whether etcd is known to have been restored since the last list. */
  get isDistrusted(): boolean {
    return this.#isDistrusted;
  }

  /** Nothing that it holds will outlast the next list. */
  distrust(): void {
    this.#isDistrusted = true;
  }

  get(namespace: string, name: string): KubeObject | undefined {
    const object = this.peek(namespace, name);
    return object && this.#whole([object])[0];
  }

  /** The object may be partial. */
  peek(namespace: string, name: string): KubeObject | undefined {
    return this.#byNamespace.get(namespace)?.get(name);
  }

  /** Some may be partial. */
  all(): KubeObject[] {
    return [...this.#byNamespace.values()].flatMap((objects) => [...objects.values()]);
  }

  inNamespace(namespace: string, selector?: LabelSelector): KubeObject[] {
    const all = [...(this.#byNamespace.get(namespace)?.values() ?? [])];
    return this.#whole(selector ? all.filter(({ metadata }) => matches(selector, metadata.labels)) : all);
  }

  /** With no uid, those that have no owner. */
  ownedBy(namespace: string, uid: string | undefined): KubeObject[] {
    return this.#whole([...(this.#byOwner.get(`${namespace}/${uid}`)?.values() ?? [])]);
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

  /** Called before a list is asked for, which then has the last word on all that is known so far. */
  beginList(): void {
    this.#learnt = new Set();
  }

  /** Takes a fresh list, and keeps what Serin has learnt since it began. True if it is the first sign of a restore. */
  replace(listing: Listing<KubeObject>): boolean {
    const { items, resourceVersion } = listing;
    const isFirstSign = !this.#isDistrusted && this.#goesBack(listing);
    const learnt = isFirstSign || this.#isDistrusted ? undefined : this.#learnt;
    const isLearnt = (object: KubeObject): boolean => learnt?.has(nameOf(object)) === true;
    // An answer that the list has reached may be from before a restore, and the list has the last word on it too.
    const isNewer = (object: KubeObject): boolean => isLearnt(object) && isAfter(versionOf(object), resourceVersion);
    const listed = new Map(items.map((item) => [item.metadata.uid, item]));
    for (const object of this.all()) if (!isNewer(object) && !listed.has(object.metadata.uid)) this.#remove(object);
    for (const uid of this.#buried) {
      const item = listed.get(uid);
      if (!item || !(isLearnt(item) || item.metadata.deletionTimestamp)) this.#buried.delete(uid);
    }
    // After a restore, versions are given out a second time. So an equal version is no proof of an equal object.
    for (const item of items) {
      const known = this.#known(item);
      if (!this.#buried.has(item.metadata.uid) && !(known && isNewer(known)) && !isSame(item, known)) this.#put(item);
    }
    this.position = resourceVersion;
    this.#learnt = undefined;
    this.#isDistrusted = false;
    return isFirstSign;
  }

  /**
   * Called before one object is read. The result says whether the answer is one that only a restored etcd could give: it is
   * older than what was known, or it is a change that the watch would have reported.
   */
  expect(namespace: string, name: string): (live: KubeObject, isWatched: boolean) => boolean {
    const { position } = this;
    const known = this.peek(namespace, name);
    return (live, isWatched) => {
      if (known && precedes(live, known)) return true;
      if (!isWatched || isAfter(versionOf(live), position) || live.metadata.deletionTimestamp) return false;
      return known ? versionOf(known) !== versionOf(live) : this.#keeps(live) !== undefined;
    };
  }

  /** Whether only a restored etcd could report this change: it has a later version, and is of an object that came earlier. */
  isContradictedBy(event: WatchEvent<KubeObject>): boolean {
    if (event.type !== 'MODIFIED') return false;
    const [{ object }, known] = [event, this.#known(event.object)];
    if (!known || !isAfter(versionOf(object), versionOf(known))) return false;
    // The watch would have reported the creation of a namesake before any change to it.
    return object.metadata.uid !== known.metadata.uid || precedes(object, known);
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
    if (isAfter(versionOf(object), this.position) || this.#completes(object)) this.learnUnwatched(object);
  }

  /** Takes an object that the watch does not select, and so will never report. The next list drops it. */
  learnUnwatched(object: KubeObject): void {
    this.#learnt?.add(nameOf(object));
    this.#offer(object);
  }

  /** Takes a request's word that the object is gone. */
  bury(object: KubeObject): void {
    const known = this.#known(object);
    if (!known || known.metadata.uid !== object.metadata.uid) return;
    this.#learnt?.add(nameOf(object));
    this.#buried.add(object.metadata.uid);
    this.#remove(known);
  }

  #goesBack({ items, resourceVersion }: Listing<KubeObject>): boolean {
    if (isAfter(this.position, resourceVersion)) return true;
    return items.some((item) => {
      const known = this.#known(item);
      return known !== undefined && !this.#learnt?.has(nameOf(item)) && precedes(item, known);
    });
  }

  #known({ metadata }: KubeObject): KubeObject | undefined {
    return this.peek(metadata.namespace ?? '', metadata.name);
  }

  #whole(objects: KubeObject[]): KubeObject[] {
    if (this.#complete && objects.some(isPartial)) throw this.#complete(objects.filter(isPartial));
    return objects;
  }

  #completes(object: KubeObject): boolean {
    const known = this.#known(object);
    return known !== undefined && isPartial(known) && versionOf(known) === versionOf(object);
  }

  #isNews(object: KubeObject): boolean {
    const known = this.#known(object);
    return !this.#buried.has(object.metadata.uid) && (!known || isAfter(versionOf(object), versionOf(known)));
  }

  #offer(object: KubeObject): void {
    if (!this.#isNews(object) && !this.#completes(object)) return;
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

function nameOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/** The sieve has given an item each part that the known object has too. A list and a watch order the parts differently. */
function isSame(item: object, known: object = {}): boolean {
  const [parts, others] = [Object.entries(item), new Map(Object.entries(known))];
  return parts.length === others.size && parts.every(([key, part]) => others.get(key) === part);
}

/** Whether an object that was read later is the older one. */
function precedes(later: KubeObject, earlier: KubeObject): boolean {
  const { uid, generation = 0 } = earlier.metadata;
  const hasFewerGenerations = later.metadata.uid === uid && (later.metadata.generation ?? 0) < generation;
  return hasFewerGenerations || isAfter(versionOf(earlier), versionOf(later));
}
