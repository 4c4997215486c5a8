import { expect, test } from 'vitest';
import { DEPLOYMENT, POD, POD_DISRUPTION_BUDGET, REPLICA_SET, refTo } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';

const metadata = { name: 'web', namespace: 'shop' };
const template = (version) => ({ metadata: { labels: { app: 'web', version } } });

function start(replicas, kind = REPLICA_SET) {
  const cluster = new EmbeddedCluster();
  const began = cluster.clock.now();
  const set = cluster.store.create<any>(kind, { metadata, spec: { replicas, selector: {}, template: template('0') } });
  const second = (time) => (Date.parse(time) - began) / 1000;
  const list = async () => (await cluster.list<any>(POD)).items;
  return {
    cluster,
    set,
    list,
    change: (spec) => cluster.store.patch(refTo(kind, set), { spec }),
    evict: (pod) => cluster.evict(refTo(POD, pod), pod.metadata),
    /** For each pod: its version, the second of its creation, its phase, and whether it is ready since which second. */
    async after(ms) {
      await cluster.clock.advance(ms);
      return (await list()).map(({ metadata, status: { phase, conditions } }) => {
        const ready = `${conditions[0].status}@${second(conditions[0].lastTransitionTime)}`;
        return `v${metadata.labels.version} ${second(metadata.creationTimestamp)} ${phase} ${ready}`;
      });
    },
  };
}

test('pods are no objects until someone asks, and then each has its own past', async () => {
  const { cluster, change, after } = start(0);
  for (let n = 0; n < 100; n++) {
    change({ replicas: n + 1, template: template(`${n}`) });
    await cluster.clock.advance(2000);
  }
  change({ replicas: 50 });
  await cluster.clock.advance(1000);
  expect(cluster.store.list(POD)).toEqual([]);
  const expected = Array.from({ length: 50 }, (_, n) => `v${n} ${2 * n} Running True@${2 * n + 1}`);
  expect((await after(0)).sort()).toEqual(expected.sort());
});

test('pod objects start, fail, recover and die with the pods', async () => {
  const { cluster, set, change, after } = start(2);
  expect(await after(1049)).toEqual(['v0 0 Pending False@0', 'v0 0 Pending False@0']);
  expect(await after(1)).toEqual(['v0 0 Running True@1', 'v0 0 Running True@1']);
  await after(2000);
  cluster.pods.makeUnready(set, 1);
  expect(await after(1000)).toEqual(['v0 0 Running False@3', 'v0 0 Running True@1']);
  cluster.pods.makeReady(set);
  cluster.pods.kill(set, 1);
  expect(await after(2000)).toEqual(['v0 0 Running True@4', 'v0 4 Running True@5']);
  change({ replicas: 1 });
  expect(await after(1000)).toEqual(['v0 0 Running True@4']);
  cluster.store.delete(refTo(REPLICA_SET, set));
  expect(await after(1000)).toEqual([]);
});

test("an evicted pod stops at once, and its ReplicaSet's status follows later", async () => {
  const { cluster, set, list, evict, after } = start(100);
  await after(2000);
  await evict((await list())[0]);
  const available = () => cluster.store.get<any>(refTo(REPLICA_SET, set)).status.availableReplicas;
  expect([cluster.pods.count(set).available, available()]).toEqual([99, 100]);
  expect([(await after(50)).length, available()]).toEqual([100, 99]);
  await after(1050);
  expect(available()).toBe(100);
});

test('a broken budget keeps an unready pod, but not a pending one', async () => {
  const { cluster, set, list, evict, after } = start(2);
  const budget = cluster.store.create<any>(POD_DISRUPTION_BUDGET, {
    metadata,
    spec: { selector: {}, minAvailable: 2 },
  });
  await after(100);
  await evict((await list())[0]);
  await after(2000);
  cluster.pods.makeUnready(set, 1);
  const [unready, ready] = await list();
  await expect(evict(unready)).rejects.toMatchObject({ status: 429 });
  cluster.store.patch(refTo(POD_DISRUPTION_BUDGET, budget), { spec: { minAvailable: 1 } });
  await expect(evict(ready)).rejects.toMatchObject({ status: 429 });
  await evict(unready);
  expect(await list()).toEqual([ready]);
});

test('a Deployment with a new template replaces its pods', async () => {
  const { change, after } = start(1, DEPLOYMENT);
  expect(await after(2000)).toEqual(['v0 0 Running True@1']);
  change({ template: template('1') });
  expect(await after(2000)).toEqual(['v1 2 Running True@3']);
});
