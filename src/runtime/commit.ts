// How a decision of any kind takes effect: its status is saved, then its events are sent, and only then are its writes made.

import { warningEvent } from '../api/changes.ts';
import { describeRef, POD, type Ref, refKey } from '../api/kinds.ts';
import { applyPatch, diff } from '../api/merge-patch.ts';
import type { KubeObject, ObjectMeta } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { ApiError, hasStatus, Restored } from '../cluster/port.ts';
import type { Write } from '../core/gate/gate.ts';
import type { WriteFailure } from '../core/model/snapshot.ts';
import type { Commit } from '../core/report/decision.ts';
import type { Dependencies } from './dependencies.ts';
import type { Executor } from './executor.ts';
import { fieldFor, messageOf } from './log.ts';
import type { Outcome } from './queue.ts';
import { demandOf, NotStored } from './read-back.ts';
import { backoffMs } from './runtime.ts';
import { versionOf } from './store.ts';

export interface Committed extends Required<Pick<Outcome, 'wrote' | 'failed' | 'retryAfterMs'>> {
  /** The decision's status is the stored one. Otherwise nothing else has been done. */
  saved: boolean;
  /** The writes that timed out or were cut off, which may yet land. */
  unanswered: Write[];
}

/** The cluster's Rollout CRD is not Serin's, so nothing that the promises rest on can be remembered. */
class ForeignCrd extends Error {
  constructor() {
    super("the Rollout CRD drops status.serin; install Serin's CRDs with `serin crds | kubectl apply -f -`");
  }
}

interface Failure extends WriteFailure {
  ref: Ref;
  /** The object's, when the write failed. */
  version: string | undefined;
  /** For a write that was not stored: what it asked for, how often in a row, and when it may be sent again. */
  retry?: { demand: string; count: number; at: number } | undefined;
}

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;
const PATIENCE_MS = 2000;
const LONGEST_CAUSE = 500;

/** Commits the decisions about one object. All that it remembers is why writes failed, which another try would tell again. */
export class Committer {
  readonly #ref: Ref;
  readonly #dependencies: Dependencies;
  /** By the object that was written. */
  readonly #failures = new Map<string, Failure>();
  #failure: string | undefined;
  /** The last write that met a conflict, and the version that it named. */
  #conflict: string | undefined;
  /** The cache's count, when the failures were noted. */
  #restores: number;

  constructor(ref: Ref, dependencies: Dependencies) {
    this.#ref = ref;
    this.#dependencies = dependencies;
    this.#restores = dependencies.cache.restores;
  }

  /** The message of the first failing write in the last decision. Traffic comes first, as it does in the chains. */
  get failure(): string | undefined {
    return this.#failure;
  }

  failureOf(ref: Ref): WriteFailure | undefined {
    return this.#restores === this.#dependencies.cache.restores ? this.#failures.get(refKey(ref)) : undefined;
  }

  async commit(subject: KubeObject, decision: Commit<object>, urgent = false): Promise<Committed> {
    const { cache, recorder, urgentExecutor, executor: usual } = this.#dependencies;
    const executor = urgent ? urgentExecutor : usual;
    const result: Committed = { saved: false, wrote: false, failed: false, retryAfterMs: 0, unanswered: [] };
    if (this.#restores !== cache.restores) this.#failures.clear();
    this.#restores = cache.restores;
    if (cache.store(this.#ref.kind, this.#ref.namespace).isDistrusted) return { ...result, failed: true };
    let version: string;
    try {
      const next = asSaved(subject, decision, versionOf(subject));
      version = await this.#save(executor, subject, this.#dependencies.statusToSave(subject, next, decision.events));
    } catch (error) {
      // A server that cannot take the status just now would take no event either.
      this.#fail(
        subject,
        { ref: this.#ref, verb: 'patch' },
        error,
        result,
        isRefusal(error) || error instanceof ForeignCrd,
      );
      this.#failure ??= this.failureOf(this.#ref)?.message;
      if (hasStatus(error, 409)) await this.#lookIntoConflict(this.#ref, versionOf(subject));
      return result;
    }
    result.saved = true;
    result.wrote = version !== versionOf(subject);
    const saved = asSaved(subject, decision, version);
    if (result.wrote) for (const event of decision.events) recorder.record(saved, event);

    const wanted = decision.chains.flat().map(({ ref }) => ref);
    this.#forgetAllBut(wanted);
    await this.#runChains(executor, saved, decision.chains, result);
    const told = this.#failure;
    const [failing] = [...wanted.filter(({ kind }) => kind !== this.#ref.kind), this.#ref].flatMap(
      (ref) => this.failureOf(ref) ?? [],
    );
    this.#failure = failing?.message;
    // The status tells of a failure that is over, and needs another pass to stop that.
    if (told !== undefined && this.#failure === undefined) result.wrote = true;
    return result;
  }

  /**
   * A refusal stands for as long as its object does not change, even while no write to it is wanted. A retreat that goes round
   * a route for that reason would otherwise turn back in the next pass.
   */
  #forgetAllBut(wanted: readonly Ref[]): void {
    for (const [key, { ref, version, isRefused }] of this.#failures) {
      const stands =
        isRefused &&
        version &&
        ref !== this.#ref &&
        this.#dependencies.cache.get(ref)?.metadata.resourceVersion === version;
      if (!stands && !wanted.some((each) => refKey(each) === key)) this.#failures.delete(key);
    }
  }

  /** Gives the subject's new version. */
  async #save(executor: Executor, subject: KubeObject, status: object): Promise<string> {
    const patch = diff(subject.status ?? {}, status);
    if (!patch) return versionOf(subject);
    const saved = await executor.saveStatus(this.#ref, patch, versionOf(subject));
    if (patch.serin && !(saved as Rollout).status?.serin) throw new ForeignCrd();
    return versionOf(saved);
  }

  async #runChains(executor: Executor, saved: KubeObject, chains: Write[][], result: Committed): Promise<void> {
    const { runtime, recorder, cache } = this.#dependencies;
    const started = runtime.clock.now();
    for (const chain of chains) {
      // Pod metadata comes last, and can wait for the next pass. An abort cannot.
      if (
        chain.every(({ ref, verb }) => ref.kind === POD && verb === 'patch') &&
        runtime.clock.now() - started > PATIENCE_MS
      ) {
        result.wrote = true;
        return;
      }
      for (const write of chain) {
        if (runtime.signal.aborted) return;
        if (this.#isBackingOff(write)) {
          result.failed = true;
          break;
        }
        try {
          if (this.#restores !== cache.restores) throw new Restored();
          // Saving the status has moved the subject's own version on.
          if (await executor.write(write, write.ref.kind === this.#ref.kind ? versionOf(saved) : undefined))
            result.wrote = true;
        } catch (error) {
          if (error instanceof ApiError ? error.status === 504 : !(error instanceof NotStored))
            result.unanswered.push(write);
          const retry = error instanceof NotStored ? this.#nextRetry(write) : undefined;
          // It asks for something else now, which is news.
          if (retry?.count === 1) this.#failures.delete(refKey(write.ref));
          this.#fail(
            saved,
            { ...write, retry },
            error,
            result,
            write.ref.kind !== this.#ref.kind || !hasStatus(error, 404),
          );
          if (hasStatus(error, 409))
            await this.#lookIntoConflict(write.ref, write.verb === 'create' ? '' : write.resourceVersion);
          break;
        }
        this.#failures.delete(refKey(write.ref));
        if (write.event) recorder.record(saved, write.event);
      }
    }
  }

  /** The queue's back-off is not enough, since the part of such a write that was stored is a change, and that brings a pass. */
  #isBackingOff(write: Write): boolean {
    const { retry } = this.#failures.get(refKey(write.ref)) ?? {};
    return retry !== undefined && this.#dependencies.runtime.clock.now() < retry.at && retry.demand === demandOf(write);
  }

  #nextRetry(write: Write): Failure['retry'] {
    const { retry } = this.#failures.get(refKey(write.ref)) ?? {};
    const demand = demandOf(write);
    const count = retry?.demand === demand ? retry.count + 1 : 1;
    return {
      demand,
      count,
      at: this.#dependencies.runtime.clock.now() + backoffMs(count, FIRST_RETRY_MS, LONGEST_RETRY_MS),
    };
  }

  /** A conflict's cause normally comes with the watch. If the same one is met again, the watch may never bring it. */
  async #lookIntoConflict(ref: Ref, version: string): Promise<void> {
    const conflict = `${refKey(ref)}@${version}`;
    const isRepeat = conflict === this.#conflict;
    this.#conflict = conflict;
    // The pass has failed already, and will be made again.
    if (isRepeat) await this.#dependencies.cache.refresh(ref).catch(() => {});
  }

  #fail(
    subject: KubeObject,
    { ref, verb, retry }: Pick<Write, 'ref' | 'verb'> & Pick<Failure, 'retry'>,
    error: unknown,
    result: Committed,
    isWorthTelling: boolean,
  ): void {
    const { runtime, recorder, cache } = this.#dependencies;
    result.failed = true;
    // A disruption budget's refusal asks for a wait too, but that is no reason to hold up an abort.
    if (error instanceof ApiError && ref.kind !== POD)
      result.retryAfterMs = Math.max(result.retryAfterMs, error.retryAfterMs ?? 0);
    // Conflicts are everyday, and so is a pod or an unwanted object that has gone. The watch is about to bring the cause.
    // A restore is logged once, by the cache.
    const isEveryday =
      hasStatus(error, 409) ||
      error instanceof Restored ||
      (hasStatus(error, 404) && (ref.kind === POD || verb === 'delete'));
    runtime.log[isEveryday ? 'debug' : 'warn'](
      { ...fieldFor(subject), object: describeRef(ref), error: messageOf(error) },
      'write failed',
    );
    if (isEveryday || !isWorthTelling) return;

    const message = `cannot write ${describeRef(ref)}: ${messageOf(error).slice(0, LONGEST_CAUSE)}`;
    const failure = { message, isRefused: isRefusal(error), isFinal: hasStatus(error, 422) };
    const known = this.failureOf(ref);
    // The first words for a failure stand, since a server that words each one anew would cost a status write every time.
    const isNew = !known || (failure.isRefused && !known.isRefused) || (failure.isFinal && !known.isFinal);
    // What refuses one pod refuses the others too, and one Warning says as much as fifty.
    const isRepeat = ref.kind === POD && [...this.#failures.values()].some((other) => other.ref.kind === POD);
    this.#failures.set(refKey(ref), {
      ...(isNew ? failure : known),
      ...(retry && { retry }),
      ref,
      version: cache.get(ref)?.metadata.resourceVersion,
    });
    if (isNew && !isRepeat) recorder.record(subject, warningEvent('ReconciliationError', message));
  }
}

function isRefusal(error: unknown): boolean {
  return hasStatus(error, 400, 403, 422) || error instanceof NotStored;
}

/** What a pass's events are about. It has the annotations that the pass writes next, so its revision fits its status. */
function asSaved(subject: KubeObject, { status, chains }: Commit<object>, resourceVersion: string): KubeObject {
  const own = chains.flat().find(({ ref }) => ref.kind.kind === subject.kind);
  const metadata = applyPatch(subject.metadata, own?.verb === 'patch' ? (own.patch.metadata ?? {}) : {}) as ObjectMeta;
  return { ...subject, metadata: { ...metadata, resourceVersion }, status };
}
