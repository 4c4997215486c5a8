// Kubernetes' ReplicaSet controller works first come, first served. Handing it a whole fleet's changes at once would make none
// of them quicker, and an abort's pods would queue behind them all. So the line forms here, where an abort can pass it.
import type { Clock } from '../cluster/clock.ts';

/** Kubernetes' own default is five workers, which these keep busy. */
const PLACES = 6;
/** So that the line still moves when Kubernetes does not, or the watch on it lags. */
const LONGEST_STAY_MS = 2000;

/** Lets a few updates at a time change their ReplicaSets. Each stays inside until Kubernetes has seen the change. */
export class Turnstile {
  readonly #clock: Clock;
  readonly #wake: (key: string) => void;
  readonly #inside = new Map<string, { barged: boolean; cancelExpiry(): void }>();
  readonly #line = new Set<string>();

  constructor(clock: Clock, wake: (key: string) => void) {
    this.#clock = clock;
    this.#wake = wake;
  }

  /** If it may not enter yet, it keeps its place in the line, and is woken once it is inside. */
  enter(key: string): boolean {
    if (this.#inside.has(key)) return true;
    if (this.#hasRoom()) this.#admit(key, false);
    else this.#line.add(key);
    return this.#inside.has(key);
  }

  /** Enters at once, and counts toward the places. */
  barge(key: string): void {
    if (!this.#inside.has(key)) this.#admit(key, true);
  }

  /** It has nothing to change. Until Kubernetes has `caughtUp` with its last change, it keeps a place inside. */
  idle(key: string, caughtUp: boolean): void {
    if (caughtUp) this.leave(key);
    else this.#line.delete(key);
  }

  leave(key: string): void {
    this.#line.delete(key);
    this.#inside.get(key)?.cancelExpiry();
    this.#inside.delete(key);
    for (const next of this.#line) {
      if (!this.#hasRoom()) return;
      this.#admit(next, false);
      this.#wake(next);
    }
  }

  stop(): void {
    this.#line.clear();
    for (const key of this.#inside.keys()) this.leave(key);
  }

  /** Those that barge in slow the line, but never stop it. */
  #hasRoom(): boolean {
    return this.#inside.size < PLACES || [...this.#inside.values()].every(({ barged }) => barged);
  }

  #admit(key: string, barged: boolean): void {
    this.#line.delete(key);
    this.#inside.set(key, { barged, cancelExpiry: this.#clock.after(LONGEST_STAY_MS, () => this.leave(key)) });
  }
}
