// The processes of a run with shards. They hold real elections, over connections that have the same faults as any other.
//
// Each write must come from the Rollout's shard, and land while its process holds both Leases. No process may write after
// another has begun to.

import { setMaxListeners } from 'node:events';
import { IN_PLACE_KINDS, type Kind } from '../../src/api/kinds.ts';
import { intercept, isWrite } from '../../src/cluster/intercept.ts';
import type { Cluster } from '../../src/cluster/port.ts';
import { isClaimed } from '../../src/runtime/keys.ts';
import { Election } from '../../src/runtime/leader/election.ts';
import { type Lease, leaseRef } from '../../src/runtime/leader/lease.ts';
import { NextTerm, runStandingBy } from '../../src/runtime/leader/standby.ts';
import type { Term } from '../../src/runtime/leader/term.ts';
import { Member, shardLease } from '../../src/runtime/shards/member.ts';
import { type Shard, shardOf, shareOf } from '../../src/runtime/shards/share.ts';
import type { Share } from '../../src/runtime/share.ts';
import type { Sharding } from './case.ts';
import { Connection, injected } from './connection.ts';
import { Controllers, type Process } from './controllers.ts';
import { CROWD } from './crowd.ts';
import { Machine } from './machine.ts';
import { NAME, NAMESPACE } from './router-objects.ts';
import { WatchedScheduler } from './scheduler.ts';
import type { World } from './world.ts';

/** Four times the default, since a run lasts for hours. */
export const TIMING = { leaseDurationMs: 60_000, renewDeadlineMs: 40_000, retryPeriodMs: 15_000 };
const LEASE = leaseRef('home');

export interface MemberProcess extends Process {
  identity: string;
  startedAt: number;
  /** When it sent the write to a Lease that was last answered. */
  sentAt: number;
  /** With 1, it is a controller without shards. */
  count: number;
  /** Its shards expect to need no pod, revision, route or unclaimed Service. */
  isMistaken: boolean;
  machine: Machine;
  /** Until then it cannot reach any Lease, but all else. */
  cutUntil: number;
  tenures: Set<{ shard: Shard; connection: Connection }>;
  /** That of a controller which keeps its cache warm for the next term. */
  standby?: Connection | undefined;
  stopping: AbortController;
}

interface Writer {
  identity: string;
  /** When its process started, when it sent its claim, and when it took the shard. */
  startedAt: number;
  claimedAt: number;
  tookAt: number;
}

export class Members extends Controllers<MemberProcess> {
  /** As the Deployment has it now. */
  sharding: Sharding;
  #started = 0;
  /** The tenures that have written for each namespace's Rollout, in the order of their first writes. */
  readonly #writers = new Map<string, Writer[]>();

  constructor(world: World, sharding: Sharding) {
    super(world);
    this.sharding = sharding;
  }

  override get connections(): Connection[] {
    const tenures = this.running.flatMap(({ tenures }) => [...tenures]);
    const standbys = this.running.flatMap(({ standby }) => standby ?? []);
    return [...super.connections, ...tenures.map(({ connection }) => connection), ...standbys];
  }

  /** Those that have not been asked to stop. */
  get staying(): MemberProcess[] {
    return this.running.filter(({ stopping }) => !stopping.signal.aborted);
  }

  /** The process that runs the Rollout, or believes so. */
  get holder(): MemberProcess | undefined {
    return this.running.findLast(({ tenures }) => [...tenures].some(({ shard }) => hasRollout(shard)));
  }

  /** Every shard is held once, and no process holds two more than another. */
  get isBalanced(): boolean {
    const loads = this.running.map(({ tenures }) => tenures.size);
    const held = this.running.flatMap(({ tenures }) => [...tenures].map(({ shard }) => shard));
    const { count } = this.sharding;
    const isWhole = held.length === count && new Set(held.map(({ index }) => index)).size === count;
    return isWhole && held.every((shard) => shard.count === count) && Math.max(...loads) - Math.min(...loads) < 2;
  }

  /** Starts as many as are missing. */
  override start(): void {
    const { count, processes } = this.sharding;
    while (this.staying.filter((each) => each.count === count).length < processes) this.add();
  }

  add(): MemberProcess {
    const { world } = this;
    const machine = new Machine(world.clock, () => world.controllerNow);
    const self: MemberProcess = {
      identity: `process-${++this.#started}`,
      startedAt: world.clock.now(),
      sentAt: 0,
      count: this.sharding.count,
      isMistaken: this.#started % 2 === 1,
      machine,
      scheduler: new WatchedScheduler(world, machine),
      connection: new Connection(world, machine),
      cutUntil: 0,
      tenures: new Set(),
      stopping: new AbortController(),
      kill: () => {
        const connections = [self.connection, self.standby ?? [], [...self.tenures].map((each) => each.connection)];
        for (const part of [machine, ...connections.flat()]) part.dead = true;
        this.processes.delete(self);
        self.stopping.abort('killed');
      },
    };
    this.processes.add(self);
    this.#stand(self).then(self.kill, (error: Error) => world.fail('the controller threw', String(error.stack)));
    return self;
  }

  #stand(self: MemberProcess): Promise<void> {
    const { identity, count, machine, stopping } = self;
    const steadyNow = (): number => this.world.clock.now();
    const cluster = intercept(self.connection, (call, send) => {
      const sentAt = steadyNow();
      if (sentAt < self.cutUntil) return Promise.reject(injected(503));
      const answer = send();
      if (isWrite(call))
        answer.then(
          () => {
            self.sentAt = sentAt;
          },
          () => {},
        );
      return answer;
    });
    const runtime = { cluster: thawed(cluster, machine), clock: machine, log: this.log, signal: stopping.signal };
    const settings = { ...runtime, ...TIMING, steadyNow, lease: LEASE, identity };
    return count === 1
      ? runStandingBy(new Election(settings), stopping.signal, (term) =>
          this.#lead(self, { index: 0, count }, term, stopping.signal),
        )
      : new Member({ ...settings, shards: count }).run(({ shard, term, signal }) =>
          this.#lead(self, shard, term, signal),
        );
  }

  async #lead(self: MemberProcess, shard: Shard, term: Term | NextTerm, leaving: AbortSignal): Promise<void> {
    const connection = new Connection(this.world, self.machine);
    const tenure = { shard, connection, identity: self.identity, startedAt: self.startedAt, claimedAt: 0, tookAt: 0 };
    connection.dead = self.machine.dead;
    connection.onLand = ({ kind, namespace }) =>
      namespace === CROWD || this.#mayServeOrphan(shard, kind) || this.#judge(tenure, shard, namespace);
    const leads = term instanceof NextTerm ? term.begun : undefined;
    const take = (): void => {
      self.standby = undefined;
      tenure.claimedAt = self.sentAt;
      tenure.tookAt = this.world.clock.now();
      self.tenures.add(tenure);
      if (hasRollout(shard)) this.world.note(`${self.identity} takes the Rollout's shard, of ${shard.count}`);
    };
    self.standby = leads && connection;
    if (leads) void leads.then(take);
    else take();
    const signal = AbortSignal.any([leaving, term.signal]);
    setMaxListeners(0, signal);
    // The connection stays open when the term ends, so a write under way still lands.
    const cluster = thawed(term.guard(connection), self.machine);
    const share = shard.count > 1 ? (self.isMistaken ? this.#mistaken(shareOf(shard)) : shareOf(shard)) : undefined;
    await this.control({
      cluster,
      clock: self.machine,
      signal,
      share,
      leads,
      scheduler: self.scheduler.watch(cluster, connection),
    });
    if (!self.tenures.delete(tenure)) return;
    if (term instanceof NextTerm ? term.signal.aborted : term.isOver()) this.world.reached.add('path a term lapses');
    else if (!self.stopping.signal.aborted) this.world.reached.add('path a shard is given to a process that asks');
  }

  #mistaken(share: Share): Share {
    const expects: Share['expects'] = (kind, object) => {
      // A shard expects an object that is nobody's only if it keeps all of that kind.
      const owner = { apiVersion: 'v1', kind: 'Stranger', uid: '', controller: true };
      const isDivided = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].some((name) => {
        const metadata = { namespace: 'elsewhere', name, ownerReferences: [{ ...owner, name }] };
        return !share.expects(kind, { ...object, metadata });
      });
      if (!isDivided || IN_PLACE_KINDS.includes(kind) || isClaimed(kind, object)) return share.expects(kind, object);
      this.world.reached.add('path a shard keeps too little of an object');
      return false;
    };
    return { ...share, expects };
  }

  /** An AnalysisRun that has no owner belongs to the shard of its own name until it is adopted. */
  #mayServeOrphan(shard: Shard, { kind }: Kind): boolean {
    const hadOrphans = ['fault restore', 'fault orphaning'].some((name) => this.world.reached.has(name));
    return kind === 'AnalysisRun' && hadOrphans && !hasRollout(shard);
  }

  /** A restore of etcd has undone the writer's claim before its rival could see it, and the writer has yet to renew. */
  #wasUndoneUnseen({ tookAt }: Writer, rival: Writer): boolean {
    const { restores, clock, setup } = this.world;
    return restores
      .filter(({ at }) => at >= tookAt && clock.now() - at < TIMING.renewDeadlineMs)
      .some(
        ({ at }) =>
          at - tookAt <= (setup.watchMs ?? 0) || rival.startedAt >= at || (rival.claimedAt <= at && at <= rival.tookAt),
      );
  }

  /** Every other write is for the one Rollout in its namespace, whichever shard makes it. */
  #judge(writer: Writer, shard: Shard, namespace: string): void {
    const { world } = this;
    const { identity } = writer;
    const writers = this.#writers.get(namespace) ?? [];
    this.#writers.set(namespace, writers);
    if (!writers.includes(writer)) writers.push(writer);
    const rival = writers.slice(writers.indexOf(writer)).find((later) => later.identity !== identity);
    if (rival && !this.#wasUndoneUnseen(writer, rival))
      world.fail('two writers', `${identity} wrote after ${rival.identity} had begun to`);
    if (rival) world.receiver?.noteRivals();
    if (writers.some((each) => each.identity !== identity)) world.reached.add('path another process takes over');

    const holderOf = (ref: typeof LEASE): string => world.cluster.store.get<Lease>(ref)?.spec?.holderIdentity ?? '';
    const isEntitled =
      shard.count === 1
        ? holderOf(LEASE) === identity
        : holderOf(shardLease(LEASE, shard)) === identity && holderOf(LEASE).startsWith(`serin-${shard.count}-`);
    // A restore brings back the Leases' earlier holders, and the present one finds that out only when it renews.
    const wasRestored = world.restores.some(({ at }) => world.clock.now() - at < TIMING.renewDeadlineMs);
    if (!hasRollout(shard, namespace))
      world.fail('a write by another shard', `by shard ${shard.index} of ${shard.count}`);
    else if (!isEntitled && !wasRestored)
      world.fail('a write without the Leases', `${identity} no longer held them when it landed`);
  }
}

function hasRollout({ index, count }: Shard, namespace = NAMESPACE): boolean {
  return shardOf(namespace, NAME, count) === index;
}

/** A frozen process neither sends a request nor hears an answer. */
function thawed(cluster: Cluster, machine: Machine): Cluster {
  return intercept(cluster, async (_, send) => {
    await machine.awake();
    return send().finally(() => machine.awake());
  });
}
