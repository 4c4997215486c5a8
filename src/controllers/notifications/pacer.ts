import type { Clock } from '../../cluster/clock.ts';

/** Each millisecond of work is paid for with this many, so a namespace gets a fifth of the thread at most. */
const PRICE = 5;
/** What a namespace may owe and still go on. Everyday work never comes near it. */
const CREDIT_MS = 1000;
/** A process that was suspended in mid-work must not look like hours of it. */
const LONGEST_CHARGE_MS = 300_000;

/** Conditions and templates are a namespace's own to write, and run on the thread that every rollout depends on. */
export class Pacer {
  readonly #clock: Clock;
  /** By namespace, when its work will have been paid for. */
  readonly #paidAt = new Map<string, number>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** How long the namespace must wait before it does more. */
  restMs(namespace: string): number {
    const owed = (this.#paidAt.get(namespace) ?? 0) - this.#clock.now();
    if (owed <= 0) this.#paidAt.delete(namespace);
    return owed > CREDIT_MS ? owed : 0;
  }

  /** Charges for the time until `work` returns, which for an async function is its first await. */
  timed<T>(namespace: string, work: () => T): T {
    const began = this.#clock.now();
    try {
      return work();
    } finally {
      const from = Math.max(this.#paidAt.get(namespace) ?? 0, began);
      this.#paidAt.set(namespace, from + Math.min(PRICE * (this.#clock.now() - began), LONGEST_CHARGE_MS));
    }
  }
}
