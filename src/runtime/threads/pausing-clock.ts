import type { Clock } from '../../cluster/clock.ts';

/** Tells the same time as another clock, but its timers do not count the time for which it was paused. */
export class PausingClock implements Clock {
  readonly #clock: Clock;
  #pauses = 0;
  #pausedAt = 0;
  #pausedMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  // These two are bound, since a plugin may take them off the clock.
  readonly now = (): number => this.#clock.now();

  readonly after = (ms: number, callback: () => void): (() => void) => {
    let counted = this.#pausedSoFar();
    const ring = (): void => {
      const owedMs = this.#pausedSoFar() - counted;
      counted += owedMs;
      if (owedMs > 0) cancel = this.#clock.after(owedMs, ring);
      else callback();
    };
    let cancel = this.#clock.after(ms, ring);
    return () => cancel();
  };

  async pausedFor<T>(wait: Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) this.#pausedAt = this.now();
    try {
      return await wait;
    } finally {
      if (--this.#pauses === 0) this.#pausedMs += this.now() - this.#pausedAt;
    }
  }

  #pausedSoFar(): number {
    return this.#pausedMs + (this.#pauses > 0 ? this.now() - this.#pausedAt : 0);
  }
}
