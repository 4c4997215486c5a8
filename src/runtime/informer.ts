import type { Kind } from '../api/kinds.ts';
import { sleep } from '../cluster/clock.ts';
import { askedWaitMs, hasStatus, Restored, type Scope } from '../cluster/port.ts';
import type { CrdWatch } from './crd-watch.ts';
import { messageOf } from './log.ts';
import { backoffMs, HEALTHY_WATCH_MS, type Runtime } from './runtime.ts';
import type { Store } from './store.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** Between the lists that follow breaks, while those keep coming. A watch that outlasts the longest starts them afresh. */
const [FIRST_LIST_INTERVAL_MS, LONGEST_LIST_INTERVAL_MS] = [2000, 180_000];
/** About a minute's worth. Then the Rollouts that wait for the kind are told, and the tries go on. */
const TRIES_BEFORE_GIVING_UP = 16;
/** Each try may itself take long, while the API server asks it to wait. */
const GIVE_UP_AFTER_MS = 60_000;
/** An API server that has just started refuses everything, until it has read the roles. */
const DOUBT_REFUSAL_MS = 10_000;

export interface Source {
  kind: Kind;
  /** Narrows the kind's own. */
  scope?: Scope;
  store: Store;
  /** Without one, a kind that is not served is asked for again like any that fails. */
  crdWatch?: CrdWatch | undefined;
  /** Called after each list, with the error if the kind is not served, may not be read, or keeps failing. */
  onListed(error: unknown): void;
  /** Called when a list or a watch shows that etcd has been restored. After a list, the store is right already. */
  onRestored?(): void;
}

/** Keeps the store current until the controller stops. */
export function inform(runtime: Runtime, source: Source): Promise<void> {
  return new Informer(runtime, source).run();
}

/** Lists, watches from there, and lists again when the watch cannot be trusted to go on where it stopped. */
export class Informer {
  readonly #runtime: Runtime;
  readonly #source: Source;
  readonly #scope: Scope;
  /** Ends the present list or watch, or the wait after it. */
  #round = new AbortController();
  #mustList = true;
  #listAt = 0;
  /** A watch has broken since the last list. The next watch goes on from where it was, but only until `#nextListAt`. */
  #owesList = false;
  #nextListAt = 0;
  #listsAfterBreaks = 0;
  #failures = 0;
  /** A right that it has had is not taken for lost before this. */
  #trustedUntil = 0;
  #interruptedSince: number | undefined;
  /** When the present watch was accepted. */
  #watchingSince: number | undefined;

  constructor(runtime: Runtime, source: Source) {
    this.#runtime = runtime;
    this.#source = source;
    this.#scope = { hasLabel: source.kind.hasLabel, ...source.scope };
  }

  /** Since when the store may have missed changes. */
  get interruptedSince(): number | undefined {
    return this.#hasWatchedFor(HEALTHY_WATCH_MS) ? undefined : this.#interruptedSince;
  }

  async run(): Promise<void> {
    const { signal } = this.#runtime;
    const stop = (): void => this.#round.abort();
    signal.addEventListener('abort', stop);
    while (!signal.aborted) {
      this.#round = new AbortController();
      await this.#follow(this.#round.signal);
    }
    signal.removeEventListener('abort', stop);
  }

  /** Drops the list or watch that is under way, and lists after the delay. */
  relist(delayMs: number): void {
    this.#listAt = this.#runtime.clock.now() + delayMs;
    this.#mustList = true;
    this.#round.abort();
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const { clock } = this.#runtime;
    let failure: { error: unknown } | undefined;
    try {
      if (this.#mustList) await this.#list(signal);
      await this.#watch(signal);
    } catch (error) {
      failure = { error };
    }
    const wasOpen = this.#watchingSince !== undefined;
    const wasHealthy = this.#hasWatchedFor(HEALTHY_WATCH_MS);
    if (this.#hasWatchedFor(LONGEST_LIST_INTERVAL_MS)) this.#listsAfterBreaks = 0;
    this.#watchingSince = undefined;
    if (wasHealthy) this.#interruptedSince = undefined;
    if (signal.aborted) return;
    const isMissing = this.#mustList && hasStatus(failure?.error, 404);
    if (failure) this.#fail(failure.error, wasOpen);
    this.#failures = wasHealthy ? 0 : this.#failures + 1;
    const askedMs = askedWaitMs(failure?.error);
    const waitMs = Math.max(askedMs, this.#failures && backoffMs(this.#failures, FIRST_RETRY_MS, LONGEST_RETRY_MS));
    if (waitMs > 0) await sleep(clock, waitMs, signal);
    // A CRD is established a moment before its kind is served, so the tries that follow start with the shortest wait.
    if (isMissing && (await this.#source.crdWatch?.whileMissing(signal))) this.#failures = 0;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { cluster, clock } = this.#runtime;
    const { kind, store, onRestored } = this.#source;
    const onOpen = (): void => {
      this.#watchingSince = clock.now();
    };
    const untilListMs = Math.max(0, this.#nextListAt - clock.now());
    const cancelList = this.#owesList ? clock.after(untilListMs, () => this.relist(0)) : undefined;
    try {
      await cluster.watch(kind, { ...this.#scope, resourceVersion: store.position, signal, onOpen }, (event) => {
        if (signal.aborted) return;
        if (!onRestored || !store.isContradictedBy(event)) return store.apply(event);
        store.distrust();
        onRestored();
      });
    } finally {
      cancelList?.();
    }
  }

  async #list(signal: AbortSignal): Promise<void> {
    const { kind, store, onListed, onRestored } = this.#source;
    const { cluster, clock } = this.#runtime;
    if (clock.now() < this.#listAt) await sleep(clock, this.#listAt - clock.now(), signal);
    signal.throwIfAborted();
    store.beginList();
    const listing = await cluster.list(kind, { ...this.#scope, keep: store.sieve(), signal });
    signal.throwIfAborted();
    const wasRestored = store.replace(listing);
    if (this.#owesList)
      this.#nextListAt =
        clock.now() + backoffMs(++this.#listsAfterBreaks, FIRST_LIST_INTERVAL_MS, LONGEST_LIST_INTERVAL_MS);
    this.#mustList = this.#owesList = false;
    this.#trustedUntil = Number.POSITIVE_INFINITY;
    this.#interruptedSince = undefined;
    if (wasRestored) onRestored?.();
    onListed(undefined);
  }

  #fail(error: unknown, wasOpen: boolean): void {
    const { clock, log } = this.#runtime;
    const { kind, store, onListed, onRestored } = this.#source;
    const now = clock.now();
    const since = this.#interruptedSince ?? now;
    this.#interruptedSince = since;
    if (hasStatus(error, 403)) this.#trustedUntil = Math.min(this.#trustedUntil, now + DOUBT_REFUSAL_MS);
    const isSettled = hasStatus(error, 403)
      ? now >= this.#trustedUntil
      : hasStatus(error, 404) || this.#failures >= TRIES_BEFORE_GIVING_UP || now - since >= GIVE_UP_AFTER_MS;
    if (this.#mustList && isSettled) onListed(error);
    else
      log[hasStatus(error, 410) ? 'debug' : 'warn']({ kind: kind.kind, error: messageOf(error) }, 'watch interrupted');
    // While an API server was out of reach, etcd may have been restored. A watch from the old version would then be accepted
    // and say nothing of it. One that only asks for patience or for new credentials has been there all along.
    if (hasStatus(error, 401, 429)) return;
    // Only a watch that was cut can go on meanwhile. After any other failure, nothing but a list brings news.
    const wasCut = wasOpen && !hasStatus(error, 403, 404, 410) && !(error instanceof Restored);
    this.#owesList ||= wasCut;
    this.#mustList ||= !wasCut || now >= this.#nextListAt;
    if (!(error instanceof Restored)) return;
    store.distrust();
    onRestored?.();
  }

  #hasWatchedFor(ms: number): boolean {
    return this.#watchingSince !== undefined && this.#runtime.clock.now() - this.#watchingSince >= ms;
  }
}
