import { ApiError, Restored } from '../cluster/port.ts';
import { addressOf } from './keys.ts';
import { messageOf } from './log.ts';
import { backoffMs, type Runtime } from './runtime.ts';
import { higherOf, type Priority } from './scheduler/priority.ts';
import type { Resource, Scheduler } from './scheduler/scheduler.ts';
import type { Release } from './scheduler/waiting.ts';
import { Unanswered } from './unanswered.ts';

export interface Outcome {
  /** Something was changed, so there may be more to do. */
  wrote?: boolean;
  /** It has asked for more pods, so there will be little to do until they are ready. */
  awaitsPods?: boolean;
  failed?: boolean;
  /** Its writes are waiting for the scheduler, so it says nothing of whether they would fail again. */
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
  /** Those that run its passes that are not urgent. */
  workers?: Resource;
}

type Pass = (key: string, urgent: boolean) => Promise<Outcome>;

interface Item {
  /** That of the most pressing change since its last pass began, if there has been one. */
  wanted: Priority | undefined;
  /** It has asked the scheduler for a pass. */
  waiting: { priority: Priority; release: Release } | undefined;
  /** In a pass, or resting after a run of them. */
  busy: boolean;
  /** An urgent key stays so until a pass finds nothing more to write. */
  urgent: boolean;
  failures: number;
  writesInARow: number;
  cancelWake?: Release | undefined;
}

const FIRST_RETRY_MS = 20;
const LONGEST_RETRY_MS = 15_000;
/** Past this many writing passes in a row, something is undoing the writes or pods are churning, and haste helps neither. */
const FREE_WRITING_PASSES = 10;
const LONGEST_REST_MS = 1000;
/** Then it waits its turn, or a few aborts that cannot finish would starve the namespace's updates. */
const URGENT_TRIES = 3;

/**
 * Knows which keys need a pass, and tries again after a failure. A key gets one pass however often it was added, and never two
 * at a time. When that begins is for the scheduler to say.
 */
export class Queue {
  readonly #runtime: Runtime;
  readonly #scheduler: Scheduler;
  readonly #pass: Pass;
  readonly #options: QueueOptions;
  readonly #items = new Map<string, Item>();
  readonly #running = new Set<Promise<void>>();

  constructor(runtime: Runtime, scheduler: Scheduler, pass: Pass, options: QueueOptions = {}) {
    this.#runtime = runtime;
    this.#scheduler = scheduler;
    this.#pass = pass;
    this.#options = options;
    // The scheduler outlives a controller, so what this one no longer needs must not stand in the way of the next.
    runtime.signal.addEventListener('abort', () => this.#withdrawAll(), { once: true });
  }

  /** A change cuts a back-off short, since it may be the fix. An urgent one also wipes out the failures so far. */
  add(key: string, priority: Priority = 'ordinary'): void {
    if (this.#runtime.signal.aborted) return;
    const item = this.#itemOf(key);
    if (priority === 'urgent') Object.assign(item, { urgent: true, failures: 0, writesInARow: 0 });
    item.urgent ||= this.#options.isUrgent?.(key) === true;
    item.wanted = higherOf(item.wanted, priority === 'background' && !item.urgent ? priority : 'ordinary');
    if (item.busy) return;
    const goesFirst = item.urgent && item.failures < URGENT_TRIES && item.writesInARow <= FREE_WRITING_PASSES;
    this.#ask(key, item, goesFirst ? 'urgent' : item.wanted);
  }

  /** After the controller's signal has aborted, waits for the passes under way. */
  async stopped(): Promise<void> {
    await Promise.all(this.#running);
    for (const item of this.#items.values()) item.cancelWake?.();
  }

  #itemOf(key: string): Item {
    const fresh: Item = {
      wanted: undefined,
      waiting: undefined,
      busy: false,
      urgent: false,
      failures: 0,
      writesInARow: 0,
    };
    const item = this.#items.get(key) ?? fresh;
    this.#items.set(key, item);
    return item;
  }

  #ask(key: string, item: Item, priority: Priority): void {
    const earlier = item.waiting;
    if (earlier && higherOf(earlier.priority, priority) === earlier.priority) return;
    if (earlier) earlier.release();
    else this.#options.onReady?.(key);
    const turn = this.#scheduler.pass(addressOf(key).namespace, priority, this.#options.workers);
    const release = turn(() => {
      const run = this.#run(key, item, priority === 'urgent', release).then(() => void this.#running.delete(run));
      this.#running.add(run);
    });
    item.waiting = { priority, release };
  }

  #withdrawAll(): void {
    for (const item of this.#items.values()) item.waiting?.release();
  }

  async #run(key: string, item: Item, urgent: boolean, release: Release): Promise<void> {
    item.cancelWake?.();
    Object.assign(item, { wanted: undefined, waiting: undefined, busy: true, urgent: false, cancelWake: undefined });
    const outcome = await this.#pass(key, urgent).catch((error: unknown) => this.#thrown(key, error));
    release();
    if (urgent && (outcome.wrote || outcome.failed || outcome.postponed)) item.urgent = true;
    if (outcome.failed || !outcome.postponed) item.failures = outcome.failed ? item.failures + 1 : 0;
    if (outcome.wrote) item.writesInARow++;
    else if (!outcome.failed) item.writesInARow = 0;
    const excess = item.writesInARow - FREE_WRITING_PASSES;
    const restMs = Math.max(
      outcome.retryAfterMs ?? 0,
      excess > 0 && outcome.wrote ? backoffMs(excess, FIRST_RETRY_MS, LONGEST_REST_MS) : 0,
    );
    if (restMs === 0) this.#afterPass(key, item, outcome);
    else item.cancelWake = this.#runtime.clock.after(restMs, () => this.#afterPass(key, item, outcome));
  }

  #thrown(key: string, error: unknown): Outcome {
    // A stop refuses what was still to be sent.
    if (this.#runtime.signal.aborted) return {};
    if (error instanceof Unanswered) {
      void error.answered.then(() => this.add(key));
      return { postponed: true };
    }
    // The API server's refusals come and go, and the cache deals with a restore. Anything else is worth a person's look.
    const isRefusal = error instanceof ApiError;
    const level = isRefusal || error instanceof Restored ? 'warn' : 'error';
    this.#runtime.log[level]({ rollout: key, error: messageOf(error) }, 'pass failed');
    return { failed: true, retryAfterMs: isRefusal ? error.retryAfterMs : undefined };
  }

  #afterPass(key: string, item: Item, outcome: Outcome): void {
    const { wrote, awaitsPods, failed, postponed, wakeAt = Number.POSITIVE_INFINITY } = outcome;
    const { clock } = this.#runtime;
    const retryMs = failed ? backoffMs(item.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS) : Number.POSITIVE_INFINITY;
    const waitMs = Math.max(0, Math.min(retryMs, wakeAt - clock.now()));
    item.busy = false;
    if (Number.isFinite(waitMs)) item.cancelWake = clock.after(waitMs, () => this.add(key));
    // The answers to its own writes are changes too, and need no haste while the pods start.
    if (awaitsPods) item.wanted = 'background';
    if (item.wanted || wrote) this.add(key, item.wanted);
    else if (!Number.isFinite(waitMs) && !postponed) this.#items.delete(key);
  }
}
