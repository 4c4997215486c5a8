import { type Ref, refKey } from '../../api/kinds.ts';
import type { Clock } from '../clock.ts';

/** Runs one of Kubernetes' controllers on each object at the earliest time that has been asked for. */
export class WorkQueue {
  readonly #clock: Clock;
  readonly #sync: (ref: Ref, failures: number) => void;
  readonly #due = new Map<string, { at: number; cancel(): void }>();
  readonly #failures = new Map<string, number>();

  /** `sync` is told how many attempts in a row have ended in `retry`. */
  constructor(clock: Clock, sync: (ref: Ref, failures: number) => void) {
    this.#clock = clock;
    this.#sync = sync;
  }

  add(ref: Ref, ms: number): void {
    const [key, at] = [refKey(ref), this.#clock.now() + ms];
    const due = this.#due.get(key);
    if (due && due.at <= at) return;
    due?.cancel();
    this.#due.set(key, { at, cancel: this.#clock.after(ms, () => this.#attempt(ref, key)) });
  }

  retry(ref: Ref, failures: number, ms: number): void {
    this.#failures.set(refKey(ref), failures);
    this.add(ref, ms);
  }

  #attempt(ref: Ref, key: string): void {
    const failures = this.#failures.get(key) ?? 0;
    this.#due.delete(key);
    this.#failures.delete(key);
    this.#sync(ref, failures);
  }
}
