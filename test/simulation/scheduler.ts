import type { Clock } from '../../src/cluster/clock.ts';
import { intercept, isWrite } from '../../src/cluster/intercept.ts';
import type { Cluster } from '../../src/cluster/port.ts';
import type { Priority } from '../../src/runtime/scheduler/priority.ts';
import { type Resource, Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import type { Ask } from '../../src/runtime/scheduler/waiting.ts';
import type { Connection } from './connection.ts';
import { CROWD } from './crowd.ts';
import { promptMs } from './promptness.ts';
import { NAMESPACE } from './router-objects.ts';
import type { World } from './world.ts';

/** Tells a connection of each of its writes as that begins to wait for the request budget, and times the waits beside a crowd. */
export class WatchedScheduler extends Scheduler {
  readonly #world: World;
  readonly #connections = new WeakMap<Cluster, Connection>();
  /** For each pass that waits in the main namespace, what starts its time afresh. */
  readonly #restarts = new Set<() => void>();

  constructor(world: World, clock: Clock) {
    super(clock, world.setup.rate);
    this.#world = world;
  }

  /** `cluster` is what a controller is given of the connection. */
  watch(cluster: Cluster, connection: Connection): this {
    this.#connections.set(cluster, connection);
    return this;
  }

  override pass(namespace: string, priority: Priority, workers?: Resource): Ask {
    const ask = super.pass(namespace, priority, workers);
    // Other passes, such as those over its Services, give way to the Rollout's own commands. That wait is not the crowd's doing.
    if (namespace === NAMESPACE && priority === 'urgent') for (const restart of this.#restarts) restart();
    // The notifier may be left waiting behind all of those.
    return workers === 'notification_workers' ? ask : this.#timed(ask, namespace, 'a pass');
  }

  override seat(resource: Resource, namespace: string): Ask {
    return this.#timed(super.seat(resource, namespace), namespace, resource, resource);
  }

  override metricCall(namespace: string, provider: string): Ask {
    return this.#timed(super.metricCall(namespace, provider), namespace, 'a metric call', 'metric_calls');
  }

  override limit(cluster: Cluster, ...rest: [AbortSignal, 'urgent' | 'ordinary', string?]): Cluster {
    const [limited, connection] = [super.limit(cluster, ...rest), this.#connections.get(cluster)];
    if (!this.hasBudget || !connection) return limited;
    return intercept(limited, (call, send) => {
      if (call.verb === 'watch') return send();
      if (!isWrite(call)) return call.namespace ? connection.confirming(call.namespace, send) : send();
      // Events are meant to wait.
      const isTimed = call.namespace === NAMESPACE && call.kind.kind !== 'Event';
      const end = isTimed ? this.#begin(`a write of a ${call.kind.kind}`, 'requests') : undefined;
      return connection.decided(call, send).finally(end);
    });
  }

  #timed(ask: Ask, namespace: string, what: string, resource?: Resource): Ask {
    if (!this.#world.setup.crowd || namespace !== NAMESPACE || resource === 'events') return ask;
    return (granted) => {
      const end = this.#begin(what, resource);
      const release = ask(() => {
        end?.();
        granted();
      });
      return () => {
        end?.();
        release();
      };
    };
  }

  /** The main Rollout begins to wait. The result ends the wait. */
  #begin(what: string, resource: Resource | 'requests' | undefined): (() => void) | undefined {
    const world = this.#world;
    if (!world.setup.crowd) return undefined;
    if (this.usage().some((each) => each.resource === resource && each.namespace === CROWD && each.waiting > 0))
      world.reached.add(`path served while a crowd waits for ${resource}`);
    if (!world.isTimed) return undefined;
    const limitMs = promptMs(world.setup);
    const start = (): (() => void) =>
      world.clock.after(limitMs, () =>
        world.fail('promise 12: long-wait', `the Rollout has waited ${limitMs} ms for ${what}`),
      );
    let cancel = start();
    const restart = (): void => {
      cancel();
      cancel = start();
    };
    if (what === 'a pass') this.#restarts.add(restart);
    return () => {
      this.#restarts.delete(restart);
      cancel();
    };
  }
}
