import { setMaxListeners } from 'node:events';
import type { Clock } from '../../cluster/clock.ts';
import { intercept, isWrite } from '../../cluster/intercept.ts';
import type { Cluster } from '../../cluster/port.ts';

export interface Timing {
  /** How long others wait, from the last renewal that they saw. */
  leaseDurationMs: number;
  /** How long the leader writes, from the start of its last successful renewal. The rest is for writes under way. */
  renewDeadlineMs: number;
  retryPeriodMs: number;
}

/** A reading of both clocks. The wall clock can be set back, and the steady one stands while the machine sleeps. */
export interface Instant {
  wall: number;
  steady: number;
}

export interface Clocks {
  clock: Clock;
  /** Milliseconds that only go forward. */
  steadyNow(): number;
}

/** One unbroken spell as the leader. Once over it is over for good, whatever a late renewal says. */
export class Term {
  readonly #clocks: Clocks;
  readonly #timing: Timing;
  readonly #outer: Term | undefined;
  readonly #ending = new AbortController();
  #renewedAt!: Instant;
  #cancelExpiry: (() => void) | undefined;

  /** With `outer`, it lasts only while that does too. */
  constructor(clocks: Clocks, timing: Timing, since: Instant, outer?: Term) {
    this.#clocks = clocks;
    this.#timing = timing;
    this.#outer = outer;
    setMaxListeners(0, this.signal);
    outer?.signal.addEventListener('abort', () => this.end(), { signal: this.signal });
    this.#countFrom(since);
  }

  /** Aborts when the term ends, at which requests under way must be cut off. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** By the clock, since a process that was paused may get here before its timers fire. */
  isOver(): boolean {
    if (this.#ageMs() >= this.#timing.renewDeadlineMs || this.#outer?.isOver()) this.end();
    return this.signal.aborted;
  }

  /** How long a write that leaves now may take before another leader could start. Throws if none may leave. */
  writeWindowMs(): number {
    if (this.isOver()) throw new Error('this controller no longer leads');
    return Math.min(this.#timing.leaseDurationMs - this.#ageMs(), this.#outer?.writeWindowMs() ?? Infinity);
  }

  /** The same cluster, taking writes only during the term. */
  guard(cluster: Cluster): Cluster {
    return guarded(cluster, this);
  }

  /** `since` is when the renewal was sent: nobody can have seen it earlier. */
  extend(since: Instant): void {
    if (!this.isOver()) this.#countFrom(since);
  }

  end(): void {
    this.#cancelExpiry?.();
    this.#ending.abort();
  }

  #countFrom(since: Instant): void {
    this.#renewedAt = since;
    this.#cancelExpiry?.();
    this.#cancelExpiry = this.#clocks.clock.after(this.#timing.renewDeadlineMs - this.#ageMs(), () => this.end());
  }

  #ageMs(): number {
    const { wall, steady } = instantOf(this.#clocks);
    return Math.max(wall - this.#renewedAt.wall, steady - this.#renewedAt.steady);
  }
}

export function guarded(cluster: Cluster, term: Pick<Term, 'writeWindowMs'>): Cluster {
  return intercept(cluster, async (call, send) => {
    if (isWrite(call)) term.writeWindowMs();
    return send();
  });
}

export function instantOf({ clock, steadyNow }: Clocks): Instant {
  return { wall: clock.now(), steady: steadyNow() };
}
