// What the embedded cluster promises beyond the port's shared suite.
import { expect, test } from 'vitest';
import { ROLLOUT, refTo, SERVICE } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';

function start(options = {}) {
  const cluster = new EmbeddedCluster(options);
  const spec = { replicas: 0, template: { spec: { containers: [{ name: 'app' }] } } };
  const object = cluster.store.create<any>(ROLLOUT, { metadata: { name: 'web', namespace: 'shop' }, spec });
  const ref = refTo(ROLLOUT, object);
  const scale = (replicas) => cluster.store.patch<any>(ref, { spec: { replicas } });
  const watch = (from, onEvent) =>
    cluster.watch(
      ROLLOUT,
      { resourceVersion: from.metadata.resourceVersion, signal: new AbortController().signal },
      onEvent,
    );
  return { cluster, store: cluster.store, spec, object, ref, scale, watch };
}

test('a write shares what it leaves alone', () => {
  const { store, spec, ref, scale } = start();
  expect(store.patch(ref, { status: { phase: 'Paused' } }, 'status').spec).toBe(spec);
  expect(store.patch(ref, { metadata: { labels: { a: 'b' } }, spec: { replicas: 0 } }).spec).toBe(spec);
  const scaled = scale(1);
  expect(scaled.spec.template).toBe(spec.template);
  expect(scale(1)).toBe(scaled);
  expect(spec.replicas).toBe(0);
});

test('listeners hear of writes in order, also of those that a listener makes', () => {
  const { store, ref, scale } = start();
  const heard: unknown[] = [];
  store.onChange(({ after }: any) => after?.spec.replicas === 1 && scale(2));
  const stop = store.onChange(({ before, after }: any) => heard.push([before?.spec.replicas, after?.spec.replicas]));
  scale(1);
  store.delete(ref);
  stop();
  store.create<any>(SERVICE, { metadata: { name: 'unheard' }, spec: {} });
  expect(heard).toEqual([
    [0, 1],
    [1, 2],
    [2, undefined],
  ]);
});

test('a watch starts only within the history', async () => {
  const { cluster, object, scale, watch } = start({ historyLimit: 3 });
  const [first, , third] = [1, 2, 3, 4].map(scale);
  await expect(watch(object, () => {})).rejects.toMatchObject({ status: 410 });
  const seen: number[] = [];
  const ended = watch(first, (event) => seen.push(event.object.spec.replicas));
  cluster.watches.end();
  await ended;
  scale(5);
  expect(seen).toEqual([2, 3, 4]);
  cluster.watches.compact();
  await expect(watch(third, () => {})).rejects.toMatchObject({ status: 410 });
});

test("a watcher's error ends its watch, not the write", async () => {
  const { object, scale, watch } = start();
  const ended = watch(object, () => {
    throw new Error('broken');
  });
  expect(scale(1).spec.replicas).toBe(1);
  await expect(ended).rejects.toThrow('broken');
});

test('a kind can be withdrawn and served again', async () => {
  const { cluster, object, watch } = start();
  const ended = watch(object, () => {});
  cluster.setServed(ROLLOUT, false);
  await ended;
  await expect(cluster.list(ROLLOUT)).rejects.toMatchObject({ status: 404 });
  cluster.setServed(ROLLOUT, true);
  expect((await cluster.list(ROLLOUT)).items).toEqual([object]);
});
