import { expect, test } from 'vitest';
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { runController } from '../../src/controllers/controller.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { template } from '../core/fixtures.ts';

const web = { kind: ROLLOUT, namespace: 'shop', name: 'web' };

test("a dead controller's write that is still under way cannot land after its successor has decided", async () => {
  const cluster = new EmbeddedCluster();
  const { store, clock } = cluster;
  const spec = {
    replicas: 4,
    selector: { matchLabels: { app: 'web' } },
    template: template('v1'),
    strategy: { canary: {} },
  };
  store.create(ROLLOUT, {
    apiVersion: ROLLOUT.apiVersion,
    kind: 'Rollout',
    metadata: { name: 'web', namespace: 'shop' },
    spec,
  });

  // The first controller dies just as it has sent the scale-up for six replicas.
  const first = new AbortController();
  let underWay;
  const patch = (ref, body, subresource) => {
    if (ref.kind !== REPLICA_SET || body.spec?.replicas !== 6) return cluster.patch(ref, body, subresource);
    underWay = () => cluster.patch(ref, body);
    first.abort();
    return new Promise(() => {});
  };
  const dying = new Proxy(cluster, { get: (target, name) => (name === 'patch' ? patch : target[name].bind(target)) });
  void runController({ cluster: dying, clock, log: silentLog, signal: first.signal });
  await clock.advance(10_000);
  store.patch(web, { spec: { replicas: 6 } });
  await clock.advance(1000);

  // Back at four, the second has no reason of its own to touch the ReplicaSet.
  store.patch(web, { spec: { replicas: 4 } });
  void runController({ cluster, clock, log: silentLog, signal: new AbortController().signal });
  await clock.advance(1000);
  await expect(underWay()).rejects.toMatchObject({ status: 409 });
  expect(store.list<any>(REPLICA_SET).map(({ spec }) => spec.replicas)).toEqual([4]);
});
