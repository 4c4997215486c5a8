import type { Clock } from '../../cluster/clock.ts';
import type { Ask, Release, Usage } from './waiting.ts';

interface Waiter {
  namespace: string;
  since: number;
  begin(): void;
}

/** A pass that sends nothing never lets go of the event loop, and a fleet's worth in one go could cost the Lease. */
const MOST_IN_A_ROW = 32;
/** An everyday pass decides in a millisecond or so, and is not charged. */
const SLOW_MS = 50;
/** Each millisecond of a slow pass is paid for with this many, so a namespace's slow passes get a fifth of the thread. */
const PRICE = 5;
/** What a namespace may owe and still go on, so that a pause of the whole process costs it no wait. */
const CREDIT_MS = 2500;
/** A process that was suspended in the middle of a pass must not look like hours of work. */
const LONGEST_CHARGE_MS = 5000;

/**
 * Begins passes one at a time. A pass decides on the thread that renews the Lease and answers the probes, and how long that
 * takes depends on what a user wrote. So the event loop gets a turn after a slow one, and a namespace with many has to wait.
 */
export class MainThread {
  readonly #clock: Clock;
  readonly #waiting = new Set<Waiter>();
  /** By namespace, when its slow passes will have been paid for. */
  readonly #paidAt = new Map<string, number>();
  #inARow = 0;
  /** Another round of serving is certain to come soon. */
  #isDue = false;
  #cancelWake: Release | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** It never calls back at once, and charges for the time that the callback takes. */
  for(namespace: string): Ask {
    return (begin) => {
      const waiter: Waiter = { namespace, since: this.#clock.now(), begin };
      this.#waiting.add(waiter);
      if (!this.#isDue) queueMicrotask(() => this.#serve());
      this.#isDue = true;
      return () => {
        if (this.#waiting.delete(waiter) && this.#waiting.size === 0) this.#cancelWake?.();
      };
    };
  }

  usage(): Usage[] {
    return [...this.#waiting].map(({ namespace, since }) => ({ namespace, held: 0, waiting: 1, since }));
  }

  #serve(): void {
    this.#cancelWake?.();
    this.#isDue = true;
    let wakeMs = Number.POSITIVE_INFINITY;
    for (const waiter of this.#waiting) {
      if (this.#inARow >= MOST_IN_A_ROW) {
        this.#letTheLoopTurn();
        return;
      }
      const restMs = this.#restMs(waiter.namespace);
      if (restMs > 0) wakeMs = Math.min(wakeMs, restMs);
      else this.#begin(waiter);
    }
    this.#isDue = false;
    if (this.#waiting.size > 0) this.#cancelWake = this.#clock.after(wakeMs, () => this.#isDue || this.#serve());
  }

  #letTheLoopTurn(): void {
    this.#clock.after(0, () => {
      this.#inARow = 0;
      this.#serve();
    });
  }

  #begin(waiter: Waiter): void {
    const began = this.#clock.now();
    this.#waiting.delete(waiter);
    waiter.begin();
    const tookMs = this.#clock.now() - began;
    this.#inARow = tookMs < SLOW_MS ? this.#inARow + 1 : MOST_IN_A_ROW;
    if (tookMs < SLOW_MS) return;
    const from = Math.max(began, this.#paidAt.get(waiter.namespace) ?? 0);
    this.#paidAt.set(waiter.namespace, from + Math.min(PRICE * tookMs, LONGEST_CHARGE_MS));
  }

  #restMs(namespace: string): number {
    const owedMs = (this.#paidAt.get(namespace) ?? 0) - this.#clock.now();
    if (owedMs <= 0) this.#paidAt.delete(namespace);
    return owedMs - CREDIT_MS;
  }
}
