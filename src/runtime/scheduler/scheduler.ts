// Everything that makes work wait its turn. A process has one scheduler, which its shards share.

import { EVENT, ROLLOUT } from '../../api/kinds.ts';
import type { Clock } from '../../cluster/clock.ts';
import { intercept } from '../../cluster/intercept.ts';
import type { Cluster } from '../../cluster/port.ts';
import { MainThread } from './main-thread.ts';
import type { Priority } from './priority.ts';
import { Seats } from './seats.ts';
import { type Rate, Tokens } from './tokens.ts';
import { type Ask, Batch, grant, inOrder, type Usage } from './waiting.ts';

/** How much of each may be under way at once. The names are those of the metrics' `resource` label. */
export const SEATS = {
  workers: 16,
  /** Aborts and commands have workers of their own, so that they need not wait for a slow pass to end. */
  urgent_workers: 16,
  /** These decide what to notify of. They are few, so that a backlog leaves the namespace's updates their turn. */
  notification_workers: 4,
  /** Kubernetes' ReplicaSet controller has five workers by default, which these keep busy. */
  replica_set_changes: 6,
  metric_calls: 512,
  /** Metric calls that take much to the worker thread with them, which an object's size limits to about 1.5 MiB each. */
  large_metrics: 8,
  /** Each may hold 4 MiB. */
  large_replies: 4,
  /** A call that is parsing, evaluating or rendering has the worker thread to itself. */
  worker_thread: 1,
  events: 8,
  notifications: 64,
} as const;

export type Resource = keyof typeof SEATS;

/** Half of all metric calls, so that a provider that hangs leaves room for the others. */
const CALLS_PER_PROVIDER = SEATS.metric_calls / 2;

/** Changes come in bursts, so a pass that waits a moment takes in several, and costs one write for all of them. */
const GATHER_MS = { ordinary: 50, background: 1000 };

export class Scheduler {
  /** Whether requests are limited. If not, changes of ReplicaSets do not wait either. */
  readonly hasBudget: boolean;
  readonly #clock: Clock;
  readonly #seats: Record<Resource, Seats>;
  readonly #providers = new Map<string, Seats>();
  /** Rollouts' kinds have one bucket and all others a second, so statuses and ReplicaSets do not wait for each other. */
  readonly #buckets: [rollouts: Tokens, others: Tokens] | [];
  readonly #gathering: Partial<Record<Priority, Batch>>;
  readonly #mainThread: MainThread;

  /** Given `gather`, passes of every priority wait for that, and for no time besides. */
  constructor(clock: Clock, rate?: Rate, gather?: Ask) {
    this.hasBudget = rate !== undefined;
    this.#clock = clock;
    const seats = Object.entries(SEATS).map(([resource, size]) => [resource, new Seats(clock, size)]);
    this.#seats = Object.fromEntries(seats);
    this.#buckets = rate ? [new Tokens(clock, rate), new Tokens(clock, rate)] : [];
    const after = (ms: number): Batch => new Batch((then) => clock.after(ms, then));
    const timed = rate ? { ordinary: after(GATHER_MS.ordinary), background: after(GATHER_MS.background) } : {};
    const batch = gather && new Batch(gather);
    this.#gathering = batch ? { urgent: batch, ordinary: batch, background: batch } : timed;
    this.#mainThread = new MainThread(clock);
  }

  /** All that a pass waits for. It is never granted at once, since whoever asks may be halfway through a list. */
  pass(namespace: string, priority: Priority, workers: Resource = 'workers'): Ask {
    const [isUrgent, gathering] = [priority === 'urgent', this.#gathering[priority]];
    return inOrder([
      ...(gathering ? [gathering.join] : []),
      this.seat(isUrgent ? 'urgent_workers' : workers, namespace),
      ...(isUrgent ? [] : this.#buckets.map((bucket) => bucket.for(namespace, 'pass'))),
      this.#mainThread.for(namespace, isUrgent),
    ]);
  }

  seat(resource: Resource, namespace: string): Ask {
    return this.#seats[resource].for(namespace);
  }

  metricCall(namespace: string, provider: string): Ask {
    const seats = this.#providers.get(provider) ?? new Seats(this.#clock, CALLS_PER_PROVIDER);
    this.#providers.set(provider, seats);
    return inOrder([seats.for(namespace), this.seat('metric_calls', namespace)]);
  }

  /**
   * The same cluster, within the request budget. Watches are free. A request counts against the namespace that it is sent to,
   * unless `onBehalfOf` names another. Once the signal aborts, what is still waiting is refused.
   */
  limit(cluster: Cluster, signal: AbortSignal, claim: 'urgent' | 'ordinary', onBehalfOf?: string): Cluster {
    const [rollouts, others] = this.#buckets;
    if (!rollouts || !others) return cluster;
    return intercept(cluster, async ({ verb, kind, namespace }, send) => {
      const bucket = kind.apiVersion === ROLLOUT.apiVersion ? rollouts : others;
      if (verb !== 'watch') await grant(bucket.for(onBehalfOf ?? namespace, kind === EVENT ? 'event' : claim), signal);
      signal.throwIfAborted();
      return send();
    });
  }

  /** Who holds what, and who waits for it. A namespace may have several entries for one resource. */
  usage(): (Usage & { resource: string })[] {
    const named = (resource: string, entries: Usage[]): (Usage & { resource: string })[] =>
      entries.map((entry) => ({ ...entry, resource }));
    // A call that has its provider's seat is counted among all metric calls.
    const forProviders = [...this.#providers.values()]
      .flatMap((seats) => seats.usage())
      .map((entry) => ({ ...entry, held: 0 }));
    return [
      ...Object.entries(this.#seats).flatMap(([resource, seats]) => named(resource, seats.usage())),
      ...named('metric_calls', forProviders),
      ...named(
        'requests',
        this.#buckets.flatMap((bucket) => bucket.usage()),
      ),
      ...named('main_thread', this.#mainThread.usage()),
    ];
  }
}
