import { describeRef, type Kind, type Ref, refKey, refTo } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Snapshot } from '../core/model/snapshot.ts';
import { UnusableObject } from '../routers/router.ts';
import type { Workload } from '../workloads/workload.ts';
import type { Cache } from './cache.ts';
import type { ReadTracker } from './read-tracker.ts';

/** A Snapshot's view of the cache. Whatever a pass reads through it, a later change of which brings another pass. */
export interface View
  extends Pick<Snapshot, 'workload' | 'children' | 'canRead' | 'obstacle' | 'get' | 'list' | 'ownedBy'> {
  read: Ref[];
}

export function viewOf(cache: Cache, reads: ReadTracker, key: string, rollout: KubeObject, workload: Workload): View {
  const read: Ref[] = [];
  const namespace = rollout.metadata.namespace ?? '';
  const noted = (kind: Kind, objects: KubeObject[]): KubeObject[] => {
    for (const object of objects) read.push(refTo(kind, object));
    return objects;
  };
  const mustBeReadable = (ref: Ref, what: string): void => {
    const obstacle = cache.obstacle(ref.kind, ref.namespace);
    if (obstacle) throw new UnusableObject(ref, `${what} cannot be read: ${obstacle}`);
  };
  const owner = workload.ownerOf(rollout);
  // A change to what the subject itself controls brings a pass in any case.
  if (owner && owner !== rollout) reads.noteOwned(key, workload.kind, namespace, owner.metadata.uid);
  return {
    read,
    workload,
    children: owner ? cache.store(workload.kind, namespace).ownedBy(namespace, owner.metadata.uid) : [],
    canRead: (kind) => !cache.obstacle(kind, namespace),
    obstacle: (kind) => cache.obstacle(kind, namespace),
    get(ref) {
      // A selector that finds no route is reported as a Ref with no name, which would stand for the whole list.
      if (ref.name) reads.noteObject(key, ref);
      mustBeReadable(ref, describeRef(ref));
      read.push(ref);
      return cache.get(ref);
    },
    list(kind, within, isOwn) {
      reads.noteList(key, kind, within, isOwn);
      mustBeReadable({ kind, namespace: within, name: '' }, `${kind.kind}s`);
      // All count as read, since the journal may tell of a move on one that a lagging cache does not show as the Rollout's own.
      const all = noted(kind, cache.store(kind, within).inNamespace(within));
      return isOwn ? all.filter(isOwn) : all;
    },
    ownedBy(kind, owner) {
      reads.noteOwned(key, kind, namespace, owner?.metadata.uid);
      mustBeReadable({ kind, namespace, name: '' }, `${kind.kind}s`);
      return noted(kind, cache.store(kind, namespace).ownedBy(namespace, owner?.metadata.uid));
    },
  };
}

/** When this controller first saw each of one Rollout's traffic stamps. */
export class Sightings {
  readonly #stamps = new Map<string, { text: string; seenAt: number }>();

  seenAt(ref: Ref, { to, at }: { to: string; at: number }, now: number): number {
    const text = `${to}@${at}`;
    const last = this.#stamps.get(refKey(ref));
    const seenAt = last?.text === text ? Math.min(last.seenAt, now) : now;
    this.#stamps.set(refKey(ref), { text, seenAt });
    return seenAt;
  }
}
