// The controller on a cluster that is set up wrongly, or that refuses it something.
import { expect, test } from 'vitest';
import { REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { sleep } from '../../src/cluster/clock.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { replicaSet, template } from '../core/fixtures.ts';
import { manifest, routerObjects } from '../simulation/router-objects.ts';

const ref = (kind, name) => ({ kind, namespace: 'shop', name });
const routed = { trafficRouting: {}, steps: [{ setWeight: 50 }, { pause: {} }] };

/** A Rollout under a controller whose requests pass through `overrides`. */
async function start(
  canary,
  overrides: (cluster) => object = () => ({}),
  { replicas = 4, instanceId = undefined, objects = [] as any[] } = {},
) {
  const cluster = new EmbeddedCluster({ podStartup: () => 5000 });
  const { store, clock } = cluster;
  const spec = { replicas, selector: { matchLabels: { app: 'web' } }, template: template('v1'), strategy: { canary } };
  for (const { kind, object } of objects)
    store.create(kind, { ...object, metadata: { ...object.metadata, namespace: 'shop' } });
  store.create(ROLLOUT, {
    apiVersion: ROLLOUT.apiVersion,
    kind: 'Rollout',
    metadata: { name: 'web', namespace: 'shop' },
    spec,
  });
  const replaced = overrides(cluster);
  const port = new Proxy(cluster, { get: (target, name) => replaced[name] ?? target[name].bind(target) });
  void runController({ cluster: port, clock, log: silentLog, signal: new AbortController().signal, instanceId });
  await clock.advance(120_000);
  return {
    cluster,
    status: () => store.get<any>(ref(ROLLOUT, 'web')).status,
    sizes: () => store.list<any>(REPLICA_SET).map(({ spec }) => spec.replicas),
    async edit(patch, subresource?, ms = 120_000) {
      store.patch(ref(ROLLOUT, 'web'), patch, subresource);
      await clock.advance(ms);
    },
  };
}

const refusingLists = (name, status) => (cluster) => ({
  list: (kind, scope) => (kind.kind === name ? Promise.reject(new ApiError(status, 'no')) : cluster.list(kind, scope)),
});

test('under a CRD that drops status.serin, nothing moves and the status names the fix', async () => {
  const { status, sizes } = await start({}, (cluster) => ({
    patch: (ref, patch, subresource) =>
      cluster.patch(ref, subresource ? { ...patch, status: { ...patch.status, serin: null } } : patch, subresource),
  }));
  expect(sizes()).toEqual([]);
  expect(status().message).toContain('serin crds');
});

test('a list of VerticalPodAutoscalers that keeps failing stops no Rollout', async () => {
  const { status } = await start(routed, refusingLists('VerticalPodAutoscaler', 500));
  expect(status().phase).toBe('Healthy');
});

test.each([
  [500, 'listing pods keeps failing'],
  [403, 'grant Serin get, list and watch on pods'],
])('a list of pods that gets %i is named in the status', async (code, message) => {
  const { status, edit } = await start({}, refusingLists('Pod', code));
  await edit({ spec: { restartAt: '2000-01-01T00:00:00Z' } });
  expect(status().message).toContain(message);
});

test('an autoscaler that cannot be read is shown all pods', async () => {
  const { status, edit } = await start(routed, refusingLists('HorizontalPodAutoscaler', 403));
  await edit({ spec: { template: template('v2') } });
  expect(status()).toMatchObject({ phase: 'Paused', selector: 'app=web' });
});

test('slow patches of pod metadata do not hold up an abort', async () => {
  const slow = (cluster) => ({
    patch: async (ref, patch, subresource) => {
      if (ref.kind.kind === 'Pod') await sleep(cluster.clock, 10_000);
      return cluster.patch(ref, patch, subresource);
    },
  });
  const { status, edit } = await start({ steps: routed.steps }, slow, { replicas: 60 });
  await edit({ spec: { template: template('v2') } });
  await edit({ spec: { strategy: { canary: { stableMetadata: { labels: { role: 'stable' } } } } } }, undefined, 1000);
  await edit({ status: { abort: true } }, 'status', 15_000);
  expect(status().message).toMatch(/^RolloutAborted/);
});

test('a ReplicaSet that cannot be adopted does not stop scaling', async () => {
  const { cluster, sizes, edit } = await start({}, (cluster) => ({
    patch: (ref, ...rest) =>
      ref.name === 'web-v0' ? Promise.reject(new ApiError(403, 'no')) : cluster.patch(ref, ...rest),
  }));
  cluster.store.create(
    REPLICA_SET,
    replicaSet('v0', 0, 0, { metadata: { ownerReferences: null, resourceVersion: null } }),
  );
  await edit({ spec: { replicas: 8 } });
  expect(sizes()).toEqual([8, 0]);
});

test("a Service of another instance's Rollout is not released", async () => {
  const { cluster } = await start({}, undefined, { instanceId: 'other' });
  const metadata = {
    name: 'old',
    namespace: 'shop',
    annotations: { 'argo-rollouts.argoproj.io/managed-by-rollouts': 'web' },
  };
  const selector = { 'rollouts-pod-template-hash': 'abc' };
  cluster.store.create(SERVICE, { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector } });
  await cluster.clock.advance(60_000);
  expect(cluster.store.get<any>(ref(SERVICE, 'old')).spec.selector).toEqual(selector);
});

/** An update at weight 60 behind Istio. From then on, patches of the kinds in `refused` fail with the status given there. */
async function atWeight60(settings = {}, replicas = 10) {
  const [trafficRouting, ...routes] = routerObjects('istio-hosts', { stable: 'stable', canary: 'canary' }, 100);
  const services = ['stable', 'canary'].map((name) => manifest(SERVICE, name, { selector: { app: 'web' } }));
  const steps = [{ setWeight: 60 }, { pause: {} }];
  const refused: Record<string, number> = {};
  const refusing = (cluster) => ({
    patch: (ref, ...rest) => {
      const status = refused[ref.kind.kind];
      return status ? Promise.reject(new ApiError(status, 'no')) : cluster.patch(ref, ...rest);
    },
  });
  const canary = { trafficRouting, steps, stableService: 'stable', canaryService: 'canary', ...settings };
  const running = await start(canary, refusing, { replicas, objects: [...services, ...routes] });
  await running.edit({ spec: { template: template('v2') } }, undefined, 6_000_000);
  expect(running.status()).toMatchObject({ phase: 'Paused', canary: { weights: { canary: { weight: 60 } } } });
  return { ...running, refused };
}

test.for([
  ['a stable that kept its pods', {}],
  ['a stable that has shrunk', { dynamicStableScale: true }],
  ['no room to surge', { dynamicStableScale: true, maxSurge: 0, maxUnavailable: 1 }],
] as const)('with %s, an abort goes round a route whose writes are refused', async ([, settings]) => {
  const { status, sizes, edit, refused } = await atWeight60(settings);
  refused.VirtualService = 403;
  await edit({ status: { abort: true } }, 'status', 300_000);
  expect(status().canary.weights.canary).toMatchObject({ weight: 60, podTemplateHash: status().stableRS });
  expect(sizes()).toEqual([10, 0]);
  expect(status().message).toContain('cannot write VirtualService');

  delete refused.VirtualService;
  await edit({}, undefined, 300_000);
  expect(status().canary.weights.canary.weight).toBe(0);
  expect(status().message).not.toContain('cannot write');
});

test.for([403, 404])(
  'a route that answers %i is named in the status before an earlier failure to label pods',
  async (code) => {
    const { status, edit, refused } = await atWeight60();
    refused.Pod = 403;
    await edit({ spec: { strategy: { canary: { stableMetadata: { labels: { role: 'stable' } } } } } });
    refused.VirtualService = code;
    await edit({ status: { abort: true } }, 'status');
    expect(status().message).toContain('cannot write VirtualService');
  },
);

test('the status gives no cause for a move that is being made', async () => {
  const messages: string[] = [];
  const noting = (cluster) => ({
    patch: (ref, patch, subresource) => {
      messages.push(patch.status?.message ?? '');
      return cluster.patch(ref, patch, subresource);
    },
  });
  const objects = [manifest(SERVICE, 'canary', { selector: { app: 'web' } })];
  const { edit } = await start(
    { steps: routed.steps, canaryService: 'canary', maxSurge: 4, maxUnavailable: 0 },
    noting,
    { objects },
  );
  await edit({ spec: { template: template('v2') } });
  await edit({ status: { abort: true } }, 'status');
  expect(messages.join('\n')).toContain('waiting to point Service "canary"');
  expect(messages.join('\n')).not.toContain('settle');
});

// In each of these the refused weight is one that only the least pods allow, so it is no longer wanted once there is room.
test.for([
  { replicas: 3, maxSurge: 0, maxUnavailable: 1, afterMs: 6000 },
  { replicas: 300, maxSurge: 1, maxUnavailable: 0, afterMs: 0 },
])(
  'an abort of $replicas pods under maxSurge does not turn back from going round a route',
  async ({ replicas, afterMs, ...limits }) => {
    const { sizes, edit, refused } = await atWeight60({ dynamicStableScale: true, ...limits }, replicas);
    await edit({ status: { abort: true } }, 'status', afterMs);
    refused.VirtualService = 403;
    await edit({}, undefined, 300_000);
    expect(sizes()).toEqual([replicas, 0]);
  },
);
