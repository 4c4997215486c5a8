import { ApiError } from '../cluster/port.ts';
import type { Budget } from './budget.ts';
import { messageOf } from './log.ts';
import { backoffMs, type Runtime } from './runtime.ts';

export interface Outcome {
  /** Something was changed, so there may be more to do. */
  wrote?: boolean;
  failed?: boolean;
  /** It has put its writes off, so it says nothing of whether they would fail again. */
  postponed?: boolean;
  /** The least wait that the API server asked for. */
  retryAfterMs?: number | undefined;
  wakeAt?: number | undefined;
}

export interface QueueOptions {
  /** The key has begun to wait for a pass. */
  onReady?: ((key: string) => void) | undefined;
  /** Asked whenever the key is added. */
  isUrgent?: ((key: string) => boolean) | undefined;
  /** That from which the passes' requests are paid. */
  budget?: Budget | undefined;
  /** Ordinary keys wait up to this long for company. Changes come in bursts, and passes in a row cost less CPU. */
  gatherMs?: number | undefined;
}

type Pass = (key: string, urgent: boolean) => Promise<Outcome>;

interface Item {
  /** It has changed since its last pass began. */
  dirty: boolean;
  /** In a pass, or resting after a run of them. */
  busy: boolean;
  /** Until a pass finds nothing more to write. */
  urgent: boolean;
  failures: number;
  writesInARow: number;
  cancelWake?: (() => void) | undefined;
}

interface Lane {
  ready: Set<string>;
  running: Set<Promise<void>>;
}

/** For each lane. */
const WORKERS = 16;
const FIRST_RETRY_MS = 20;
const LONGEST_RETRY_MS = 15_000;
/** Past this many writing passes in a row, something is undoing the writes or pods are churning, and haste helps neither. */
const FREE_WRITING_PASSES = 10;
const LONGEST_REST_MS = 1000;
/** Then it waits its turn, or a few aborts that cannot finish would starve every update. */
const URGENT_TRIES = 3;
/** A pass that sends nothing never lets go of the event loop, and a fleet's worth in one go could cost the Lease. */
const LONGEST_STREAK = 100;

/**
 * Runs a pass for each key that was added: once however often it was, in order, and never two for one key at a time.
 * Urgent keys have a lane and workers of their own.
 */
export class Queue {
  readonly #runtime: Runtime;
  readonly #pass: Pass;
  readonly #options: QueueOptions;
  readonly #items = new Map<string, Item>();
  readonly #urgent: Lane = { ready: new Set(), running: new Set() };
  readonly #ordinary: Lane = { ready: new Set(), running: new Set() };
  readonly #gathered = new Set<string>();
  #cancelGathering: (() => void) | undefined;
  #cancelDispatch: (() => void) | undefined;
  /** The passes that have begun since the lanes were last empty, or the last breath. */
  #streak = 0;

  constructor(runtime: Runtime, pass: Pass, options: QueueOptions = {}) {
    this.#runtime = runtime;
    this.#pass = pass;
    this.#options = options;
  }

  /** A change cuts a back-off short, since it may be the fix. */
  add(key: string): void {
    if (this.#runtime.signal.aborted) return;
    const item = this.#itemOf(key);
    item.dirty = true;
    item.urgent ||= this.#options.isUrgent?.(key) === true;
    if (item.busy || this.#urgent.ready.has(key)) return;
    const wasReady = this.#ordinary.ready.has(key) || this.#gathered.has(key);
    const goesFirst = item.urgent && item.failures < URGENT_TRIES && item.writesInARow <= FREE_WRITING_PASSES;
    if (wasReady && !goesFirst) return;
    if (!wasReady) this.#options.onReady?.(key);
    if (this.#options.gatherMs && !goesFirst) {
      this.#gather(key, this.#options.gatherMs);
      return;
    }
    this.#gathered.delete(key);
    this.#ordinary.ready.delete(key);
    (goesFirst ? this.#urgent : this.#ordinary).ready.add(key);
    // Not at once: the caller may be halfway through a list.
    queueMicrotask(() => this.#dispatch());
  }

  /** Adds it as urgent, however its last passes went. */
  hurry(key: string): void {
    Object.assign(this.#itemOf(key), { urgent: true, failures: 0, writesInARow: 0 });
    this.add(key);
  }

  /** After the controller's signal has aborted, waits for the passes under way. */
  async stopped(): Promise<void> {
    await Promise.all([...this.#urgent.running, ...this.#ordinary.running]);
    this.#cancelGathering?.();
    this.#cancelDispatch?.();
    for (const item of this.#items.values()) item.cancelWake?.();
  }

  #itemOf(key: string): Item {
    const item = this.#items.get(key) ?? { dirty: false, busy: false, urgent: false, failures: 0, writesInARow: 0 };
    this.#items.set(key, item);
    return item;
  }

  #gather(key: string, ms: number): void {
    this.#gathered.add(key);
    this.#cancelGathering ??= this.#runtime.clock.after(ms, () => {
      this.#cancelGathering = undefined;
      for (const each of this.#gathered) this.#ordinary.ready.add(each);
      this.#gathered.clear();
      this.#dispatch();
    });
  }

  #dispatch(): void {
    for (const lane of [this.#urgent, this.#ordinary]) {
      for (const key of lane.ready) {
        if (lane.running.size >= WORKERS || this.#streak >= LONGEST_STREAK || this.#runtime.signal.aborted) break;
        if (lane === this.#ordinary && !this.#canAffordAnother()) break;
        lane.ready.delete(key);
        const run = this.#run(key, this.#itemOf(key), lane === this.#urgent).then(() => {
          lane.running.delete(run);
          this.#dispatch();
        });
        lane.running.add(run);
        if (++this.#streak === LONGEST_STREAK) this.#breathe();
      }
    }
    if (this.#urgent.ready.size + this.#ordinary.ready.size === 0) this.#streak = 0;
  }

  #breathe(): void {
    this.#runtime.clock.after(0, () => {
      this.#streak = 0;
      this.#dispatch();
    });
  }

  /**
   * If not, it dispatches again when it can. A pass waits for the budget before it decides, not after: changes that come
   * meanwhile then cost no write of their own, and no conflict.
   */
  #canAffordAnother(): boolean {
    const waitMs = this.#options.budget?.msUntil(this.#ordinary.running.size + 1) ?? 0;
    this.#cancelDispatch?.();
    this.#cancelDispatch = waitMs > 0 ? this.#runtime.clock.after(waitMs, () => this.#dispatch()) : undefined;
    return waitMs === 0;
  }

  async #run(key: string, item: Item, urgent: boolean): Promise<void> {
    item.cancelWake?.();
    Object.assign(item, { dirty: false, busy: true, urgent: false, cancelWake: undefined });
    const outcome = await this.#pass(key, urgent).catch((error: unknown): Outcome => {
      // A stop refuses what was still to be sent.
      if (this.#runtime.signal.aborted) return {};
      // The API server's refusals come and go. Anything else is worth a person's look.
      this.#runtime.log[error instanceof ApiError ? 'warn' : 'error'](
        { rollout: key, error: messageOf(error) },
        'pass failed',
      );
      return { failed: true };
    });
    if (urgent && (outcome.wrote || outcome.failed)) item.urgent = true;
    if (!outcome.postponed) item.failures = outcome.failed ? item.failures + 1 : 0;
    if (outcome.wrote) item.writesInARow++;
    else if (!outcome.failed) item.writesInARow = 0;
    const excess = item.writesInARow - FREE_WRITING_PASSES;
    const restMs = Math.max(
      outcome.retryAfterMs ?? 0,
      excess > 0 && outcome.wrote ? backoffMs(excess, FIRST_RETRY_MS, LONGEST_REST_MS) : 0,
    );
    if (restMs === 0) this.#release(key, item, outcome);
    else item.cancelWake = this.#runtime.clock.after(restMs, () => this.#release(key, item, outcome));
  }

  #release(key: string, item: Item, { wrote, failed, postponed, wakeAt = Number.POSITIVE_INFINITY }: Outcome): void {
    const { clock } = this.#runtime;
    const retryMs = failed ? backoffMs(item.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS) : Number.POSITIVE_INFINITY;
    const waitMs = Math.max(0, Math.min(retryMs, wakeAt - clock.now()));
    item.busy = false;
    if (item.dirty || wrote) this.add(key);
    else if (Number.isFinite(waitMs)) item.cancelWake = clock.after(waitMs, () => this.add(key));
    else if (!postponed) this.#items.delete(key);
  }
}
