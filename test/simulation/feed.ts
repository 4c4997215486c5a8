import type { Clock } from '../../src/cluster/clock.ts';

/** One watch stream on its way to a controller. What is sent arrives in order, however each part is delayed. */
export class Feed {
  readonly kind: string;
  /** Undefined for a watch of every namespace. */
  readonly namespace: string | undefined;
  readonly #clock: Clock;
  readonly #fail: (error: Error) => void;
  #lastDue = 0;
  #open = true;

  constructor(kind: string, namespace: string | undefined, clock: Clock, fail: (error: Error) => void) {
    this.kind = kind;
    this.namespace = namespace;
    this.#clock = clock;
    this.#fail = fail;
  }

  send(delayMs: number, deliver: () => void): void {
    const now = this.#clock.now();
    this.#lastDue = Math.max(this.#lastDue, now + delayMs);
    this.#clock.after(this.#lastDue - now, () => this.#open && deliver());
  }

  /** What is on its way is lost, and the controller learns of it only after `silentMs`. */
  cut(silentMs: number, error: Error): void {
    this.close();
    this.#clock.after(silentMs, () => this.#fail(error));
  }

  close(): void {
    this.#open = false;
  }
}
