import { type Kind, kindKey, type Ref, refKey, refTo } from '../api/kinds.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';

/** Which Rollouts to look at again when something changes: those whose last pass read it, or found it missing. */
export class ReadTracker {
  readonly #readers = new Map<string, Set<string>>();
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

  noteList(rollout: string, kind: Kind, namespace: string): void {
    this.#note(rollout, refKey({ kind, namespace, name: '' }));
  }

  noteOwned(rollout: string, kind: Kind, namespace: string, uid: string | undefined): void {
    this.#note(rollout, refKey({ kind, namespace, name: `/${uid}` }));
  }

  /** An interest in whether the kind can be read at all. */
  noteKind(rollout: string, kind: Kind): void {
    this.#note(rollout, kindKey(kind));
  }

  inObject(kind: Kind, object: KubeObject): string[] {
    const ref = refTo(kind, object);
    const names = [ref.name, '', `/${controllerOf(object)?.uid}`];
    return names.flatMap((name) => [...(this.#readers.get(refKey({ ...ref, name })) ?? [])]);
  }

  inKind(kind: Kind): string[] {
    return [...(this.#readers.get(kindKey(kind)) ?? [])];
  }

  #note(rollout: string, topic: string): void {
    this.#readers.set(topic, (this.#readers.get(topic) ?? new Set<string>()).add(rollout));
    this.#topics.set(rollout, (this.#topics.get(rollout) ?? new Set<string>()).add(topic));
  }
}
