// A controller that keeps its cache warm until it wins the Lease.
import { expect, test } from 'vitest';
import { ANALYSIS_TEMPLATE, REPLICA_SET, refTo } from '../../src/api/kinds.ts';
import { type Call, intercept, isWrite } from '../../src/cluster/intercept.ts';
import { runController } from '../../src/controllers/controller.ts';
import { Election } from '../../src/runtime/leader/election.ts';
import { LEASE, leaseRef } from '../../src/runtime/leader/lease.ts';
import { runStandingBy } from '../../src/runtime/leader/standby.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { METRICS, Shop } from './shop.ts';

const TIMING = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 };
const PAUSING = { steps: [{ setWeight: 50 }, { pause: {} }, { analysis: { templates: [{ templateName: 'check' }] } }] };

function join({ cluster: embedded, clock }: Shop, identity: string) {
  const stop = new AbortController();
  const self = { calls: [] as Call[], passes: [] as string[], isCutOff: false, stop: () => stop.abort() };
  const cluster = intercept(embedded, (call, send) => {
    if (call.kind === LEASE) return self.isCutOff ? Promise.reject(new Error('cut off')) : send();
    self.calls.push(call);
    return send();
  });
  const runtime = { cluster, clock, log: silentLog, signal: stop.signal };
  const election = new Election({
    ...runtime,
    ...TIMING,
    steadyNow: () => clock.now(),
    lease: leaseRef('home'),
    identity,
  });
  const passing = ({ namespace }) => {
    self.passes.push(namespace);
    return () => {};
  };
  const observer: any = new Proxy({ passing }, { get: (known, name) => known[name] ?? (() => {}) });
  const ended = runStandingBy(election, stop.signal, (term) => {
    const signal = AbortSignal.any([stop.signal, term.signal]);
    return runController({ ...runtime, cluster: term.guard(cluster), signal, leads: term.begun, observer });
  });
  return Object.assign(self, { ended });
}

async function leaderAndStandby(resting = 0) {
  const shop = new Shop();
  for (let index = 0; index < resting; index++) shop.rollout(`a-${index}`);
  shop.create(ANALYSIS_TEMPLATE, 'shop', 'check', { metrics: METRICS });
  shop.rollout('shop', PAUSING);
  const leader = join(shop, 'leader');
  await shop.minute();
  const standby = join(shop, 'standby');
  await shop.update('shop', 'v2');
  const sizes = (namespace: string) =>
    shop.store
      .list<any>(REPLICA_SET, { namespace })
      .map(({ spec }) => spec.replicas)
      .sort();
  return { shop, leader, standby, sizes };
}

test('a standby writes nothing, and needs no list to abort when it leads', async () => {
  const { shop, leader, standby, sizes } = await leaderAndStandby();
  expect([standby.calls.filter(isWrite), standby.passes, sizes('shop')]).toEqual([[], [], [1, 1]]);
  leader.stop();
  shop.store.patch(shop.ref('shop'), { status: { abort: true } }, 'status');
  standby.calls.length = 0;
  await shop.minute();
  expect(sizes('shop')).toEqual([0, 2]);
  const cached = ['Rollout', 'Service', 'AnalysisRun', 'AnalysisTemplate', 'Experiment', 'RolloutPolicy'];
  expect(standby.calls.filter(({ verb, kind }) => verb === 'list' && cached.includes(kind.kind))).toEqual([]);
});

test('an update gets its pass before the Rollouts at rest, and each of those gets one too', async () => {
  const { shop, leader, standby, sizes } = await leaderAndStandby(120);
  leader.stop();
  const [damaged] = shop.store.list(REPLICA_SET, { namespace: 'a-99' });
  shop.store.patch(refTo(REPLICA_SET, damaged), { spec: { replicas: 0 } });
  await shop.minute();
  const rollouts = standby.passes.filter(Boolean);
  expect(rollouts.indexOf('shop')).toBeLessThan(2);
  expect([new Set(rollouts).size, sizes('a-99')]).toEqual([121, [2]]);
});

test('one that has lost the Lease stands by again, and leads with what happened meanwhile', async () => {
  const { shop, leader, standby, sizes } = await leaderAndStandby();
  leader.isCutOff = true;
  await shop.minute();
  leader.isCutOff = false;
  leader.calls.length = 0;
  shop.store.patch(shop.ref('shop'), { status: { abort: true } }, 'status');
  await shop.minute();
  expect([leader.calls.filter(isWrite), sizes('shop')]).toEqual([[], [0, 2]]);
  standby.stop();
  shop.store.patch(shop.ref('shop'), { status: { abort: false } }, 'status');
  await shop.minute();
  expect(sizes('shop')).toEqual([1, 1]);
});

test('a standby that is stopped ends without having led', async () => {
  const { shop, standby } = await leaderAndStandby();
  standby.stop();
  await Promise.all([standby.ended, shop.minute()]);
  expect(standby.passes).toEqual([]);
});
