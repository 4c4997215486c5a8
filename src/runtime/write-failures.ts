import { describeRef, POD, type Ref, refKey } from '../api/kinds.ts';
import type { Clock } from '../cluster/clock.ts';
import { hasStatus } from '../cluster/port.ts';
import type { Write } from '../core/gate/gate.ts';
import type { WriteFailure } from '../core/model/snapshot.ts';
import type { Cache } from './cache.ts';
import { messageOf } from './log.ts';
import { demandOf, NotStored } from './read-back.ts';
import { backoffMs } from './runtime.ts';

interface Failure extends WriteFailure {
  ref: Ref;
  /** The object's, when the write failed. */
  version: string | undefined;
  /** For a write that was not stored: what it asked for, how often in a row, and when it may be sent again. */
  retry?: { demand: string; count: number; at: number } | undefined;
}

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;
const LONGEST_CAUSE = 500;

/** Why the writes for one object have failed. Losing this costs nothing, since another try would tell it again. */
export class WriteFailures {
  readonly #cache: Cache;
  readonly #clock: Clock;
  readonly #byObject = new Map<string, Failure>();
  /** The cache's count, when the failures were noted. */
  #restores: number;

  constructor(cache: Cache, clock: Clock) {
    this.#cache = cache;
    this.#clock = clock;
    this.#restores = cache.restores;
  }

  of(ref: Ref): WriteFailure | undefined {
    return this.#current().get(refKey(ref));
  }

  /** Gives the words for a Warning, if the failure is news. */
  note(ref: Ref, error: unknown, write?: Write): string | undefined {
    const failures = this.#current();
    const retry = write && error instanceof NotStored ? this.#nextRetry(write) : undefined;
    // A write that asks for something else than the last one is news in any case.
    const known = retry?.count === 1 ? undefined : failures.get(refKey(ref));
    const message = `cannot write ${describeRef(ref)}: ${messageOf(error).slice(0, LONGEST_CAUSE)}`;
    const failure = { message, isRefused: isRefusal(error), isFinal: hasStatus(error, 422) };
    // The first words for a failure stand, since a server that words each one anew would cost a status write every time.
    const isNew = !known || (failure.isRefused && !known.isRefused) || (failure.isFinal && !known.isFinal);
    // What refuses one pod refuses the others too, and one Warning says as much as fifty.
    const isRepeat =
      ref.kind.kind === POD.kind && [...failures.values()].some((other) => other.ref.kind.kind === POD.kind);
    const version = this.#cache.peek(ref)?.metadata.resourceVersion;
    failures.set(refKey(ref), { ...(isNew ? failure : known), ...(retry && { retry }), ref, version });
    return isNew && !isRepeat ? message : undefined;
  }

  forget(ref: Ref): void {
    this.#byObject.delete(refKey(ref));
  }

  /**
   * A refusal stands for as long as its object does not change, even while no write to it is wanted. A retreat that goes round
   * a route for that reason would otherwise turn back in the next pass.
   */
  forgetAllBut(wanted: readonly Ref[]): void {
    for (const [key, { ref, version, isRefused }] of this.#current()) {
      const stands = isRefused && version && this.#cache.peek(ref)?.metadata.resourceVersion === version;
      if (!stands && !wanted.some((each) => refKey(each) === key)) this.forget(ref);
    }
  }

  /** The queue's back-off is not enough, since the part of such a write that was stored is a change, and that brings a pass. */
  isBackingOff(write: Write): boolean {
    const { retry } = this.#current().get(refKey(write.ref)) ?? {};
    return retry !== undefined && this.#clock.now() < retry.at && retry.demand === demandOf(write);
  }

  #nextRetry(write: Write): Failure['retry'] {
    const { retry } = this.#current().get(refKey(write.ref)) ?? {};
    const demand = demandOf(write);
    const count = retry?.demand === demand ? retry.count + 1 : 1;
    return { demand, count, at: this.#clock.now() + backoffMs(count, FIRST_RETRY_MS, LONGEST_RETRY_MS) };
  }

  /** After a restore of etcd, the versions that were noted mean nothing. */
  #current(): Map<string, Failure> {
    if (this.#restores !== this.#cache.restores) this.#byObject.clear();
    this.#restores = this.#cache.restores;
    return this.#byObject;
  }
}

/** Whether the same write would get the same answer. */
export function isRefusal(error: unknown): boolean {
  return hasStatus(error, 400, 403, 422) || error instanceof NotStored;
}
