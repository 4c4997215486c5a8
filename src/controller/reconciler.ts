import { describeRef, REPLICA_SET, type Ref, refKey, refTo } from '../api/kinds.ts';
import { diff } from '../api/merge-patch.ts';
import type { KubeObject, ReplicaSet } from '../api/objects.ts';
import { ApiError, hasStatus } from '../cluster/port.ts';
import { type Options, type Snapshot, warningEvent } from '../core/decision.ts';
import { decide, kindsRead } from '../core/rollout/decide.ts';
import { UnusableObject } from '../routers/router.ts';
import type { Cache } from './cache.ts';
import type { Executor, Failure } from './executor.ts';
import type { Interests } from './interests.ts';
import { Journal, withJournal } from './journal.ts';
import { messageOf } from './log.ts';
import type { Probes } from './probes/probes.ts';
import type { Outcome } from './queue.ts';
import type { Recorder } from './recorder.ts';
import type { Runtime } from './runtime.ts';

/** What all reconcilers share. */
export interface Machinery {
  runtime: Runtime;
  options: Options;
  cache: Cache;
  interests: Interests;
  executor: Executor;
  recorder: Recorder;
}

const LONGEST_FAILURE = 500;

/** Runs the passes of one Rollout. Nothing that it remembers is needed for safety: losing it only makes a wait longer. */
export class Reconciler {
  readonly #key: string;
  readonly #ref: Ref;
  readonly #machinery: Machinery;
  readonly #probes: Probes;
  readonly #stamps = new Map<string, { text: string; seenAt: number }>();
  readonly #journal: Journal;
  #failure: { key: string; message: string } | undefined;

  constructor(key: string, ref: Ref, machinery: Machinery, probes: Probes) {
    this.#key = key;
    this.#ref = ref;
    this.#machinery = machinery;
    this.#probes = probes;
    this.#journal = new Journal(machinery.cache, machinery.executor);
  }

  async pass(): Promise<Outcome> {
    const { runtime, cache, interests, executor } = this.#machinery;
    interests.forget(this.#key);
    const rollout = cache.get(this.#ref);
    if (!rollout || rollout.metadata.deletionTimestamp) return {};
    const kinds = [REPLICA_SET, ...kindsRead(rollout)];
    for (const kind of kinds) {
      cache.watch(kind);
      interests.noteKind(this.#key, kind);
    }
    if (!kinds.every((kind) => cache.isReady(kind))) return {};

    const read: Ref[] = [];
    const decision = withJournal(decide(this.#snapshot(rollout, read)));
    if (decision.assumesAbsent && (await this.#turnsUp(decision.assumesAbsent))) return {};
    const writes = decision.chains.length > 0 || diff(rollout.status ?? {}, decision.status) !== undefined;
    if (writes && (await this.#journal.catchUp(rollout, read, runtime.clock.now()))) return this.pass();
    for (const question of decision.questions) {
      this.#probes.ask(question, cache.get(question.ref)?.metadata.resourceVersion);
    }

    const execution = await executor.execute(rollout, decision);
    this.#journal.note(execution, decision);
    const { wrote, failures } = execution;
    const recovered = this.#failure !== undefined && failures.length === 0;
    this.#note(rollout, failures);
    const retryAfterMs = Math.max(
      0,
      ...failures.map(({ error }) => (error instanceof ApiError && error.retryAfterMs) || 0),
    );
    return { wrote: wrote || recovered, failed: failures.length > 0, retryAfterMs, wakeAt: decision.wakeAt };
  }

  /** If it does, the cache has it now, and that change brings another pass. */
  async #turnsUp(ref: Ref): Promise<boolean> {
    const { cache, interests } = this.#machinery;
    if (cache.get(ref) || cache.isForbidden(ref.kind)) return false;
    interests.noteObject(this.#key, ref);
    await cache.refresh(ref);
    return cache.get(ref) !== undefined;
  }

  #snapshot(rollout: KubeObject, read: Ref[]): Snapshot {
    const { runtime, options, cache, interests } = this.#machinery;
    const now = runtime.clock.now();
    return {
      now,
      options,
      rollout,
      replicaSets: cache.store(REPLICA_SET).ownedBy(rollout) as ReplicaSet[],
      get: (ref) => {
        interests.noteObject(this.#key, ref);
        read.push(ref);
        if (!cache.isForbidden(ref.kind)) return cache.get(ref);
        throw new UnusableObject(
          ref,
          `${describeRef(ref)} cannot be read; grant Serin get, list and watch on ${ref.kind.plural}`,
        );
      },
      list: (kind, namespace) => {
        interests.noteList(this.#key, kind, namespace);
        const objects = cache.store(kind).inNamespace(namespace);
        read.push(...objects.map((object) => refTo(kind, object)));
        return objects;
      },
      stampSeenAt: (ref, { to, at }) => {
        const text = `${to}@${at}`;
        const last = this.#stamps.get(refKey(ref));
        const seenAt = last?.text === text ? Math.min(last.seenAt, now) : now;
        this.#stamps.set(refKey(ref), { text, seenAt });
        return seenAt;
      },
      answer: (ref) => this.#probes.answer(ref, cache.get(ref)?.metadata.resourceVersion),
      failure: this.#failure?.message,
    };
  }

  #note(rollout: KubeObject, failures: Failure[]): void {
    const { runtime, recorder } = this.#machinery;
    const isConflict = ({ error }: Failure): boolean => hasStatus(error, 409);
    // A conflict is everyday, and the watch is about to bring its cause.
    for (const failure of failures) {
      const fields = { rollout: this.#key, object: describeRef(failure.ref), error: messageOf(failure.error) };
      runtime.log[isConflict(failure) ? 'debug' : 'warn'](fields, 'write failed');
    }

    if (failures.length === 0) this.#failure = undefined;
    const worst = failures.find((failure) => !isConflict(failure) && failure.ref.kind !== this.#ref.kind);
    // The first words for a failure stand, since a server that words each one anew would cost a status write every time.
    if (!worst || refKey(worst.ref) === this.#failure?.key) return;
    const message = `cannot write ${describeRef(worst.ref)}: ${messageOf(worst.error).slice(0, LONGEST_FAILURE)}`;
    this.#failure = { key: refKey(worst.ref), message };
    recorder.record(rollout, warningEvent('ReconciliationError', message));
  }
}
