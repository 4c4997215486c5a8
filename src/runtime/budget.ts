// Keeps a process's requests within --qps and --burst.
import { EVENT, ROLLOUT } from '../api/kinds.ts';
import type { Clock } from '../cluster/clock.ts';
import { intercept } from '../cluster/intercept.ts';
import type { Cluster } from '../cluster/port.ts';

export interface Rate {
  qps: number;
  burst: number;
}

/** In the order of serving. A spare token is one that nobody else is waiting for, and that leaves half of the burst in hand. */
const CLAIMS = ['urgent', 'ordinary', 'spare'] as const;
type Claim = (typeof CLAIMS)[number];

/** Rollouts' kinds have one bucket and all others a second, so statuses and ReplicaSets do not wait for each other. */
export class Budget {
  readonly #rollouts: Bucket;
  readonly #others: Bucket;

  constructor(clock: Clock, rate: Rate) {
    this.#rollouts = new Bucket(clock, rate);
    this.#others = new Bucket(clock, rate);
  }

  /** The same cluster, within the budget. Watches are free. Once the signal aborts, what is still waiting is refused. */
  limit(cluster: Cluster, signal: AbortSignal, claim: 'urgent' | 'ordinary'): Cluster {
    signal.addEventListener('abort', () => {
      this.#rollouts.serve();
      this.#others.serve();
    });
    return intercept(cluster, async ({ verb, kind }, send) => {
      const bucket = kind.apiVersion === ROLLOUT.apiVersion ? this.#rollouts : this.#others;
      if (verb !== 'watch') await bucket.take(kind === EVENT ? 'spare' : claim, signal);
      signal.throwIfAborted();
      return send();
    });
  }

  /** Until so many requests of any kind could leave at once, or as many as a burst holds. */
  msUntil(requests: number): number {
    return Math.max(this.#rollouts.msUntil(requests), this.#others.msUntil(requests));
  }
}

interface Waiter {
  signal: AbortSignal;
  resume(): void;
}

/** Against rounding, which could leave a token for ever a hair short of whole. */
const HAIR = 1e-9;
/** Waking for several events at once costs far less CPU than waking for each. */
const SPARE_BATCH = 31;

class Bucket {
  readonly #clock: Clock;
  readonly #rate: Rate;
  readonly #waiting: Record<Claim, Set<Waiter>> = { urgent: new Set(), ordinary: new Set(), spare: new Set() };
  #tokens: number;
  #filledAt: number;
  #cancelWake: (() => void) | undefined;

  constructor(clock: Clock, rate: Rate) {
    this.#clock = clock;
    this.#rate = rate;
    this.#tokens = rate.burst;
    this.#filledAt = clock.now();
  }

  /** Resolves with a token, in order of claim and then of asking, or without one when the signal has aborted. */
  take(claim: Claim, signal: AbortSignal): Promise<void> {
    return new Promise((resume) => {
      this.#waiting[claim].add({ signal, resume });
      this.serve();
    });
  }

  msUntil(tokens: number): number {
    const { qps, burst } = this.#rate;
    const now = this.#clock.now();
    this.#tokens = Math.min(burst, this.#tokens + (Math.max(0, now - this.#filledAt) * qps) / 1000);
    this.#filledAt = now;
    return Math.max(0, Math.ceil(((Math.min(tokens, burst) - HAIR - this.#tokens) * 1000) / qps));
  }

  serve(): void {
    this.#cancelWake?.();
    let waitMs = 0;
    for (const claim of CLAIMS) {
      const needed = 1 + (claim === 'spare' ? Math.floor(this.#rate.burst / 2) : 0);
      for (const waiter of this.#waiting[claim]) {
        if (!waiter.signal.aborted) {
          waitMs ||= this.msUntil(needed) && this.msUntil(claim === 'spare' ? needed + SPARE_BATCH : needed);
          if (waitMs > 0) continue;
          this.#tokens--;
        }
        this.#waiting[claim].delete(waiter);
        waiter.resume();
      }
    }
    if (waitMs > 0) this.#cancelWake = this.#clock.after(waitMs, () => this.serve());
  }
}
