import type { Kind } from '../api/kinds.ts';
import { sleep } from '../cluster/clock.ts';
import { hasStatus, type Scope } from '../cluster/port.ts';
import { messageOf } from './log.ts';
import { backoffMs, type Runtime } from './runtime.ts';
import type { Store } from './store.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** A watch that ends sooner than this counts as a failure, so that a proxy that cuts every one short causes no storm. */
const HEALTHY_WATCH_MS = 1000;
/** About a minute's worth. Then the Rollouts that wait for the kind are told, and the tries go on. */
const TRIES_BEFORE_GIVING_UP = 16;
/** An API server that has just started refuses everything, until it has read the roles. */
const DOUBT_REFUSAL_MS = 10_000;

export interface Source {
  kind: Kind;
  /** Narrows the kind's own. */
  scope?: Scope;
  store: Store;
  /** Called after each list, with the error if the kind is not served, may not be read, or keeps failing. */
  onListed(error: unknown): void;
}

/** Keeps the store current until the controller stops: lists, watches from there, and lists again when that is too old. */
export async function inform(
  { cluster, clock, log, signal }: Runtime,
  { kind, scope: within, store, onListed }: Source,
): Promise<void> {
  const scope: Scope = { hasLabel: kind.hasLabel, ...within };
  let mustList = true;
  let failures = 0;
  /** A right that it has had is not taken for lost before this. */
  let trustedUntil = 0;
  while (!signal.aborted) {
    const startedAt = clock.now();
    let watched = false;
    try {
      if (mustList) {
        store.replace(await cluster.list(kind, { ...scope, keep: store.sieve() }));
        mustList = false;
        trustedUntil = Number.POSITIVE_INFINITY;
        onListed(undefined);
      }
      watched = true;
      await cluster.watch(kind, { ...scope, resourceVersion: store.position, signal }, (event) => store.apply(event));
    } catch (error) {
      if (signal.aborted) return;
      if (hasStatus(error, 403)) trustedUntil = Math.min(trustedUntil, clock.now() + DOUBT_REFUSAL_MS);
      const isSettled = hasStatus(error, 403)
        ? clock.now() >= trustedUntil
        : hasStatus(error, 404) || failures >= TRIES_BEFORE_GIVING_UP;
      if (mustList && isSettled) onListed(error);
      else
        log[hasStatus(error, 410) ? 'debug' : 'warn'](
          { kind: kind.kind, error: messageOf(error) },
          'watch interrupted',
        );
      // 504 says that the server is behind the version asked for, which a list would not wait on.
      mustList ||= hasStatus(error, 403, 404, 410, 504);
    }
    failures = watched && clock.now() - startedAt >= HEALTHY_WATCH_MS ? 0 : failures + 1;
    if (failures > 0) await sleep(clock, backoffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), signal);
  }
}
