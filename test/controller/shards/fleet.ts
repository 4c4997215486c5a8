// Processes with shards on the embedded cluster. Every write is checked against the Leases as they are when it lands.
import { setMaxListeners } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { EVENT, ROLLOUT } from '../../../src/api/kinds.ts';
import { intercept, isWrite } from '../../../src/cluster/intercept.ts';
import { runController } from '../../../src/controllers/controller.ts';
import { Election } from '../../../src/runtime/leader/election.ts';
import { leaseRef } from '../../../src/runtime/leader/lease.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { Metrics } from '../../../src/runtime/metrics/metrics.ts';
import { Member, shardLease } from '../../../src/runtime/shards/member.ts';
import { shardOf, shareOf } from '../../../src/runtime/shards/share.ts';
import { Machine } from '../../simulation/machine.ts';
import { Shop } from '../shop.ts';

export const TIMING = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 };
export const lease = leaseRef('home');
/** Each has a Rollout `web`, and of two or three shards none is left without. */
export const NAMESPACES = ['a', 'c', 'e'];

export class Fleet extends Shop {
  readonly takes: { who: string; shard: number; at: number }[] = [];
  readonly writes: { who: string; namespace: string; at: number }[] = [];

  readonly #unentitled: object[] = [];

  constructor(namespaces = NAMESPACES) {
    super();
    for (const namespace of namespaces)
      this.rollout(namespace, { steps: [{ setWeight: 50 }, { pause: { duration: 4 } }] });
    onTestFinished(() => expect(this.#unentitled).toEqual([]));
  }

  /** With 1, a controller without shards. */
  join(identity: string, count: number, port = this.cluster as any) {
    const stop = new AbortController();
    const machine = new Machine(this.clock);
    const metrics = new Metrics(machine, '1.2.3');
    const thawed = (cluster) =>
      intercept(cluster, async (_, send) => {
        await machine.awake();
        return send().finally(() => machine.awake());
      });
    const runtime = { cluster: thawed(port), clock: machine, log: silentLog, signal: stop.signal };
    const settings = { ...runtime, ...TIMING, steadyNow: () => this.clock.now(), lease, identity };
    const lead = ({ shard, term, signal: leaving }) => {
      this.takes.push({ who: identity, shard: shard.index, at: this.clock.now() });
      const signal = AbortSignal.any([leaving, term.signal]);
      setMaxListeners(0, signal);
      const cluster = thawed(term.guard(this.#checked(identity, count)));
      return runController({ ...runtime, cluster, signal, share: shareOf(shard), observer: metrics });
    };
    const member = new Member({ ...settings, shards: count });
    metrics.describeShards(() => member.holdings);
    if (count > 1) void member.run(lead);
    else void new Election(settings).run((term) => lead({ shard: { index: 0, count }, term, signal: stop.signal }));
    return {
      stop: () => stop.abort(),
      freeze: (ms = Number.POSITIVE_INFINITY) => machine.freeze(ms),
      scrape: async () => (await metrics.registry.metrics()).split('\n'),
    };
  }

  holder(ref = lease) {
    return this.store.get<any>(ref)?.spec.holderIdentity;
  }

  holders(count: number) {
    return Array.from({ length: count }, (_, index) => this.holder(shardLease(lease, { index, count })));
  }

  /** It lets the updates begin, and no more. */
  async updateAll(image: string) {
    for (const namespace of NAMESPACES) {
      const containers = [{ name: 'app', image }];
      this.store.patch(this.ref(namespace), { spec: { template: { spec: { containers } } } });
    }
    await this.clock.advance(500);
  }

  unfinished() {
    const isDone = ({ metadata, status }) =>
      status?.phase === 'Healthy' && status.observedGeneration === String(metadata.generation);
    return this.store.list<any>(ROLLOUT).flatMap((each) => (isDone(each) ? [] : each.metadata.namespace));
  }

  #checked(who: string, count: number) {
    return intercept(this.cluster, (call, send) => {
      if (!isWrite(call) || call.kind === EVENT) return send();
      const write = { who, namespace: call.namespace, at: this.clock.now() };
      const isEntitled =
        count === 1
          ? this.holder() === who
          : this.holder() === `serin-${count}-shards-15s` &&
            this.holders(count)[shardOf(call.namespace, 'web', count)] === who;
      (isEntitled ? this.writes : this.#unentitled).push(write);
      return send();
    });
  }
}
