import type { Clock } from '../../cluster/clock.ts';
import type { Ask, Release, Usage } from './waiting.ts';

/** `--qps` and `--burst`. */
export interface Rate {
  qps: number;
  burst: number;
}

/**
 * What a token is wanted for, in the order in which one namespace's claims are served.
 *
 * - `pass` sets a token aside for a pass that is about to begin. The namespace's next request spends it, and a pass that sends
 *   nothing gives it back. So a pass waits before it decides, and what changes meanwhile costs no write or conflict.
 * - `event` gets what is spare: a token while nobody else waits and half of the burst is left.
 */
const CLAIMS = ['urgent', 'ordinary', 'pass', 'event'] as const;
export type Claim = (typeof CLAIMS)[number];

interface Waiter {
  namespace: string;
  claim: Claim;
  since: number;
  granted(): void;
}

/** Then one token goes to the namespace that has waited longest, so that nobody's commands can starve a neighbour. */
const MOST_URGENT_IN_A_ROW = 3;
/** Then an event goes although no token is spare, so that a busy namespace cannot silence the others. */
const MOST_BETWEEN_EVENTS = 16;
/** Against rounding, which could leave a token for ever a hair short of whole. */
const HAIR = 1e-9;
/** Waking for several events at once costs far less CPU than waking for each. */
const EVENTS_PER_WAKE = 32;

/** A token bucket that serves the waiting namespaces in turn, with urgent requests first. */
export class Tokens {
  readonly #clock: Clock;
  readonly #rate: Rate;
  /** The namespace that was served longest ago comes first. Each list is in the order of serving. */
  readonly #waiting = new Map<string, Waiter[]>();
  readonly #setAside = new Set<Waiter>();
  #tokens: number;
  #filledAt: number;
  #urgentInARow = 0;
  #sinceLastEvent = 0;
  #cancelWake: Release | undefined;

  constructor(clock: Clock, rate: Rate) {
    this.#clock = clock;
    this.#rate = rate;
    this.#tokens = rate.burst;
    this.#filledAt = clock.now();
  }

  for(namespace: string, claim: Claim): Ask {
    return (granted) => {
      const waiter: Waiter = { namespace, claim, since: this.#clock.now(), granted };
      if (claim === 'ordinary' && this.#spendWhatWasSetAside(namespace)) granted();
      else this.#enqueue(waiter);
      return () => {
        if (this.#setAside.delete(waiter)) this.#tokens++;
        else if (!this.#dequeue(waiter)) return;
        this.#serve();
      };
    };
  }

  /** Events are left out, since they are meant to wait. */
  usage(): Usage[] {
    return [...this.#waiting].flatMap(([namespace, waiters]) => {
      const times = waiters.filter(({ claim }) => claim !== 'event').map(({ since }) => since);
      return times.length > 0 ? { namespace, held: 0, waiting: times.length, since: Math.min(...times) } : [];
    });
  }

  #spendWhatWasSetAside(namespace: string): boolean {
    this.#fill();
    for (const each of this.#setAside) if (each.namespace === namespace) return this.#setAside.delete(each);
    return false;
  }

  #enqueue(waiter: Waiter): void {
    const waiters = this.#waiting.get(waiter.namespace) ?? [];
    const lastAhead = waiters.findLastIndex(({ claim }) => CLAIMS.indexOf(claim) <= CLAIMS.indexOf(waiter.claim));
    waiters.splice(lastAhead + 1, 0, waiter);
    this.#waiting.set(waiter.namespace, waiters);
    this.#serve();
  }

  #dequeue(waiter: Waiter): boolean {
    const waiters = this.#waiting.get(waiter.namespace) ?? [];
    const index = waiters.indexOf(waiter);
    if (index >= 0) waiters.splice(index, 1);
    if (waiters.length === 0) this.#waiting.delete(waiter.namespace);
    return index >= 0;
  }

  #serve(): void {
    let waiter = this.#next();
    for (; waiter && this.#msUntil(this.#neededBy(waiter)) === 0; waiter = this.#next()) this.#grant(waiter);
    this.#cancelWake?.();
    if (!waiter) return;
    const worthWaking = this.#neededBy(waiter) + (this.#needsSpare(waiter) ? EVENTS_PER_WAKE - 1 : 0);
    this.#cancelWake = this.#clock.after(this.#msUntil(worthWaking), () => this.#serve());
  }

  #next(): Waiter | undefined {
    const firsts = [...this.#waiting.values()].map(([first]) => first as Waiter);
    const urgent = firsts.find(({ claim }) => claim === 'urgent');
    if (urgent && this.#urgentInARow < MOST_URGENT_IN_A_ROW) return urgent;
    return firsts.find((first) => !this.#needsSpare(first)) ?? firsts[0];
  }

  #grant(waiter: Waiter): void {
    const { namespace, claim } = waiter;
    this.#dequeue(waiter);
    const rest = this.#waiting.get(namespace);
    this.#waiting.delete(namespace);
    if (rest) this.#waiting.set(namespace, rest);
    this.#urgentInARow = claim === 'urgent' && this.#urgentInARow < MOST_URGENT_IN_A_ROW ? this.#urgentInARow + 1 : 0;
    this.#sinceLastEvent = claim === 'event' ? 0 : this.#sinceLastEvent + 1;
    this.#tokens--;
    if (claim === 'pass') this.#setAside.add(waiter);
    waiter.granted();
  }

  #needsSpare({ claim }: Waiter): boolean {
    return claim === 'event' && this.#sinceLastEvent < MOST_BETWEEN_EVENTS;
  }

  #neededBy(waiter: Waiter): number {
    return this.#needsSpare(waiter) ? 1 + Math.floor(this.#rate.burst / 2) : 1;
  }

  /** Until there are so many tokens, or as many as a burst holds. */
  #msUntil(tokens: number): number {
    const { qps, burst } = this.#rate;
    this.#fill();
    return Math.max(0, Math.ceil(((Math.min(tokens, burst) - HAIR - this.#tokens) * 1000) / qps));
  }

  #fill(): void {
    const { qps, burst } = this.#rate;
    const now = this.#clock.now();
    this.#tokens += (Math.max(0, now - this.#filledAt) * qps) / 1000;
    this.#filledAt = now;
    // What is set aside counts toward the burst. It goes back into a bucket that has filled, so a slow pass ties up nothing.
    if (this.#tokens + this.#setAside.size <= burst + HAIR) return;
    this.#tokens = Math.min(burst, this.#tokens + this.#setAside.size);
    this.#setAside.clear();
  }
}
