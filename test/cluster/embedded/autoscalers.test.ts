import { expect, test } from 'vitest';
import { HORIZONTAL_POD_AUTOSCALER, REPLICA_SET, ROLLOUT, refTo } from '../../../src/api/kinds.ts';
import { formatSelector } from '../../../src/api/selector.ts';
import { runAutoscalers } from '../../../src/cluster/embedded/autoscalers.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { parseSelector } from '../../../src/cluster/embedded/selectors.ts';

const resource = (name) => ({ resource: { name, target: { type: 'Utilization', averageUtilization: 70 } } });
const cpu = resource('cpu');
const memory = resource('memory');
const perPod = { pods: { metric: { name: 'rps' }, target: { type: 'AverageValue', averageValue: '500m' } } };
const value = { external: { metric: { name: 'lag' }, target: { type: 'Value', value: '1k' } } };
const average = { object: { metric: { name: 'queue' }, target: { type: 'AverageValue', averageValue: '1Ki' } } };

/** A Rollout of 10 with 10 stable and 5 canary pods, which nothing resizes. */
async function start({ metrics, values, status = {}, unready = 0, replicas = 10, spec = {}, options = {} }: any) {
  const cluster = new EmbeddedCluster();
  const create = (kind, name, spec) => cluster.store.create<any>(kind, { metadata: { name, namespace: 'shop' }, spec });
  const pods = (side, replicas) =>
    create(REPLICA_SET, side, { replicas, selector: {}, template: { metadata: { labels: { app: 'web', side } } } });
  const stable = pods('stable', 10);
  pods('canary', 5);
  const ref = refTo(ROLLOUT, create(ROLLOUT, 'web', { replicas }));
  cluster.store.patch(ref, { status: { HPAReplicas: 10, selector: 'app=web,side=stable', ...status } }, 'status');
  const scaleTargetRef = { kind: 'Rollout', name: 'web' };
  create(HORIZONTAL_POD_AUTOSCALER, 'web', { scaleTargetRef, maxReplicas: 50, metrics, ...spec });
  await cluster.clock.advance(2000);
  cluster.pods.makeUnready(stable, unready);
  const metric = ({ name, pod }) => (typeof values[name] === 'function' ? values[name](pod) : values[name]);
  runAutoscalers(cluster, { metric, downscaleStabilizationMs: 0, ...options });
  return async (ms) => {
    await cluster.clock.advance(ms);
    return cluster.store.get<any>(ref).spec.replicas;
  };
}

const all = { selector: 'app=web', HPAReplicas: 15 };
const onlyReady = (sample) => (pod) => (pod.ready ? sample : undefined);

test.for([
  ['utilization', { metrics: [memory], values: { memory: 43 } }, 7],
  ['utilization over idle pods', { metrics: [memory], values: { memory: 60 }, status: all }, 13],
  ['within the tolerance', { metrics: [cpu], values: { cpu: 76 }, status: all }, 10],
  ['the default metric', { values: { cpu: 120 } }, 15],
  ['a Pods metric', { metrics: [perPod], values: { rps: 0.75 } }, 15],
  ['a Value 20% under', { metrics: [value], values: { lag: 800 } }, 8],
  ['the same over idle pods', { metrics: [value], values: { lag: 800 }, status: all }, 12],
  ['an AverageValue', { metrics: [average], values: { queue: 10_240 }, status: all }, 10],
  [
    'the same, near the reported count',
    { metrics: [average], values: { queue: 10_240 }, status: { HPAReplicas: 11 } },
    11,
  ],
  ['the highest of several', { metrics: [memory, value], values: { memory: 43, lag: 800 } }, 8],
  ['no scale-down with a metric unread', { metrics: [memory, value], values: { memory: 43 } }, 10],
  ['a scale-up with a metric unread', { metrics: [memory, value], values: { memory: 105 } }, 15],
  ['unready pods damp a CPU scale-up', { metrics: [cpu], values: { cpu: 140 }, unready: 5 }, 10],
  ['and are left out of a scale-down', { metrics: [cpu], values: { cpu: 35 }, unready: 4 }, 3],
  ['missing samples damp a scale-down', { metrics: [memory], values: { memory: onlyReady(35) }, unready: 2 }, 7],
  ['the minimum', { metrics: [value], values: { lag: 1 }, spec: { minReplicas: 4 } }, 4],
  ['the maximum', { metrics: [value], values: { lag: 1e6 } }, 50],
  ['no selector', { metrics: [value], values: { lag: 1e6 }, status: { selector: null } }, 10],
  ['a target at zero', { metrics: [value], values: { lag: 1e6 }, replicas: 0 }, 0],
] as const)('%s', async ([, given, expected]) => {
  expect(await (await start(given))(60_000)).toBe(expected);
});

test('a scale-up at most doubles in each period', async () => {
  const after = await start({ metrics: [value], values: { lag: 1e6 } });
  expect([await after(0), await after(14_999), await after(1)]).toEqual([20, 20, 40]);
});

test.for([
  [{}, 300_000],
  [{ behavior: { scaleDown: { stabilizationWindowSeconds: 60 } } }, 60_000],
] as const)('a scale-down waits out its window: %j', async ([spec, windowMs]) => {
  const options = { downscaleStabilizationMs: undefined };
  const after = await start({ metrics: [value], values: { lag: 500 }, spec, options });
  expect([await after(windowMs), await after(15_000)]).toEqual([10, 5]);
});

test('selectors are read as they are written', () => {
  expect(formatSelector(parseSelector('a.io/x=1,b!=2,c in (x, y),d notin (z),e,!f'))).toBe(
    'a.io/x in (1),b notin (2),c in (x,y),d notin (z),e,!f',
  );
});
