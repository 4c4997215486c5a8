import type { Clock } from '../clock.ts';

interface Timer {
  at: number;
  order: number;
  /** Undefined once cancelled. */
  callback: (() => void) | undefined;
}

const DEFAULT_START = Date.UTC(2030, 0, 1);
/** More timers than will ever be created. */
const LAST = 2 ** 48;
const TIMERS_PER_EVENT_LOOP_TURN = 1024;

/** Time that passes only when asked to. Timers fire in order of their time, and then of their creation. */
export class VirtualClock implements Clock {
  #now: number;
  #created = 0;
  #fired = 0;
  readonly #heap: Timer[] = [];

  constructor(start: number = DEFAULT_START) {
    this.#now = start;
  }

  now(): number {
    return this.#now;
  }

  after(ms: number, callback: () => void): () => void {
    return this.#set({ at: this.#now + Math.max(ms, 0), order: this.#created++, callback });
  }

  /** Calls back before any time has passed, but after all that is due now and all that this brings with it. */
  afterThisInstant(callback: () => void): () => void {
    return this.#set({ at: this.#now, order: LAST + this.#created++, callback });
  }

  /** Lets `ms` pass. With 0, it runs whatever is due now. */
  async advance(ms: number): Promise<void> {
    await this.runUntil(() => false, ms);
  }

  /**
   * Fires timers, letting promise chains run out after each, until the condition holds. False when `limitMs` passed
   * first. Work that waits on real I/O is not waited for.
   */
  async runUntil(condition: () => boolean, limitMs: number): Promise<boolean> {
    const end = this.#now + limitMs;
    // Move into the microtask queue: a tick that is requested from there runs only when that queue is empty.
    await undefined;
    for (;;) {
      await new Promise(++this.#fired % TIMERS_PER_EVENT_LOOP_TURN === 0 ? nextTurn : nextTick);
      if (condition()) return true;
      if (!this.#fireNext(end)) break;
    }
    if (Number.isFinite(end)) this.#now = end;
    return condition();
  }

  #set(timer: Timer): () => void {
    push(this.#heap, timer);
    return () => {
      timer.callback = undefined;
    };
  }

  #fireNext(end: number): boolean {
    for (let timer = this.#heap[0]; timer && timer.at <= end && timer.at < Infinity; timer = this.#heap[0]) {
      removeFirst(this.#heap);
      if (!timer.callback) continue;
      this.#now = timer.at;
      timer.callback();
      return true;
    }
    return false;
  }
}

// A tick needs no system call. The occasional whole turn lets real timers and signals through.
const nextTick = (resolve: (value: unknown) => void): void => process.nextTick(resolve);
const nextTurn = (resolve: (value: unknown) => void): void => void setImmediate(resolve);

function isBefore(a: Timer, b: Timer): boolean {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}

function push(heap: Timer[], timer: Timer): void {
  let hole = heap.length;
  while (hole > 0) {
    const above = (hole - 1) >> 1;
    const parent = heap[above] as Timer;
    if (isBefore(parent, timer)) break;
    heap[hole] = parent;
    hole = above;
  }
  heap[hole] = timer;
}

function removeFirst(heap: Timer[]): void {
  const last = heap.pop();
  if (!last || heap.length === 0) return;
  let hole = 0;
  for (let below = 1; below < heap.length; below = 2 * hole + 1) {
    const right = heap[below + 1];
    if (right && isBefore(right, heap[below] as Timer)) below++;
    const child = heap[below] as Timer;
    if (isBefore(last, child)) break;
    heap[hole] = child;
    hole = below;
  }
  heap[hole] = last;
}
