import type { Kind, Ref } from '../api/kinds.ts';
import type { Decision } from '../core/report/decision.ts';
import type { Dependencies } from './dependencies.ts';
import type { Outcome } from './queue.ts';

/**
 * A kind whose objects each get a reconciler. It has a pass whenever its object changes, or one that the object controls
 * in a watched kind, or whatever the last pass noted in `dependencies.reads` (as `viewOf` does).
 */
export interface KindController {
  kind: Kind;
  reconcilerFor(assignment: Assignment): ObjectReconciler;
}

/** One object, for as long as it exists and has this controller's instance id. */
export interface Assignment {
  /** Its key in the queue and in `dependencies.reads`. */
  key: string;
  ref: Ref;
  dependencies: Dependencies;
  /** Asks for another pass. */
  wake(): void;
}

export interface ObjectReconciler {
  /** Never called while an earlier pass is under way. The object is in the cache. */
  pass(urgent: boolean, departure?: Decision): Promise<Outcome>;
  /** The object, or one that it controls, has changed. A pass follows, but may have to wait. */
  changed?(): void;
  /** There will be no more passes. */
  stop?(): void;
}

/** Watches the kinds, and says whether all can be read yet. If not, the key gets another pass when that changes. */
export function kindsAreReady({ cache, reads }: Dependencies, key: string, kinds: readonly Kind[]): boolean {
  for (const kind of kinds) {
    cache.watch(kind);
    reads.noteKind(key, kind);
  }
  const namespace = key.slice(0, key.indexOf('/'));
  return kinds.every((kind) => cache.isReady(kind, namespace));
}
