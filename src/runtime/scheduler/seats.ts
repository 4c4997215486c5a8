import type { Clock } from '../../cluster/clock.ts';
import type { Ask, Release, Usage } from './waiting.ts';

interface Waiter {
  since: number;
  granted(): void;
}

/**
 * A limit on how much may be under way at once, shared between namespaces.
 *
 * A namespace that is alone may take every seat. What it holds cannot be taken back, since a request that hangs keeps its seat
 * until it times out. So seats that are held beyond a fair share do not count against the others. With 16 seats, all held by
 * one namespace, a second namespace may take 8 more at once, and the first gets no new seat until it is down to 8 or some are
 * free. At no time are more than twice the size held.
 */
export class Seats {
  readonly #clock: Clock;
  readonly #size: number;
  readonly #held = new Map<string, number>();
  /** The namespace that was served longest ago comes first. */
  readonly #waiting = new Map<string, Set<Waiter>>();
  #taken = 0;

  constructor(clock: Clock, size: number) {
    this.#clock = clock;
    this.#size = size;
  }

  /** Within a namespace, seats go in the order of asking. */
  for(namespace: string): Ask {
    return (granted) => {
      let isSeated = false;
      const waiter: Waiter = {
        since: this.#clock.now(),
        granted: () => {
          isSeated = true;
          granted();
        },
      };
      this.#waiting.set(namespace, (this.#waiting.get(namespace) ?? new Set<Waiter>()).add(waiter));
      this.#serve();
      return () => {
        if (isSeated) this.#leave(namespace);
        else this.#withdraw(namespace, waiter);
        isSeated = false;
        this.#serve();
      };
    };
  }

  /** A seat, if the namespace can have one without waiting. */
  tryFor(namespace: string): Release | undefined {
    let isSeated = false;
    const release = this.for(namespace)(() => {
      isSeated = true;
    });
    if (isSeated) return release;
    release();
    return undefined;
  }

  usage(): Usage[] {
    return [...new Set([...this.#held.keys(), ...this.#waiting.keys()])].map((namespace) => {
      const waiters = this.#waiting.get(namespace);
      const [first] = waiters ?? [];
      return { namespace, held: this.#heldBy(namespace), waiting: waiters?.size ?? 0, since: first?.since };
    });
  }

  #serve(): void {
    for (let namespace = this.#next(); namespace !== undefined; namespace = this.#next()) {
      const waiter = this.#waiting.get(namespace)?.values().next().value as Waiter;
      this.#withdraw(namespace, waiter);
      this.#sendToTheBack(namespace);
      this.#count(namespace, 1);
      waiter.granted();
    }
  }

  /** The waiting namespace that holds the fewest seats, if it may have another. */
  #next(): string | undefined {
    let next: string | undefined;
    for (const namespace of this.#waiting.keys()) {
      if (next === undefined || this.#heldBy(namespace) < this.#heldBy(next)) next = namespace;
      if (this.#heldBy(next) === 0) break;
    }
    return next !== undefined && this.#hasRoomFor(next) ? next : undefined;
  }

  #hasRoomFor(namespace: string): boolean {
    if (this.#taken < this.#size) return true;
    const onlyHolding = [...this.#held.keys()].filter((each) => !this.#waiting.has(each));
    const fairShare = Math.ceil(this.#size / (this.#waiting.size + onlyHolding.length));
    const heldFairly = [...this.#held.values()].reduce((sum, held) => sum + Math.min(held, fairShare), 0);
    return this.#heldBy(namespace) < fairShare && heldFairly < this.#size && this.#taken < 2 * this.#size;
  }

  #heldBy(namespace: string): number {
    return this.#held.get(namespace) ?? 0;
  }

  #count(namespace: string, change: number): void {
    const held = this.#heldBy(namespace) + change;
    this.#taken += change;
    if (held > 0) this.#held.set(namespace, held);
    else this.#held.delete(namespace);
  }

  /** Whoever has come while the seat was held goes first. */
  #leave(namespace: string): void {
    this.#count(namespace, -1);
    this.#sendToTheBack(namespace);
  }

  #sendToTheBack(namespace: string): void {
    const waiters = this.#waiting.get(namespace);
    this.#waiting.delete(namespace);
    if (waiters) this.#waiting.set(namespace, waiters);
  }

  #withdraw(namespace: string, waiter: Waiter): void {
    const waiters = this.#waiting.get(namespace);
    if (waiters?.delete(waiter) && waiters.size === 0) this.#waiting.delete(namespace);
  }
}
