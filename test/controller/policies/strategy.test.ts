// A policy's strategy, for a Deployment that asks for none.
import { expect, test } from 'vitest';
import { EVENT, ROLLOUT } from '../../../src/api/kinds.ts';
import { Bench } from '../../operate/bench.ts';
import { deletePolicy, setPolicy, sizesIn } from './bench.ts';

const pausingAt = (setWeight: number) => ({ strategy: { canary: { steps: [{ setWeight }, { pause: {} }] } } });

async function edit(bench: Bench, patch: object) {
  bench.cluster.store.patch(bench.deploymentRef, patch as any);
  await bench.pass(60);
}

const ship = (bench: Bench, image: string) =>
  edit(bench, { spec: { template: { spec: { containers: [{ name: 'web', image }] } } } });

function referTo({ cluster }: Bench) {
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const metadata = { name: 'other', namespace: 'shop' };
  cluster.store.create(ROLLOUT, { ...ROLLOUT, metadata, spec: { replicas: 0, workloadRef, strategy: { canary: {} } } });
  return metadata;
}

const OPT_OUT = { metadata: { labels: { 'serin.dev/opt-out': 'true' } } };

test('an annotation wins over the policy, and the policy takes over when that goes', async () => {
  const bench = await Bench.inPlace({ 'serin.dev/canary': '25% manual' });
  await setPolicy(bench, pausingAt(50));
  await ship(bench, 'web:2');
  expect(sizesIn(bench)).toEqual({ 'web:1': 3, 'web:2': 1 });
  await edit(bench, { metadata: { annotations: { 'serin.dev/canary': null } } });
  expect(sizesIn(bench)).toEqual({ 'web:1': 2, 'web:2': 2 });
  await edit(bench, { metadata: { annotations: { 'serin.dev/canary': '75% manual' } } });
  expect(sizesIn(bench)).toEqual({ 'web:1': 1, 'web:2': 3 });
});

test("a Rollout in place wins, and so does a policy in the Deployment's own namespace", async () => {
  const bench = await Bench.inPlace({}, pausingAt(25).strategy.canary, 'own');
  await setPolicy(bench, { namespaceSelector: {}, ...pausingAt(75) }, 'a', 'default');
  await setPolicy(bench, pausingAt(50), 'b');
  const names = () => bench.cluster.store.list(ROLLOUT).map(({ metadata }) => metadata.name);
  expect(names()).toEqual(['own']);
  bench.cluster.store.delete(bench.ref);
  await bench.pass(60);
  await ship(bench, 'web:2');
  expect([names(), sizesIn(bench)]).toEqual([['web'], { 'web:1': 2, 'web:2': 2 }]);
});

test('a Deployment that a Rollout takes its template from is left alone until that has gone', async () => {
  const bench = await Bench.inPlace();
  const { store } = bench.cluster;
  const metadata = referTo(bench);
  await setPolicy(bench, pausingAt(50));
  expect(bench.rollout).toBeUndefined();
  store.delete({ kind: ROLLOUT, ...metadata });
  await bench.pass(60);
  expect(bench.rollout.status.phase).toBe('Healthy');
});

test('the label opts out only where the policy allows it', async () => {
  const bench = await Bench.inPlace();
  await edit(bench, OPT_OUT);
  await setPolicy(bench, pausingAt(50));
  expect(bench.rollout.status.phase).toBe('Healthy');
  await setPolicy(bench, { allowOptOut: true });
  await ship(bench, 'web:2');
  expect([bench.rollout, sizesIn(bench)]).toEqual([undefined, { 'web:2': 4 }]);
});

test('a policy that becomes invalid hands nothing back, and holds the update', async () => {
  const bench = await Bench.inPlace();
  await setPolicy(bench, pausingAt(50));
  await setPolicy(bench, pausingAt(150));
  await ship(bench, 'web:2');
  expect([sizesIn(bench), bench.rollout.status.message]).toEqual([
    { 'web:1': 4 },
    expect.stringMatching(/^PolicyUnusable/),
  ]);
  await setPolicy(bench, pausingAt(25));
  expect(sizesIn(bench)).toEqual({ 'web:1': 3, 'web:2': 1 });
});

test('an update outlasts its policy, and the Deployment is handed back after the promotion', async () => {
  const bench = await Bench.inPlace();
  await setPolicy(bench, pausingAt(50));
  await ship(bench, 'web:2');
  await deletePolicy(bench);
  await bench.pass(600);
  expect(sizesIn(bench)).toEqual({ 'web:1': 2, 'web:2': 2 });
  bench.cluster.store.patch(bench.ref, { status: { pauseConditions: null } }, 'status');
  await bench.pass(60);
  expect([bench.rollout, sizesIn(bench)]).toEqual([undefined, { 'web:2': 4 }]);
});

test('neither deleting the Rollout nor losing the label gets a Deployment out of a freeze', async () => {
  const bench = await Bench.inPlace();
  const label = (tier: string | null) => edit(bench, { metadata: { labels: { tier } } });
  await label('production');
  await setPolicy(bench, {
    selector: { matchLabels: { tier: 'production' } },
    freezes: [{ reason: 'x' }],
    ...pausingAt(50),
  });
  bench.cluster.store.delete(bench.ref);
  await bench.pass(60);
  await label(null);
  await ship(bench, 'web:2');
  expect([sizesIn(bench), bench.rollout.status.message]).toEqual([{ 'web:1': 4 }, expect.stringMatching(/^Frozen/)]);
});

test.for([
  ['has no replicas', { replicas: 0 }, { replicas: 4 }, []],
  ['has the strategy Recreate', { strategy: { type: 'Recreate' } }, { strategy: null }, ['PolicyStrategySkipped']],
] as const)('a Deployment is left out while it %s', async ([, before, after, warnings]) => {
  const bench = await Bench.inPlace();
  await edit(bench, { spec: before });
  await setPolicy(bench, pausingAt(50));
  const events = bench.cluster.store.list<any>(EVENT).filter(({ type }) => type === 'Warning');
  expect([bench.rollout, events.map(({ reason }) => reason)]).toEqual([undefined, warnings]);
  await edit(bench, { spec: after });
  expect(bench.rollout.status.phase).toBe('Healthy');
});

test('a Rollout that names a Deployment does not take its pods out of a freeze', async () => {
  const bench = await Bench.inPlace();
  await setPolicy(bench, { freezes: [{ reason: 'x' }], ...pausingAt(50) });
  referTo(bench);
  await bench.pass(60);
  await ship(bench, 'web:2');
  expect(sizesIn(bench)).toEqual({ 'web:1': 4 });
});
