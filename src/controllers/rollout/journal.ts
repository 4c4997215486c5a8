// A write's precondition guards only its own object, yet its safety rests on others: one ReplicaSet may grow because another
// has not. So the status, which is saved first and has a precondition too, lists each move with the version that it replaces.
// Whoever decides next, this controller or another, can then tell a move that it has not seen, or that may still land.

import { IN_PLACE_DEPLOYMENT, POD, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { COPY } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import { isAfter, versionOf } from '../../cluster/resource-version.ts';
import type { Write } from '../../core/gate/gate.ts';
import type { Decision } from '../../core/report/decision.ts';
import type { Cache } from '../../runtime/cache.ts';
import type { Committed } from '../../runtime/commit.ts';
import type { Executor } from '../../runtime/executor.ts';
import type { View } from '../../runtime/view.ts';

type Entry = NonNullable<Memory['journal']>[number];

/** The version that a creation replaces. */
const NONE = '0';
/** Several updates' worth. Only a controller that has missed them all could be misled by the loss of an older entry. */
const LENGTH = 32;
/** No write is under way for longer. */
const LONGEST_REQUEST_MS = 30_000;

/** The Decision with its moves added to the journal in its status. */
export function withJournal(decision: Decision): Decision {
  const added = decision.chains.flat().flatMap((write) => (isMove(write) ? [entryFor(write)] : []));
  const { serin } = decision.status;
  const earlier = serin?.journal ?? [];
  if (added.every((entry) => earlier.some((other) => idOf(other) === idOf(entry)))) return decision;
  const kept = earlier.filter((entry) => !added.some(({ object }) => object === entry.object));
  const journal = [...kept, ...added].slice(-Math.max(LENGTH, added.length));
  return { ...decision, status: { ...decision.status, serin: { ...serin, journal } } };
}

/**
 * - `answered`: this controller sent it and had an answer, or never sent it. It is not under way, but may have landed.
 * - `void`: it left no trace and never will.
 * - `suspectSince`: it may be under way, and fencing it off has failed since then.
 */
type Knowledge = 'answered' | 'void' | { suspectSince: number };

/** What one controller knows of the moves in one Rollout's journal. */
export class Journal {
  readonly #cache: Cache;
  readonly #executor: Executor;
  readonly #knowledge = new Map<string, Knowledge>();
  #restores: number;

  constructor(cache: Cache, executor: Executor) {
    this.#cache = cache;
    this.#executor = executor;
    this.#restores = cache.restores;
  }

  /** Takes the outcome of this controller's own moves. */
  note({ saved, unanswered }: Committed, { chains }: Decision): void {
    // If the status was not saved, the same entries in it would be another controller's.
    for (const write of saved ? chains.flat().filter(isMove) : []) {
      if (unanswered.includes(write)) this.#knowledge.delete(idOf(entryFor(write)));
      else this.#knowledge.set(idOf(entryFor(write)), 'answered');
    }
  }

  /** The moves are in the saved status, and this controller has kept them back. One that it sent before stays as it was. */
  noteUnsent(before: RolloutStatus | undefined, { chains }: Decision): void {
    const earlier = new Set(before?.serin?.journal?.map(idOf));
    for (const id of chains.flat().filter(isMove).map(entryFor).map(idOf))
      if (!earlier.has(id)) this.#knowledge.set(id, 'void');
  }

  /**
   * Settles every move that the cache does not show, on the Rollout's ReplicaSets and the objects that a pass has read.
   * True if there was one, in which case the pass must decide again.
   */
  async catchUp(rollout: KubeObject, { workload, read }: View, now: number): Promise<boolean> {
    const entries = (rollout.status as RolloutStatus | undefined)?.serin?.journal ?? [];
    // A restore undoes fences, and gives the same versions out again.
    if (this.#restores !== this.#cache.restores) this.#knowledge.clear();
    this.#restores = this.#cache.restores;
    for (const id of this.#knowledge.keys())
      if (!entries.some((entry) => idOf(entry) === id)) this.#knowledge.delete(id);
    const refs = new Map(read.map((ref) => [nameOf(ref), ref]));
    let found = false;
    for (const entry of entries) {
      const replicaSet = {
        kind: workload.kind,
        namespace: rollout.metadata.namespace ?? '',
        name: entry.object.split('/')[2] ?? '',
      };
      const ref = refs.get(entry.object) ?? (nameOf(replicaSet) === entry.object ? replicaSet : undefined);
      if (!ref || this.#knowledge.get(idOf(entry)) === 'void' || this.#isPast(ref, entry)) continue;
      found = true;
      await this.#cache.refresh(ref);
      await this.#fenceOff(ref, entry, now);
      this.#knowledge.set(idOf(entry), 'void');
    }
    return found;
  }

  #isPast(ref: Ref, { version }: Entry): boolean {
    const cached = this.#cache.get(ref);
    if (cached) return isAfter(versionOf(cached), version);
    // An object that the watch has seen, and that is absent now, has been deleted.
    return version !== NONE && !isAfter(version, this.#cache.store(ref.kind, ref.namespace).position);
  }

  /** A creation has no version to move on, and needs no fence: it carries no pods or traffic. */
  async #fenceOff(ref: Ref, entry: Entry, now: number): Promise<void> {
    const known = this.#knowledge.get(idOf(entry)) ?? { suspectSince: now };
    if (typeof known === 'string' || this.#cache.get(ref)?.metadata.resourceVersion !== entry.version) return;
    this.#knowledge.set(idOf(entry), known);
    try {
      await this.#executor.fence(ref, entry.version);
    } catch (error) {
      // An object that takes no writes at all must not stop the Rollout for good.
      if (now - known.suspectSince < LONGEST_REQUEST_MS) throw error;
    }
  }
}

/** No promise rests on the Rollout's annotations, a pod's metadata, a Deployment's status or the owner of a field. */
function isMove(write: Write): boolean {
  const { ref, verb } = write;
  if (verb === 'patch' && (write.patch as Partial<KubeObject>).metadata?.managedFields) return false;
  // A copy that lands late is merely one too many, and a template's worth of them would push other entries out.
  if (verb === 'create' && ref.kind.hasLabel === COPY) return false;
  return ref.kind !== ROLLOUT && ref.kind !== IN_PLACE_DEPLOYMENT && (ref.kind.kind !== POD.kind || verb !== 'patch');
}

function entryFor(write: Write): Entry {
  return { object: nameOf(write.ref), version: write.verb === 'create' ? NONE : write.resourceVersion };
}

function nameOf({ kind, namespace, name }: Ref): string {
  return `${kind.kind}/${namespace}/${name}`;
}

function idOf({ object, version }: Entry): string {
  return `${object}@${version}`;
}
