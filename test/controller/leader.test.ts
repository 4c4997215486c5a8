// Candidates on the embedded cluster, each with its own idea of the time and its own bad connection.
import { expect, test } from 'vitest';
import { SECRET } from '../../src/api/kinds.ts';
import { sleep } from '../../src/cluster/clock.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { Election } from '../../src/runtime/leader/election.ts';
import { LEASE, leaseRef } from '../../src/runtime/leader/lease.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { Random } from '../simulation/random.ts';

const TIMING = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 };
const lease = leaseRef('home');
const work = { kind: SECRET, namespace: 'home', name: 'work' };

function arena(latencyMs = () => 0) {
  const cluster = new EmbeddedCluster();
  const { clock, store } = cluster;
  store.create(SECRET, { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'home', name: 'work' } });
  const terms: { who: string; at: number }[] = [];
  /** With the number of the term that sent each, and of the newest when it landed. */
  const writes: { term: number; newest: number; at: number }[] = [];

  function join(identity: string) {
    const stop = new AbortController();
    const self = { skewMs: 0, pausedUntil: 0, cutUntil: 0, stop: () => stop.abort(), election: undefined as any };
    const awake = async () => {
      while (clock.now() < self.pausedUntil) await sleep(clock, self.pausedUntil - clock.now());
    };
    const own = {
      now: () => clock.now() + self.skewMs,
      after(ms, callback) {
        let cancel;
        const fire = () => {
          if (clock.now() < self.pausedUntil) cancel = clock.after(self.pausedUntil - clock.now(), fire);
          else callback();
        };
        cancel = clock.after(ms, fire);
        return () => cancel();
      },
    };
    const port = intercept(cluster, async ({ kind }, send) => {
      await sleep(clock, latencyMs());
      const answer = clock.now() < self.cutUntil ? Promise.reject(new Error('cut off')) : send();
      if (kind === SECRET) return answer;
      await answer.catch(() => {});
      await sleep(clock, latencyMs());
      await awake();
      return answer;
    });
    const runtime = { cluster: port, clock: own, steadyNow: () => clock.now(), log: silentLog, signal: stop.signal };
    self.election = new Election({ ...runtime, ...TIMING, lease, identity });
    // It heeds the term's signal only after each write, so that nothing but the guard holds a late one back.
    void self.election.run(async (term) => {
      const number = terms.push({ who: identity, at: clock.now() });
      const landed = () => writes.push({ term: number, newest: terms.length, at: clock.now() });
      do {
        await sleep(own, 500);
        await term
          .guard(port)
          .patch(work, {})
          .then(landed, () => {});
      } while (!term.signal.aborted && !stop.signal.aborted);
    });
    return self;
  }

  const spec = () => store.get<any>(lease).spec;
  const hold = (fields) =>
    store.create<any>(LEASE, {
      apiVersion: LEASE.apiVersion,
      kind: 'Lease',
      metadata: { namespace: 'home', name: lease.name },
      spec: fields,
    });
  return { cluster, clock, store, terms, writes, join, spec, hold };
}

async function leaderAndStandby() {
  const stage = arena();
  const a = stage.join('a');
  await stage.clock.advance(700);
  const b = stage.join('b');
  await stage.clock.advance(60_000);
  expect(stage.terms.map(({ who }) => who)).toEqual(['a']);
  return { ...stage, a, b };
}

test("the Lease has Argo Rollouts' name, and client-go's fields", async () => {
  expect([lease.name, leaseRef('home', 'blue').name]).toEqual([
    'argo-rollouts-controller-lock',
    'argo-rollouts-controller-lock-blue',
  ]);
  expect((await leaderAndStandby()).spec()).toEqual({
    holderIdentity: 'a',
    leaseDurationSeconds: 15,
    acquireTime: '2030-01-01T00:00:00.000000Z',
    renewTime: '2030-01-01T00:01:00.000000Z',
    leaseTransitions: 0,
  });
});

test('the standby leads a lease duration after the last renewal of a leader that died', async () => {
  const { clock, terms, a, spec } = await leaderAndStandby();
  a.pausedUntil = Number.POSITIVE_INFINITY;
  const renewed = Date.parse(spec().renewTime);
  await clock.advance(60_000);
  expect(terms[1]).toEqual({ who: 'b', at: renewed + 15_000 });
  expect(spec()).toMatchObject({ holderIdentity: 'b', leaseTransitions: 1 });
});

test('a leader that stops hands over as soon as its last write has ended', async () => {
  const { clock, terms, writes, a } = await leaderAndStandby();
  a.stop();
  await clock.advance(5000);
  expect(terms[1]).toEqual({ who: 'b', at: writes.findLast(({ term }) => term === 1)?.at });
});

test('a leader that was paused writes nothing as it wakes, even with its clock set back', async () => {
  const { clock, terms, writes, a } = await leaderAndStandby();
  const paused = clock.now();
  Object.assign(a, { pausedUntil: paused + 20_000, skewMs: -20_000 });
  await clock.advance(60_000);
  expect(terms.map(({ who }) => who)).toEqual(['a', 'b']);
  expect(writes.filter(({ term, at }) => term === 1 && at > paused)).toEqual([]);
});

test('a leader that is refused the Lease stops by the deadline, and leads again when it can', async () => {
  const { cluster, clock, join, terms, writes } = arena();
  const a = join('a');
  await clock.advance(5000);
  cluster.setServed(LEASE, false);
  await clock.advance(60_000);
  expect((writes.at(-1)?.at ?? 0) - (terms[0]?.at ?? 0)).toBe(4000 + 10_000 - 500);
  expect(a.election.isInTouch).toBe(false);
  cluster.setServed(LEASE, true);
  await clock.advance(2000);
  expect([terms.length, a.election.isInTouch]).toEqual([2, true]);
});

test('a candidate that is paused as it wins does not lead on waking', async () => {
  const { clock, join, terms, spec } = arena(() => 100);
  const a = join('a');
  await clock.advance(350);
  expect(spec().holderIdentity).toBe('a');
  a.pausedUntil = clock.now() + 30_000;
  join('b');
  await clock.advance(60_000);
  expect(terms.map(({ who }) => who)).toEqual(['b']);
});

test('a leader whose term lapses while it is stopping leaves the Lease to run out', async () => {
  const { cluster, clock, spec } = arena();
  const stop = new AbortController();
  const runtime = { cluster, clock, steadyNow: () => clock.now(), log: silentLog, signal: stop.signal };
  // Its last write hangs until it is cut off, just as the Lease can be reached again.
  const ran = new Election({ ...runtime, ...TIMING, lease, identity: 'a' }).run(async (term) => {
    cluster.setServed(LEASE, false);
    stop.abort();
    await sleep(clock, 60_000, term.signal);
    cluster.setServed(LEASE, true);
  });
  await clock.advance(11_000);
  await ran;
  expect(spec()).toMatchObject({ holderIdentity: 'a', leaseDurationSeconds: 15 });
});

test.each(['2020-01-01T00:00:00.000000Z', '2040-01-01T00:00:00.000000Z'])(
  "a Lease that says %s is waited out from first sight, for its holder's duration",
  async (renewTime) => {
    const { clock, join, terms, hold } = arena();
    hold({ holderIdentity: 'argo', leaseDurationSeconds: 41, renewTime });
    const start = clock.now();
    join('a');
    await clock.advance(60_000);
    expect(terms).toEqual([{ who: 'a', at: start + 41_000 }]);
  },
);

test('deleting the Lease makes no second leader', async () => {
  const { clock, store, terms, spec } = await leaderAndStandby();
  store.delete(lease);
  await clock.advance(60_000);
  expect([terms.length, spec().holderIdentity]).toEqual([1, 'a']);
});

test.each([1, 2, 3, 4, 5, 6])(
  'no write lands in a later term, whatever is paused, cut off or restarted: seed %i',
  async (seed) => {
    const random = new Random(seed);
    // No request takes longer than the lease duration less the renew deadline: a real server is told to give up by then.
    const { clock, join, terms, writes } = arena(() => random.pick([0, 5, 5, 50, 50, 500, 4900]));
    const candidates = ['a', 'b', 'c'].map(join);
    for (let round = 0; round < 80; round++) {
      const index = random.between(0, 2);
      const victim = candidates[index] as (typeof candidates)[number];
      const fault = random.pick(['pausedUntil', 'cutUntil', 'skewMs', 'restart'] as const);
      if (fault === 'skewMs') victim.skewMs = random.between(-100_000, 100_000);
      else if (fault !== 'restart') victim[fault] = clock.now() + random.between(1000, 40_000);
      else {
        victim.stop();
        candidates[index] = join(`restart-${round}`);
      }
      await clock.advance(random.between(0, 20_000));
    }
    await clock.advance(60_000);
    const calm = clock.now();
    await clock.advance(60_000);
    const whose = (term) => terms[term - 1]?.who;
    expect(writes.filter(({ term, newest }) => whose(term) !== whose(newest))).toEqual([]);
    expect(new Set(terms.map(({ who }) => who)).size).toBeGreaterThan(5);
    expect(writes.at(-1)?.at).toBeGreaterThan(calm);
  },
);

test.each([
  ['free', ''],
  ["the standby's", 'b'],
])('a restore of etcd that makes the Lease %s gives no second leader', async (_name, holderIdentity) => {
  const { cluster, clock, store, terms, writes, join, hold } = arena();
  hold({ holderIdentity });
  const snapshot = cluster.snapshot();
  store.patch(lease, { spec: { holderIdentity: '', leaseTransitions: 1 } });
  const a = join('a');
  await clock.advance(700);
  join('b');
  await clock.advance(60_000);
  // It sleeps through the restore, and goes on writing before it next renews.
  a.pausedUntil = clock.now() + 4000;
  const restoredAt = clock.now();
  cluster.restoreSnapshot(snapshot);
  await clock.advance(60_000);
  expect(writes.filter(({ term, newest }) => term !== newest)).toEqual([]);
  expect(terms.filter(({ who, at }) => who === 'b' && at < restoredAt + TIMING.leaseDurationMs)).toEqual([]);
  expect(writes.at(-1)?.at).toBeGreaterThan(clock.now() - 1000);
});
