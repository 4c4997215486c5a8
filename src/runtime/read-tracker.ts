import { type Kind, kindKey, type Ref, refKey, refTo } from '../api/kinds.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import { isPartial } from './partial.ts';

type IsOwn = (object: KubeObject) => boolean;

const EVERY_OBJECT: readonly IsOwn[] = [() => true];

/** Which Rollouts to look at again when something changes: those whose last pass read it, or found it missing. */
export class ReadTracker {
  /** By topic, and then by Rollout. An object concerns the Rollout if it passes any of the tests. */
  readonly #readers = new Map<string, Map<string, readonly IsOwn[]>>();
  readonly #topics = new Map<string, Set<string>>();

  /** Called as a pass begins, which then notes what it reads. */
  forget(rollout: string): void {
    for (const topic of this.#topics.get(rollout) ?? []) {
      this.#readers.get(topic)?.delete(rollout);
      if (this.#readers.get(topic)?.size === 0) this.#readers.delete(topic);
    }
    this.#topics.delete(rollout);
  }

  noteObject(rollout: string, ref: Ref): void {
    this.#note(rollout, refKey(ref));
  }

  /** Given `isOwn`, the pass must make no use of the other objects, since a change to those brings no pass. */
  noteList(rollout: string, kind: Kind, namespace: string, isOwn?: IsOwn): void {
    this.#note(rollout, refKey({ kind, namespace, name: '' }), isOwn);
  }

  noteOwned(rollout: string, kind: Kind, namespace: string, uid: string | undefined): void {
    this.#note(rollout, refKey({ kind, namespace, name: `/${uid}` }));
  }

  /** An interest in whether the kind can be read at all. */
  noteKind(rollout: string, kind: Kind): void {
    this.#note(rollout, kindKey(kind));
  }

  /** `before` is the version that the object replaces, which may have been a Rollout's own though this one is not. */
  inObject(kind: Kind, object: KubeObject, before: KubeObject | undefined): string[] {
    const ref = refTo(kind, object);
    const names = [ref.name, '', `/${controllerOf(object)?.uid}`];
    const isOrWasOwn = (isOwn: IsOwn): boolean =>
      isPartial(object) || isOwn(object) || (before !== undefined && !isPartial(before) && isOwn(before));
    return names
      .flatMap((name) => [...(this.#readers.get(refKey({ ...ref, name })) ?? [])])
      .filter(([, tests]) => tests.some(isOrWasOwn))
      .map(([rollout]) => rollout);
  }

  inKind(kind: Kind): string[] {
    return [...(this.#readers.get(kindKey(kind))?.keys() ?? [])];
  }

  #note(rollout: string, topic: string, isOwn?: IsOwn): void {
    const readers = this.#readers.get(topic) ?? new Map<string, readonly IsOwn[]>();
    this.#readers.set(topic, readers.set(rollout, isOwn ? [...(readers.get(rollout) ?? []), isOwn] : EVERY_OBJECT));
    this.#topics.set(rollout, (this.#topics.get(rollout) ?? new Set<string>()).add(topic));
  }
}
