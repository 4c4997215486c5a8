// A shard keeps only the metadata of what it expects to be other shards' business. Nothing rests on that guess: no pass is
// ever given such an object, and one that asks for it begins again once the whole has been read.

import { type Kind, type Ref, refKey, refTo } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { sleep } from '../cluster/clock.ts';
import { messageOf } from './log.ts';
import type { Runtime } from './runtime.ts';
import { Unanswered } from './unanswered.ts';

const PARTIAL = { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata' };
const RETRY_MS = 1000;

export function isPartial({ kind }: KubeObject): boolean {
  return kind === PARTIAL.kind;
}

/** Enough to find it by name, owner or selector, and to tell which of two versions is the later. */
export function partialOf({ metadata }: KubeObject): KubeObject {
  const { namespace, name, uid, resourceVersion, generation, labels, ownerReferences } = metadata;
  return {
    apiVersion: PARTIAL.apiVersion,
    kind: PARTIAL.kind,
    metadata: { namespace, name, uid, resourceVersion, generation, labels, ownerReferences },
  };
}

/** The reads of the objects that passes have asked for and found partial. */
export class Completions {
  readonly #runtime: Runtime;
  readonly #refresh: (ref: Ref) => Promise<void>;
  readonly #underWay = new Map<string, Promise<void>>();

  constructor(runtime: Runtime, refresh: (ref: Ref) => Promise<void>) {
    this.#runtime = runtime;
    this.#refresh = refresh;
  }

  /** Such an object is kept whole whichever way it comes, or one that changes often would always be ahead of the answer. */
  awaits(kind: Kind, object: KubeObject): boolean {
    return this.#underWay.size > 0 && this.#underWay.has(refKey(refTo(kind, object)));
  }

  /** Begins to read them, and gives what to throw meanwhile. */
  begin(kind: Kind, partials: readonly KubeObject[]): Unanswered {
    return new Unanswered(Promise.all(partials.map((each) => this.#read(refTo(kind, each)))).then(() => {}));
  }

  #read(ref: Ref): Promise<void> {
    const { clock, log, signal } = this.#runtime;
    const key = refKey(ref);
    const failed = (error: unknown): Promise<void> => {
      if (!signal.aborted) log.warn({ object: key, error: messageOf(error) }, 'cannot read this object');
      return sleep(clock, RETRY_MS, signal);
    };
    const reading =
      this.#underWay.get(key) ??
      this.#refresh(ref)
        .catch(failed)
        .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, reading);
    return reading;
  }
}
