// What people are told, and can do, while something beside the update is wrong.
import { expect, test } from 'vitest';
import { REPLICA_SET, refTo, SERVICE } from '../../src/api/kinds.ts';
import { STABLE_REVISION } from '../../src/api/labels.ts';
import { abort, promote, promoteFull, retry } from '../../src/operate/actions.ts';
import { rolloutView } from '../../src/operate/view/rollout.ts';
import { ANALYSIS, Bench, ROUTED } from './bench.ts';

const steps = [{ setWeight: 25 }, { pause: {} }];
const limits = (limit: number | null) => ({
  spec: { strategy: { canary: { maxSurge: limit, maxUnavailable: limit } } },
});

async function updating() {
  const bench = await Bench.start({ ...ROUTED, steps });
  await bench.ship('web:2');
  return bench;
}

test('an abort under an invalid spec reads as an abort, and names the fault', async () => {
  const bench = await updating();
  await bench.cluster.patch(bench.ref, limits(0));
  await bench.pass(10);
  expect(await bench.why()).toMatchObject({ state: 'invalid', advice: [{ action: 'abort' }] });
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await bench.why()).toMatchObject({
    state: 'aborted',
    summary: expect.stringMatching(/^Aborted by hand .*\. Revision 1 has all/),
    detail: expect.stringContaining('maxSurge'),
  });
});

test('an abort of a template that an invalid spec keeps from starting is told of, lasts, and can be retried', async () => {
  const bench = await Bench.start({ steps });
  await bench.cluster.patch(bench.ref, limits(0));
  await bench.ship('web:2');
  await abort(bench.cluster, bench.ref);
  await bench.pass(10);
  expect(await bench.why()).toMatchObject({ state: 'invalid', notes: [expect.stringContaining('is aborted')] });
  await bench.cluster.patch(bench.ref, limits(null));
  await bench.pass(60);
  expect(await bench.view()).toMatchObject({ aborted: true, replicas: { updated: 0 } });
  await retry(bench.cluster, bench.ref);
  await bench.pass(60);
  expect((await bench.why()).state).toBe('paused');
});

test('a missing Service is named, and the traffic is shown where it goes', async () => {
  const bench = await updating();
  bench.cluster.store.delete({ ...bench.ref, kind: SERVICE, name: 'canary' });
  await bench.pass(60);
  expect(await bench.why()).toMatchObject({ state: 'invalid', summary: expect.stringContaining('"canary"') });
  expect((await bench.view()).revisions.map(({ share }) => share)).toEqual([0, 100]);
});

test('a route that has left the spec is shown until its traffic has gone back', async () => {
  const bench = await updating();
  await bench.stopController();
  await bench.cluster.patch(bench.ref, { spec: { strategy: { canary: { trafficRouting: null } } } });
  expect(await bench.view()).toMatchObject({ actualWeight: 25, traffic: { source: 'routers' } });
});

test('a reader who may not see the route is given the status, and told so', async () => {
  const objects = await (await updating()).objects();
  const traffic = { source: 'status', problem: expect.stringContaining('may not read virtualservices') };
  expect(rolloutView({ ...objects, denied: ['VirtualService'] })).toMatchObject({ actualWeight: 25, traffic });
});

test('a Service that selects no pods is named at a pause', async () => {
  const bench = await updating();
  await bench.cluster.patch({ ...bench.ref, kind: SERVICE, name: 'stable' }, { spec: { selector: { tier: 'new' } } });
  await bench.cluster.patch(bench.ref, { spec: { template: { metadata: { labels: { tier: 'new' } } } } });
  await bench.pass(60);
  expect((await bench.why()).detail).toMatch(/"stable".*tier/);
});

test('a lost stable is told of, and only a full promotion goes on', async () => {
  const bench = await updating();
  const { cluster, ref } = bench;
  const { items } = await cluster.list<any>(REPLICA_SET);
  const [stable, candidate] = items.toSorted((a, b) => b.spec.replicas - a.spec.replicas);
  cluster.store.patch(refTo(REPLICA_SET, candidate), { metadata: { annotations: { [STABLE_REVISION]: null } } });
  cluster.store.delete(refTo(REPLICA_SET, stable));
  await bench.pass(60);
  expect(await bench.why()).toMatchObject({ state: 'stable-lost', advice: [{}, { action: 'promoteFull' }] });
  expect((await bench.view()).actions).not.toContain('promote');
  expect(await promote(cluster, ref)).toMatchObject({ changed: false });
  await promoteFull(cluster, ref);
  await bench.pass(120);
  expect((await bench.why()).state).toBe('healthy');
});

test('the fix of a first install that never got ready is told to replace it', async () => {
  const template = {
    metadata: { labels: { app: 'web' } },
    spec: { containers: [{ name: 'web', image: 'web:broken' }] },
  };
  const bench = await Bench.start({ steps }, { template });
  expect((await bench.why()).advice.filter(({ action }) => action)).toEqual([]);
  await bench.ship('web:missing');
  expect(await bench.why()).toMatchObject({
    notes: [expect.stringContaining('Revision 1 is the stable and has no available pod')],
    advice: [{ action: 'abort' }],
  });
  await bench.ship('web:2');
  expect((await bench.why()).advice[0]).toEqual({
    text: 'Replace it with revision 3, without the steps',
    action: 'promoteFull',
  });
  await promoteFull(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await bench.why()).toMatchObject({ state: 'healthy', notes: undefined });
});

test('a revision whose pods crashed or whose analysis was inconclusive is not told to replace such an install', async () => {
  const template = {
    metadata: { labels: { app: 'web' } },
    spec: { containers: [{ name: 'web', image: 'web:broken' }] },
  };
  const inconclusive = await Bench.start({ steps: [{ setWeight: 25 }, { analysis: ANALYSIS }] }, { template });
  inconclusive.rate = 0.03;
  await inconclusive.ship('web:2');
  const crashing = await Bench.start({ steps }, { template });
  await crashing.ship('web:2');
  crashing.crash('web:2');
  await crashing.pass(30);
  for (const [state, bench] of Object.entries({ inconclusive, crashing })) {
    const { advice, ...found } = await bench.why();
    expect(found).toMatchObject({ state, notes: [expect.stringContaining('has no available pod')] });
    expect(advice.map(({ action }) => action).sort()).toEqual(['abort', 'promote']);
  }
});
