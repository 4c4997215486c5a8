// An API server that stays up while etcd is restored keeps its watches open, and says nothing on them until etcd has passed
// its old revision. What changed in between is never reported. Only asking for the revision shows that.
import { sleep, systemClock } from '../clock.ts';
import { ApiError, Restored } from '../port.ts';
import { isAfter } from '../resource-version.ts';
import { TimedOut } from './exchange.ts';

export interface OpenWatch {
  /** The version up to which it has reported every change. */
  position: string;
  /** Asks etcd for its present revision, with no right but the watch's own. */
  revision(signal: AbortSignal): Promise<string>;
  fail(error: Error): void;
}

/** One lost request is no sign that etcd was away. */
const FAILURES_OF_AN_OUTAGE = 2;

/** Checks the open watches of one connection together, with one request in each period. */
export class RevisionCheck {
  readonly #periodMs: number;
  readonly #watches = new Set<OpenWatch>();
  #stop: AbortController | undefined;

  constructor(periodMs: number) {
    this.#periodMs = periodMs;
  }

  /** The result takes the watch out again. */
  add(watch: OpenWatch): () => void {
    this.#watches.add(watch);
    if (!this.#stop) {
      this.#stop = new AbortController();
      void this.#run(this.#stop.signal);
    }
    return () => {
      this.#watches.delete(watch);
      if (this.#watches.size > 0) return;
      this.#stop?.abort();
      this.#stop = undefined;
    };
  }

  async #run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    for (;;) {
      await sleep(systemClock, this.#periodMs, signal);
      if (signal.aborted) return;
      const furthest = [...this.#watches].reduce((one, other) => (isAfter(other.position, one.position) ? other : one));
      const { position } = furthest;
      try {
        const revision = await furthest.revision(signal);
        if (isAfter(position, revision)) this.#failAll(new Restored());
        // The watches are left alone until now, since no list could have replaced them.
        else if (failures >= FAILURES_OF_AN_OUTAGE)
          this.#failAll(new Error('etcd has been out of reach, so the watch may have missed changes'));
        failures = 0;
      } catch (error) {
        if (suggestsOutage(error)) failures++;
      }
    }
  }

  #failAll(error: Error): void {
    for (const watch of [...this.#watches]) watch.fail(error);
  }
}

/** Without etcd, an API server fails or keeps the request waiting. A fault on this side, such as a plugin's, says nothing of it. */
function suggestsOutage(error: unknown): boolean {
  return error instanceof ApiError ? error.status >= 500 : (error as Error).cause instanceof TimedOut;
}
