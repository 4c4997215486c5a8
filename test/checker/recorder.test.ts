import { expect, test } from 'vitest';
import { REPLICA_SET, ROLLOUT, refTo } from '../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { Recorder } from './recorder.ts';

const object = { apiVersion: '', kind: '', metadata: { name: 'web', namespace: 'shop' }, spec: { replicas: 0 } };

async function recording() {
  const cluster = new EmbeddedCluster();
  const recorder = new Recorder(cluster, cluster.clock);
  await cluster.create(ROLLOUT, object);
  await recorder.start([ROLLOUT, REPLICA_SET], 'shop', new AbortController().signal);
  return { cluster, recorder };
}

test('orders changes as they were written, across a broken watch, and tells who wrote each', async () => {
  const { cluster, recorder } = await recording();
  cluster.watches.end(ROLLOUT);
  await cluster.patch(refTo(ROLLOUT, object), { spec: { replicas: 1 } });
  await cluster.patch(refTo(ROLLOUT, object), { status: { phase: 'Progressing' } }, 'status');
  await cluster.create(REPLICA_SET, object);
  recorder.byOthers(await cluster.patch(refTo(ROLLOUT, object), { status: { abort: true } }, 'status'));
  await cluster.clock.advance(1000);

  const changes = recorder.changes();
  expect(changes.map(({ after, bySerin }) => [after?.kind, bySerin])).toEqual([
    ['Rollout', false],
    ['Rollout', false],
    ['Rollout', true],
    ['ReplicaSet', true],
    ['Rollout', false],
    ['ReplicaSet', false],
  ]);
  expect(changes[2]?.at).toBe(changes[3]?.at);
});

test('refuses a history with a gap', async () => {
  const { cluster, recorder } = await recording();
  cluster.watches.end();
  await cluster.create(REPLICA_SET, object);
  cluster.watches.compact();
  await cluster.clock.advance(1000);
  expect(() => recorder.changes()).toThrow('gap');
});
