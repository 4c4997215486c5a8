// How a decision of any kind takes effect: its status is saved, then its events are sent, and only then are its writes made.

import { warningEvent } from '../api/changes.ts';
import { describeRef, POD, type Ref, refKey } from '../api/kinds.ts';
import { applyPatch, diff, type MergePatch } from '../api/merge-patch.ts';
import type { KubeObject, ObjectMeta } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { ApiError, hasStatus, Restored } from '../cluster/port.ts';
import { versionOf } from '../cluster/resource-version.ts';
import type { Write } from '../core/gate/gate.ts';
import type { WriteFailure } from '../core/model/snapshot.ts';
import type { Commit } from '../core/report/decision.ts';
import type { Dependencies } from './dependencies.ts';
import type { Executor } from './executor.ts';
import { fieldFor, messageOf } from './log.ts';
import type { Outcome } from './queue.ts';
import { NotStored } from './read-back.ts';
import { isRefusal, WriteFailures } from './write-failures.ts';

export interface Committed extends Required<Pick<Outcome, 'wrote' | 'failed' | 'retryAfterMs'>> {
  /** The decision's status is the stored one. Otherwise nothing else has been done. */
  saved: boolean;
  /** The writes that timed out or were cut off, which may yet land. */
  unanswered: Write[];
}

const INSTALL_CRDS = "install Serin's CRDs with `serin crds | kubectl apply -f -`";

/** The cluster's Rollout CRD is not Serin's, so nothing that the promises rest on can be remembered. */
class ForeignCrd extends Error {
  constructor() {
    super(`the Rollout CRD drops status.serin; ${INSTALL_CRDS}`);
  }
}

const PATIENCE_MS = 2000;

/** One decision on its way. */
interface Attempt {
  executor: Executor;
  /** The cache's count when it began. */
  restores: number;
  result: Committed;
}

/** Commits the decisions about one object. */
export class Committer {
  readonly #ref: Ref;
  readonly #dependencies: Dependencies;
  readonly #failures: WriteFailures;
  #failure: string | undefined;
  /** The last write that met a conflict, and the version that it named. */
  #conflict: string | undefined;
  #hasWarnedOfCrd = false;

  constructor(ref: Ref, dependencies: Dependencies) {
    this.#ref = ref;
    this.#dependencies = dependencies;
    this.#failures = new WriteFailures(dependencies.cache, dependencies.runtime.clock);
  }

  /** The message of the first failing write in the last decision. Traffic comes first, as it does in the chains. */
  get failure(): string | undefined {
    return this.#failure;
  }

  failureOf(ref: Ref): WriteFailure | undefined {
    return this.#failures.of(ref);
  }

  async commit(subject: KubeObject, decision: Commit<object>, urgent = false): Promise<Committed> {
    const attempt = this.#begin(urgent);
    const saved = await this.#announce(attempt, subject, decision);
    if (!saved) return attempt.result;

    const wanted = decision.chains.flat().map(({ ref }) => ref);
    if (!wanted.some(({ kind }) => kind === this.#ref.kind)) this.#failures.forget(this.#ref);
    this.#failures.forgetAllBut(wanted);
    await this.#runChains(attempt, saved, decision.chains);
    const told = this.#failure;
    const [failing] = [...wanted.filter(({ kind }) => kind !== this.#ref.kind), this.#ref].flatMap(
      (ref) => this.failureOf(ref) ?? [],
    );
    this.#failure = failing?.message;
    // The status tells of a failure that is over, and needs another pass to stop that.
    if (told !== undefined && this.#failure === undefined) attempt.result.wrote = true;
    return attempt.result;
  }

  /** Saves the status and sends the events, for a decision whose writes have to wait. Their earlier failures stand. */
  async commitStatus(subject: KubeObject, decision: Commit<object>): Promise<Committed> {
    const attempt = this.#begin(false);
    await this.#announce(attempt, subject, decision);
    return attempt.result;
  }

  #begin(urgent: boolean): Attempt {
    const { cache, executor, urgentExecutor } = this.#dependencies;
    const result = { saved: false, wrote: false, failed: false, retryAfterMs: 0, unanswered: [] };
    return { executor: urgent ? urgentExecutor : executor, restores: cache.restores, result };
  }

  /** Gives the subject as it was saved, if it was. */
  async #announce(attempt: Attempt, subject: KubeObject, decision: Commit<object>): Promise<KubeObject | undefined> {
    const { cache, recorder, statusToSave } = this.#dependencies;
    const { executor, result } = attempt;
    let version: string;
    try {
      if (cache.store(this.#ref.kind, this.#ref.namespace).isDistrusted) throw new Restored();
      const next = asSaved(subject, decision, versionOf(subject));
      version = await this.#save(executor, subject, statusToSave(subject, next, decision.events));
    } catch (error) {
      this.#fail(attempt, subject, { ref: this.#ref, verb: 'patch' }, error);
      // A server that cannot take the status just now would take no event either.
      if (isRefusal(error) || error instanceof ForeignCrd) this.#warn(subject, this.#failures.note(this.#ref, error));
      this.#failure ??= this.failureOf(this.#ref)?.message;
      if (hasStatus(error, 409)) await this.#lookIntoConflict(this.#ref, versionOf(subject));
      return undefined;
    }
    result.saved = true;
    result.wrote = version !== versionOf(subject);
    const saved = asSaved(subject, decision, version);
    if (result.wrote) for (const event of decision.events) recorder.record(saved, event);
    return saved;
  }

  /** Gives the subject's new version. */
  async #save(executor: Executor, subject: KubeObject, status: object): Promise<string> {
    const patch = diff(subject.status ?? {}, status);
    if (!patch) return versionOf(subject);
    let saved: KubeObject;
    try {
      saved = await executor.saveStatus(this.#ref, patch, versionOf(subject));
    } catch (error) {
      // An earlier CRD refuses the kstatus format's integer, and that must not stop an abort.
      if (!hasStatus(error, 422) || !messageOf(error).includes('status.observedGeneration')) throw error;
      this.#warnOfCrd(subject, 'takes status.observedGeneration only as a string, which kstatus cannot read');
      const asString = { ...patch, observedGeneration: String(patch.observedGeneration) };
      saved = await executor.saveStatus(this.#ref, asString, versionOf(subject));
    }
    if (patch.serin && !(saved as Rollout).status?.serin) throw new ForeignCrd();
    this.#warnOfDropped(saved, patch);
    return versionOf(saved);
  }

  /** An earlier release's CRD drops what has been added since. That stops no write, since a retreat needs none of it. */
  #warnOfDropped(saved: KubeObject, { serin }: MergePatch): void {
    const kept = (saved as Rollout).status?.serin ?? {};
    const [dropped] = Object.entries(serin ?? {}).find(([field, value]) => value != null && !(field in kept)) ?? [];
    if (dropped) this.#warnOfCrd(saved, `drops status.serin.${dropped}, which is therefore forgotten`);
  }

  #warnOfCrd(subject: KubeObject, fault: string): void {
    if (!this.#hasWarnedOfCrd) this.#warn(subject, `the Rollout CRD ${fault}; ${INSTALL_CRDS}`);
    this.#hasWarnedOfCrd = true;
  }

  async #runChains(attempt: Attempt, saved: KubeObject, chains: Write[][]): Promise<void> {
    const { clock, signal } = this.#dependencies.runtime;
    const started = clock.now();
    for (const chain of chains) {
      // Pod metadata comes last, and can wait for the next pass. An abort cannot.
      const isPodMetadata = chain.every(({ ref, verb }) => ref.kind.kind === POD.kind && verb === 'patch');
      if (isPodMetadata && clock.now() - started > PATIENCE_MS) {
        attempt.result.wrote = true;
        return;
      }
      for (const write of chain) if (signal.aborted || !(await this.#write(attempt, saved, write))) break;
    }
  }

  /** Whether the rest of its chain may follow. */
  async #write(attempt: Attempt, saved: KubeObject, write: Write): Promise<boolean> {
    const { recorder, cache } = this.#dependencies;
    const { executor, restores, result } = attempt;
    const isSubject = write.ref.kind === this.#ref.kind;
    if (this.#failures.isBackingOff(write)) {
      result.failed = true;
      return false;
    }
    try {
      if (restores !== cache.restores) throw new Restored();
      // Saving the status has moved the subject's own version on.
      if (await executor.write(write, isSubject ? versionOf(saved) : undefined)) result.wrote = true;
    } catch (error) {
      if (error instanceof ApiError ? error.status === 504 : !(error instanceof NotStored))
        result.unanswered.push(write);
      const isTrouble = this.#fail(attempt, saved, write, error);
      if (isTrouble && !(isSubject && hasStatus(error, 404)))
        this.#warn(saved, this.#failures.note(write.ref, error, write));
      if (hasStatus(error, 409))
        await this.#lookIntoConflict(write.ref, write.verb === 'create' ? '' : write.resourceVersion);
      return false;
    }
    this.#failures.forget(write.ref);
    if (write.event) recorder.record(saved, write.event);
    return true;
  }

  /** A conflict's cause normally comes with the watch. If the same one is met again, the watch may never bring it. */
  async #lookIntoConflict(ref: Ref, version: string): Promise<void> {
    const conflict = `${refKey(ref)}@${version}`;
    const isRepeat = conflict === this.#conflict;
    this.#conflict = conflict;
    // The pass has failed already, and will be made again.
    if (isRepeat) await this.#dependencies.cache.refresh(ref).catch(() => {});
  }

  /** Fails the attempt and logs the error. False for an everyday one, which people need not be told of. */
  #fail({ result }: Attempt, subject: KubeObject, { ref, verb }: Pick<Write, 'ref' | 'verb'>, error: unknown): boolean {
    result.failed = true;
    // A disruption budget's refusal asks for a wait too, but that is no reason to hold up an abort.
    if (error instanceof ApiError && ref.kind.kind !== POD.kind)
      result.retryAfterMs = Math.max(result.retryAfterMs, error.retryAfterMs ?? 0);
    // Conflicts are everyday, and so is a pod or an unwanted object that has gone. The watch is about to bring the cause.
    // A restore is logged once, by the cache.
    const isEveryday =
      hasStatus(error, 409) ||
      error instanceof Restored ||
      (hasStatus(error, 404) && (ref.kind.kind === POD.kind || verb === 'delete'));
    this.#dependencies.runtime.log[isEveryday ? 'debug' : 'warn'](
      { ...fieldFor(subject), object: describeRef(ref), error: messageOf(error) },
      'write failed',
    );
    return !isEveryday;
  }

  #warn(subject: KubeObject, message: string | undefined): void {
    if (message) this.#dependencies.recorder.record(subject, warningEvent('ReconciliationError', message));
  }
}

/** What a pass's events are about. It has the annotations that the pass writes next, so its revision fits its status. */
function asSaved(subject: KubeObject, { status, chains }: Commit<object>, resourceVersion: string): KubeObject {
  const own = chains.flat().find(({ ref }) => ref.kind.kind === subject.kind);
  const metadata = applyPatch(subject.metadata, own?.verb === 'patch' ? (own.patch.metadata ?? {}) : {}) as ObjectMeta;
  return { ...subject, metadata: { ...metadata, resourceVersion }, status };
}
