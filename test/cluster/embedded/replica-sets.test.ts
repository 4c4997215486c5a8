import { expect, test } from 'vitest';
import { REPLICA_SET, refTo } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';

function start(spec, options = {}) {
  const cluster = new EmbeddedCluster(options);
  const set = cluster.store.create<any>(REPLICA_SET, {
    metadata: { name: 'web', namespace: 'shop' },
    spec: { selector: {}, template: { metadata: { labels: { app: 'web' } } }, ...spec },
  });
  const ref = refTo(REPLICA_SET, set);
  const status = () => cluster.store.get<any>(ref).status;
  return {
    pods: cluster.pods,
    set,
    scale: (replicas) => cluster.store.patch(ref, { spec: { replicas } }),
    status,
    /** Pods, ready pods and available pods, as the status has them after a while. */
    async after(ms) {
      await cluster.clock.advance(ms);
      return [status().replicas, status().readyReplicas ?? 0, status().availableReplicas ?? 0];
    },
  };
}

test('pods are created, become ready, and are available after minReadySeconds', async () => {
  const { after } = start({ replicas: 2000, minReadySeconds: 5 });
  expect(await after(0)).toEqual([0, 0, 0]);
  expect(await after(1000)).toEqual([2000, 0, 0]);
  expect(await after(5000)).toEqual([2000, 2000, 0]);
  expect(await after(100)).toEqual([2000, 2000, 2000]);
});

test('after a resize, observedGeneration is current before the counts are', async () => {
  const { after, scale, status, pods, set } = start({ replicas: 4 });
  await after(2000);
  scale(1);
  expect([await after(49), status().observedGeneration]).toEqual([[4, 4, 4], 1]);
  expect([await after(1), status().observedGeneration]).toEqual([[4, 4, 4], 2]);
  expect(pods.count(set)).toEqual({ total: 1, ready: 1, available: 1 });
  expect(await after(50)).toEqual([1, 1, 1]);
});

test('a scale-down takes unready pods, then the newest', async () => {
  const { after, scale, pods, set } = start({ replicas: 4, minReadySeconds: 60 });
  await after(70_000);
  scale(6);
  await after(2000);
  pods.makeUnready(set, 1);
  expect(await after(100)).toEqual([6, 5, 3]);
  scale(5);
  expect(await after(100)).toEqual([5, 5, 3]);
  scale(3);
  expect(await after(100)).toEqual([3, 3, 3]);
});

test('start-up may depend on the template, differ by pod, or never end', async () => {
  const times = [1000, 3000, Infinity];
  const asked: unknown[] = [];
  const podStartup = (namespace, template) => {
    asked.push([namespace, template.metadata.labels.app]);
    return () => times.shift();
  };
  const { after, pods, set } = start({ replicas: 3 }, { podStartup });
  expect(await after(2000)).toEqual([3, 1, 1]);
  expect(await after(1e9)).toEqual([3, 2, 2]);
  pods.makeReady(set);
  expect(await after(50)).toEqual([3, 3, 3]);
  expect(asked).toEqual([['shop', 'web']]);
});

test('pods that came one at a time are all counted', async () => {
  const { after, scale } = start({ replicas: 0, minReadySeconds: 3 });
  for (let n = 1; n <= 100; n++) {
    scale(n);
    expect(await after(2000)).toEqual([n, n, Math.max(n - 2, 0)]);
  }
});

test('killed pods are replaced', async () => {
  const { after, pods, set } = start({ replicas: 5 });
  await after(2000);
  pods.kill(set, 2);
  expect(await after(50)).toEqual([3, 3, 3]);
  expect(await after(50)).toEqual([5, 3, 3]);
  expect(await after(1000)).toEqual([5, 5, 5]);
});
