import { expect, test } from 'vitest';
import { DEPLOYMENT, EXPERIMENT, REPLICA_SET, SERVICE } from '../../../src/api/kinds.ts';
import { POD_HASH } from '../../../src/api/labels.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { DataPlane } from '../../../src/cluster/embedded/data-plane.ts';
import { routingOf } from '../../../src/core/model/routing.ts';
import { routersOf } from '../../../src/routers/built-in/index.ts';

const namespace = 'shop';
const services = { stableService: 'stable', canaryService: 'canary' };
const gateway = { ...services, trafficRouting: { plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web' } } } };
const destinationRule = { name: 'web', stableSubsetName: 'stable', canarySubsetName: 'canary' };
const subsets = { trafficRouting: { istio: { virtualService: { name: 'web' }, destinationRule } } };

const EXPERIMENT_BACKEND = { service: 'trial-a', hash: 'x1' };

/** Three pods of v1, one of v2 and none of v3. The stable Service selects v1, and the canary Service v2. */
async function start(canary, lag?) {
  const cluster = new EmbeddedCluster();
  const { store } = cluster;
  const create = (kind, name, spec) => store.create<any>(kind, { metadata: { name, namespace }, spec });
  const labels = (hash) => ({ app: 'web', [POD_HASH]: hash });
  const sets = Object.entries({ v1: 3, v2: 1, v3: 0 }).map(([hash, replicas]) =>
    create(REPLICA_SET, hash, { replicas, selector: {}, template: { metadata: { labels: labels(hash) } } }),
  );
  create(SERVICE, 'stable', { selector: labels('v1') });
  create(SERVICE, 'canary', { selector: labels('v2') });
  const spec = { selector: { matchLabels: { app: 'web' } }, strategy: { canary } };
  const rollout: any = { metadata: { name: 'web', namespace, uid: 'web' }, spec };
  const routing: any = { ...routingOf(rollout, 'ping', false), arms: [EXPERIMENT_BACKEND] };
  const [router]: any = routersOf(canary.trafficRouting ?? {});
  for (const { ref, object } of router?.samples(routing) ?? []) if (!store.get(ref)) store.create(ref.kind, object);
  await cluster.clock.advance(2000);
  const plane = new DataPlane(cluster, lag);
  const read = () =>
    router.read(
      routing,
      (ref) => store.get(ref),
      () => [],
    );
  return {
    cluster,
    sets,
    create,
    spec: spec as any,
    read,
    select: (name, hash) => store.patch({ kind: SERVICE, namespace, name }, { spec: { selector: labels(hash) } }),
    split(weight, routes = []) {
      const [splitter] = read().splitters;
      store.patch(splitter.ref, splitter.withSplit({ weight, routes }));
    },
    async after(ms) {
      await cluster.clock.advance(ms);
      const { shares, unserved, strandedRoutes } = plane.traffic(rollout);
      return {
        ...Object.fromEntries(shares),
        ...(unserved && { unserved }),
        ...(strandedRoutes.length && { strandedRoutes }),
      };
    },
  };
}

test('without a router, requests spread over the ready pods', async () => {
  const { after, cluster, sets } = await start({});
  expect(await after(0)).toEqual({ v1: 0.75, v2: 0.25 });
  cluster.pods.makeUnready(sets[0]);
  expect(await after(0)).toEqual({ v2: 1 });
  cluster.pods.kill(sets[1]);
  expect(await after(0)).toEqual({ unserved: 1 });
});

test("each change lands after its kind's lag", async () => {
  const { after, split, select } = await start(gateway, (kind) => (kind.kind === 'Service' ? 5000 : 2000));
  select('canary', 'v3');
  split(25);
  expect(await after(1999)).toEqual({ v1: 1 });
  expect(await after(1)).toEqual({ v1: 0.75, v2: 0.25 });
  expect(await after(3000)).toEqual({ v1: 0.75, unserved: 0.25 });
});

test('a slow change never undoes a later one', async () => {
  const lags = [5000, 1000];
  const { after, split } = await start(gateway, () => lags.shift());
  split(25);
  split(50);
  expect([await after(1000), await after(10_000)]).toEqual(Array(2).fill({ v1: 0.5, v2: 0.5 }));
});

test('a Service without a hash reaches every revision', async () => {
  const { after, select } = await start(gateway);
  select('stable', null);
  expect(await after(0)).toEqual({ v1: 0.75, v2: 0.25 });
});

test("a blue-green Rollout's requests all go through its active Service", async () => {
  const { after, select, spec } = await start({}, () => 1000);
  spec.strategy = { blueGreen: { activeService: 'stable', previewService: 'canary' } };
  select('stable', 'v2');
  expect([await after(999), await after(1)]).toEqual([{ v1: 1 }, { v2: 1 }]);
});

test("a Deployment's pods serve behind a Service without a hash, and under the selector that it lends", async () => {
  const { after, select, create, spec } = await start({});
  create(DEPLOYMENT, 'old', {
    replicas: 4,
    selector: spec.selector,
    template: { metadata: { labels: { app: 'web' } } },
  });
  const mixed = { v1: 0.375, v2: 0.125, '': 0.5 };
  Object.assign(spec, { selector: undefined, workloadRef: { kind: 'Deployment', name: 'old' } });
  expect(await after(2000)).toEqual(mixed);
  spec.strategy = { blueGreen: { activeService: 'stable' } };
  expect(await after(0)).toEqual({ v1: 1 });
  select('stable', null);
  expect(await after(0)).toEqual(mixed);
});

test('a deleted route serves nothing, once that has landed', async () => {
  const { after, cluster, read } = await start(gateway, () => 1000);
  cluster.store.delete(read().splitters[0].ref);
  expect([await after(999), await after(1)]).toEqual([{ v1: 1 }, { unserved: 1 }]);
});

test('a header route to a backend without pods is stranded', async () => {
  const trafficRouting = { ...gateway.trafficRouting, managedRoutes: [{ name: 'testers' }] };
  const { after, split, select } = await start({ ...gateway, trafficRouting });
  split(0, [{ type: 'header', name: 'testers', match: [{ headerName: 'x-test', headerValue: { exact: 'yes' } }] }]);
  expect(await after(0)).toEqual({ v1: 1 });
  select('canary', 'v3');
  expect(await after(0)).toEqual({ v1: 1, strandedRoutes: ['testers'] });
});

test('Istio subsets choose the pods in place of Services', async () => {
  const { after, split, read, cluster } = await start(subsets);
  for (const [backend, hash] of Object.entries({ stable: 'v2', canary: 'v1' })) {
    const selector = read().selectors.find(({ hashes }) => backend in hashes);
    cluster.store.patch(selector.ref, selector.withHash(backend, hash));
  }
  split(25);
  expect(await after(0)).toEqual({ v1: 0.25, v2: 0.75 });
});

test.each([gateway, subsets])(
  "an experiment backend's weight goes to its pods, once its Service is there",
  async (canary) => {
    const { after, cluster, create, read } = await start(canary);
    const ownerReferences = [{ kind: 'Rollout', name: 'web', uid: 'web', controller: true }];
    const spec = { templates: [{ name: 'a', service: {}, template: {} }] };
    cluster.store.create<any>(EXPERIMENT, { metadata: { name: 'trial', namespace, ownerReferences }, spec });
    const labels = { [POD_HASH]: EXPERIMENT_BACKEND.hash };
    create(REPLICA_SET, 'trial-a', { replicas: 1, selector: {}, template: { metadata: { labels } } });
    const [splitter] = read().splitters;
    cluster.store.patch(splitter.ref, splitter.withSplit({ weight: 0, arms: { 'trial-a': 25 }, routes: [] }));
    expect(await after(0)).toMatchObject({ unserved: 0.25 });
    create(SERVICE, 'trial-a', { selector: labels });
    expect(await after(1500)).toMatchObject({ x1: 0.25 });
  },
);
