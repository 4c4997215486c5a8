import { expect, test } from 'vitest';
import { sleep } from '../../../src/cluster/clock.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { LEASE, leaseRef, WANTED_BY } from '../../../src/runtime/leader/lease.ts';
import { shardLease } from '../../../src/runtime/shards/member.ts';
import { shardOf } from '../../../src/runtime/shards/share.ts';
import { Fleet, lease, NAMESPACES } from './fleet.ts';

async function three() {
  const fleet = new Fleet();
  const [x, y, z] = [fleet.join('x', 3), fleet.join('y', 3), fleet.join('z', 3)];
  await fleet.clock.advance(10_000);
  expect([fleet.holders(3).toSorted(), fleet.unfinished()]).toEqual([['x', 'y', 'z'], []]);
  return { fleet, x, y, z };
}

const loads = (holders) => [...new Set(holders)].map((who) => holders.filter((each) => each === who).length).sort();

test("the Leases' names, and the group's identity, are stored formats", async () => {
  const { fleet } = await three();
  expect(fleet.store.list(LEASE).map(({ metadata }) => metadata.name)).toEqual([
    'argo-rollouts-controller-lock',
    ...[0, 1, 2].map((index) => `argo-rollouts-controller-lock.shard-${index}-of-3`),
  ]);
  expect(fleet.holder()).toBe('serin-3-shards-15s');
  expect(shardLease(leaseRef('home', 'blue'), { index: 1, count: 2 }).name).toBe(
    'argo-rollouts-controller-lock-blue.shard-1-of-2',
  );
});

test('three processes take a shard each, and each Rollout has one writer and is reported by that one', async () => {
  const { fleet, ...processes } = await three();
  expect(new Set(fleet.writes.map(({ who }) => who)).size).toBe(3);
  for (const [who, { scrape }] of Object.entries(processes)) {
    const index = fleet.holders(3).indexOf(who);
    const lines = await scrape();
    const reported = new Set(lines.flatMap((line) => /^rollout_.*namespace="(\w)"/.exec(line)?.[1] ?? []));
    expect([...reported].sort()).toEqual(NAMESPACES.filter((each) => shardOf(each, 'web', 3) === index));
    expect(lines.filter((line) => line.startsWith('serin_shard_held'))).toEqual(
      [0, 1, 2].map((shard) => `serin_shard_held{shard="${shard}"} ${Number(shard === index)}`),
    );
  }
});

test("a dead process's shard is taken over within a lease duration and a retry period, and its successor gets one back", async () => {
  const { fleet, x } = await three();
  await fleet.updateAll('v2');
  x.freeze();
  await fleet.clock.advance(12_000);
  expect([fleet.holders(3).includes('x'), fleet.unfinished().length > 0]).toEqual([true, true]);
  await fleet.clock.advance(5000);
  expect(fleet.holders(3)).not.toContain('x');
  fleet.join('w', 3);
  await fleet.clock.advance(100);
  expect(fleet.holders(3).toSorted()).toEqual(['w', 'y', 'z']);
  expect(JSON.stringify(fleet.store.list(LEASE))).not.toContain(WANTED_BY);
  await fleet.clock.advance(15_000);
  expect(fleet.unfinished()).toEqual([]);
});

test("a process that stops hands its shard to a standby at once, and leaves the group's Lease held", async () => {
  const { fleet, x } = await three();
  fleet.join('w', 3);
  await fleet.clock.advance(5000);
  x.stop();
  await fleet.clock.advance(0);
  expect([fleet.holder(), ...fleet.holders(3).toSorted()]).toEqual(['serin-3-shards-15s', 'w', 'y', 'z']);
});

test('a process that was paused writes nothing for the shard that it lost, and then asks for one', async () => {
  const { fleet, x } = await three();
  x.freeze(17_500);
  await fleet.updateAll('v2');
  await fleet.clock.advance(16_900);
  expect(fleet.holders(3)).not.toContain('x');
  await fleet.clock.advance(15_000);
  expect([fleet.holders(3).toSorted(), fleet.unfinished()]).toEqual([['x', 'y', 'z'], []]);
});

test("a process that gives up one of its shards goes on reporting the other's Rollouts", async () => {
  const fleet = new Fleet();
  const x = fleet.join('x', 2);
  const reported = async (metric) =>
    (await x.scrape()).flatMap((line) => (line.startsWith(`${metric}{`) && /namespace="(\w)"/.exec(line)?.[1]) || []);
  await fleet.clock.advance(10_000);
  expect((await reported('rollout_info')).sort()).toEqual(NAMESPACES);
  fleet.join('y', 2);
  await fleet.clock.advance(1000);
  const kept = NAMESPACES.filter((each) => fleet.holders(2)[shardOf(each, 'web', 2)] === 'x');
  for (const metric of ['rollout_info', 'rollout_reconcile_count'])
    expect((await reported(metric)).sort()).toEqual(kept);
  expect(await x.scrape()).toContain('serin_leader 1');
});

test.each([
  [3, 2],
  [3, 1],
  [1, 3],
])('from %i shards to %i, the new processes wait until the last old one has gone', async (from, to) => {
  const fleet = new Fleet();
  const old = ['old-1', 'old-2'].map((name) => fleet.join(name, from));
  await fleet.clock.advance(10_000);
  for (const name of ['new-1', 'new-2']) fleet.join(name, to);
  old[0]?.stop();
  await fleet.clock.advance(20_000);
  await fleet.updateAll('v2');
  expect(fleet.takes.filter(({ who }) => who.startsWith('new'))).toEqual([]);
  old[1]?.stop();
  await fleet.clock.advance(30_000);
  expect(fleet.unfinished()).toEqual([]);
});

test("a member that cannot renew the group's Lease stops writing, though it can renew its shards'", async () => {
  const fleet = new Fleet();
  let isCut = false;
  const port = Object.create(intercept(fleet.cluster, (_, send) => send()));
  port.get = (ref) =>
    isCut && ref.name === lease.name ? Promise.reject(new ApiError(500, 'no')) : fleet.cluster.get(ref);
  fleet.join('x', 2, port);
  await fleet.clock.advance(10_000);
  fleet.join('alone', 1);
  isCut = true;
  await fleet.clock.advance(16_000);
  await fleet.updateAll('v2');
  await fleet.clock.advance(15_000);
  expect([fleet.holder(), fleet.unfinished()]).toEqual(['alone', []]);
});

test('an asker that dies costs the shard one renew deadline', async () => {
  const fleet = new Fleet([]);
  fleet.join('x', 2);
  await fleet.clock.advance(10_000);
  fleet.store.patch(shardLease(lease, { index: 1, count: 2 }), { metadata: { annotations: { [WANTED_BY]: 'gone' } } });
  await fleet.clock.advance(9000);
  expect(fleet.holders(2)).toEqual(['x', '']);
  await fleet.clock.advance(30_000);
  expect([fleet.holders(2), fleet.takes.length]).toEqual([['x', 'x'], 3]);
});

test("members whose renewals of the group's Lease always collide keep their terms, and even out", async () => {
  const fleet = new Fleet([]);
  const slow = intercept(fleet.cluster, (_, send) => sleep(fleet.clock, 400).then(() => send()));
  for (const name of ['p', 'q', 'r', 's', 't', 'u']) fleet.join(name, 8, slow);
  await fleet.clock.advance(30_000);
  const { length } = fleet.takes;
  await fleet.clock.advance(60_000);
  expect([loads(fleet.holders(8)), fleet.takes.length]).toEqual([[1, 1, 1, 1, 2, 2], length]);
});
