import type { Clock } from '../../cluster/clock.ts';
import type { Ask, Release, Usage } from './waiting.ts';

interface Waiter {
  namespace: string;
  isUrgent: boolean;
  since: number;
  begin(): void;
}

/** A pass that sends nothing never lets go of the event loop, and a fleet's worth in one go could cost the Lease. */
const IN_A_ROW = { passes: 32, ms: 20 };
/** An everyday pass decides in a millisecond or so, and is not charged. */
const SLOW_MS = 20;
/** Each millisecond of a slow pass is paid for with this many, so a namespace's slow passes get a fifth of the thread. */
const PRICE = 5;
/** A process that was suspended in the middle of a pass must not look like hours of work. */
const LONGEST_CHARGE_MS = 5000;
/** What a namespace may owe and still go on. Its ordinary passes cannot use up what its aborts need. */
const CREDIT_MS = { ordinary: 2500, urgent: 2500 + 2 * LONGEST_CHARGE_MS };

/**
 * Begins passes one at a time. A pass decides on the thread that renews the Lease and answers the probes, and how long that
 * takes depends on what a user wrote. So the event loop gets a turn after a slow one, and a namespace with many has to wait.
 */
export class MainThread {
  readonly #clock: Clock;
  readonly #waiting = new Set<Waiter>();
  /** By namespace, when its slow passes will have been paid for. */
  readonly #paidAt = new Map<string, number>();
  /** Since the event loop was last given a turn. */
  #inARow = { passes: 0, ms: 0 };
  /** Another round of serving is certain to come soon. */
  #isDue = false;
  #cancelWake: Release | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** It never calls back at once, and charges for the time that the callback takes. */
  for(namespace: string, isUrgent: boolean): Ask {
    return (begin) => {
      const waiter: Waiter = { namespace, isUrgent, since: this.#clock.now(), begin };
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
    for (let waiter = this.#next(); waiter; waiter = this.#next()) {
      if (this.#inARow.passes >= IN_A_ROW.passes || this.#inARow.ms >= IN_A_ROW.ms) {
        this.#letTheLoopTurn();
        return;
      }
      this.#begin(waiter);
    }
    this.#isDue = false;
    const wakeMs = Math.min(...[...this.#waiting].map((waiter) => this.#restMs(waiter)));
    if (this.#waiting.size > 0) this.#cancelWake = this.#clock.after(wakeMs, () => this.#isDue || this.#serve());
  }

  #next(): Waiter | undefined {
    const ready = [...this.#waiting].filter((waiter) => this.#restMs(waiter) <= 0);
    return ready.find(({ isUrgent }) => isUrgent) ?? ready[0];
  }

  #letTheLoopTurn(): void {
    this.#clock.after(0, () => {
      this.#inARow = { passes: 0, ms: 0 };
      this.#serve();
    });
  }

  #begin(waiter: Waiter): void {
    const began = this.#clock.now();
    this.#waiting.delete(waiter);
    waiter.begin();
    const tookMs = this.#clock.now() - began;
    this.#inARow.passes++;
    this.#inARow.ms += tookMs;
    if (tookMs < SLOW_MS) return;
    const from = Math.max(began, this.#paidAt.get(waiter.namespace) ?? 0);
    this.#paidAt.set(waiter.namespace, from + Math.min(PRICE * tookMs, LONGEST_CHARGE_MS));
  }

  #restMs({ namespace, isUrgent }: Waiter): number {
    const owedMs = (this.#paidAt.get(namespace) ?? 0) - this.#clock.now();
    if (owedMs <= 0) this.#paidAt.delete(namespace);
    return owedMs - CREDIT_MS[isUrgent ? 'urgent' : 'ordinary'];
  }
}
