import { intercept, isWrite } from '../../src/cluster/intercept.ts';
import type { Cluster } from '../../src/cluster/port.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import type { Connection } from './connection.ts';

/** Tells a connection of each of its writes as that begins to wait for the request budget. */
export class WatchedScheduler extends Scheduler {
  readonly #connections = new WeakMap<Cluster, Connection>();

  /** `cluster` is what a controller is given of the connection. */
  watch(cluster: Cluster, connection: Connection): this {
    this.#connections.set(cluster, connection);
    return this;
  }

  override limit(cluster: Cluster, ...rest: [AbortSignal, 'urgent' | 'ordinary', string?]): Cluster {
    const [limited, connection] = [super.limit(cluster, ...rest), this.#connections.get(cluster)];
    if (!this.hasBudget || !connection) return limited;
    return intercept(limited, (call, send) => (isWrite(call) ? connection.decided(call, send) : send()));
  }
}
