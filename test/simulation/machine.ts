import type { Clock } from '../../src/cluster/clock.ts';

/** The clock of one process, whose timers wait while it is frozen and never fire once it is dead. */
export class Machine implements Clock {
  dead = false;
  readonly #timers: Clock;
  readonly #now: () => number;
  #freezes = 0;
  /** What fell due while it was frozen, in order. */
  readonly #overdue = new Set<() => void>();

  constructor(timers: Clock, now = (): number => timers.now()) {
    this.#timers = timers;
    this.#now = now;
  }

  now(): number {
    return this.#now();
  }

  after(ms: number, callback: () => void): () => void {
    const fire = (): void => {
      if (this.#freezes > 0) this.#overdue.add(fire);
      else if (!this.dead) callback();
    };
    const cancel = this.#timers.after(ms, fire);
    return () => {
      cancel();
      this.#overdue.delete(fire);
    };
  }

  freeze(ms: number): void {
    this.#freezes++;
    this.#timers.after(ms, () => {
      if (--this.#freezes > 0) return;
      for (const fire of [...this.#overdue]) if (this.#overdue.delete(fire)) fire();
    });
  }

  async awake(): Promise<void> {
    while (this.#freezes > 0) await new Promise<void>((resolve) => this.#overdue.add(resolve));
  }
}
