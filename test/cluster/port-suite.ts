// The semantics of the Cluster port. The embedded cluster and a real API server both pass it, so they cannot drift.
import { expect, onTestFinished, test } from 'vitest';
import {
  DEPLOYMENT,
  type Kind,
  POD,
  POD_DISRUPTION_BUDGET,
  POD_TEMPLATE,
  REPLICA_SET,
  ROLLOUT,
  refTo,
  SERVICE,
} from '../../src/api/kinds.ts';
import { controlledBy } from '../../src/api/objects.ts';
import { FIRST_STATUS } from '../../src/api/schema/rollout-status.ts';
import type { Cluster } from '../../src/cluster/port.ts';

export interface Subject {
  cluster: Cluster;
  /** One that no other test uses. */
  namespace: string;
  until(what: string, condition: () => unknown): Promise<unknown>;
}

export const UNSERVED: Kind = { apiVersion: 'example.com/v1', kind: 'Widget', plural: 'widgets' };

const selector = { matchLabels: { app: 'web' } };
const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'app', image: 'web' }] } };
const SPECS = {
  Rollout: { replicas: 1, selector, template },
  ReplicaSet: { replicas: 0, selector, template },
  Service: { ports: [{ port: 80 }] },
};

const isReady = (pod) => pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
const refusal = (status: number) => ({ name: 'ApiError', status });

export function testPort(start: () => Promise<Subject>): void {
  async function setUp() {
    const { cluster, namespace, until } = await start();
    const create = async (kind: Kind, name: string, { metadata, ...rest }: any = {}) => {
      const head = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, namespace, ...metadata } };
      const object = await cluster.create<any>(kind, { ...head, spec: SPECS[kind.kind], ...rest });
      return { object, ref: refTo(kind, object) };
    };
    const watch = (kind: Kind, resourceVersion: string, hasLabel?: string) => {
      const stop = new AbortController();
      const events: any[] = [];
      const options = { namespace, hasLabel, resourceVersion, signal: stop.signal };
      const ended = cluster.watch(kind, options, (event) => event.type !== 'BOOKMARK' && events.push(event));
      onTestFinished(() => stop.abort());
      return { events, ended, stop };
    };
    /** The pods that are not terminating, once there are this many and all are ready. */
    const readyPods = async (count: number) => {
      let pods: any[] = [];
      await until(`${count} ready pods`, async () => {
        pods = (await cluster.list(POD, { namespace })).items.filter(({ metadata }) => !metadata.deletionTimestamp);
        return pods.length === count && pods.every(isReady);
      });
      return pods;
    };
    const evict = (pod) => cluster.evict(refTo(POD, pod), { resourceVersion: pod.metadata.resourceVersion });
    return { cluster: cluster as any, namespace, until, create, watch, readyPods, evict };
  }

  test('create sets what the server owns, and drops the status', async () => {
    const { cluster, create } = await setUp();
    const given = { metadata: { uid: 'mine', generation: 7, labels: {} }, status: { phase: 'Healthy' } };
    const { object, ref } = await create(ROLLOUT, 'web', given);
    expect(object).toMatchObject({ apiVersion: ROLLOUT.apiVersion, kind: 'Rollout', metadata: { generation: 1 } });
    expect(object.metadata.uid).toMatch(/^[\da-f-]{36}$/);
    expect(object.metadata.resourceVersion).toMatch(/^\d+$/);
    expect(object.metadata.creationTimestamp).toMatch(/T\d\d:\d\d:\d\dZ$/);
    expect([object.status, object.metadata.labels]).toEqual([FIRST_STATUS, undefined]);
    expect(await cluster.get(ref)).toEqual(object);
    await expect(create(ROLLOUT, 'web')).rejects.toMatchObject(refusal(409));
  });

  test('a dry run stores nothing, and fails as the write would', async () => {
    const { cluster, create } = await setUp();
    const { object, ref } = await create(ROLLOUT, 'web');
    await cluster.dryRun(ref, { metadata: { annotations: { tried: 'yes' } } });
    await cluster.dryRun(ref, { status: { phase: 'Paused' } }, 'status');
    expect(await cluster.get(ref)).toEqual(object);
    await expect(cluster.dryRun({ ...ref, name: 'absent' }, {})).rejects.toMatchObject(refusal(404));
  });

  test('a new ReplicaSet has an empty status, and a Service no generation', async () => {
    const { create } = await setUp();
    expect((await create(REPLICA_SET, 'web')).object.status).toEqual({ replicas: 0 });
    expect((await create(SERVICE, 'web')).object.metadata.generation).toBeUndefined();
  });

  test('what does not exist is undefined to get, and 404 to the rest', async () => {
    const { cluster, namespace, watch } = await setUp();
    for (const kind of [ROLLOUT, UNSERVED]) {
      const ref = { kind, namespace, name: 'absent' };
      expect(await cluster.get(ref)).toBeUndefined();
      await expect(cluster.patch(ref, { spec: {} })).rejects.toMatchObject(refusal(404));
      await expect(cluster.delete(ref)).rejects.toMatchObject(refusal(404));
    }
    await expect(cluster.list(UNSERVED)).rejects.toMatchObject(refusal(404));
    await expect(watch(UNSERVED, '1').ended).rejects.toMatchObject(refusal(404));
  });

  test('only a change of spec raises the generation', async () => {
    const { cluster, create } = await setUp();
    const { object, ref } = await create(ROLLOUT, 'web');
    const writes = [
      object,
      await cluster.patch(ref, { metadata: { annotations: { a: 'b' } } }),
      await cluster.patch(ref, { status: { phase: 'Paused' } }, 'status'),
      await cluster.patch(ref, { spec: { replicas: 2 } }),
    ];
    expect(writes.map(({ metadata }) => metadata.generation)).toEqual([1, 1, 1, 2]);
    const versions = writes.map(({ metadata }) => Number(metadata.resourceVersion));
    expect([...new Set(versions)].sort((a, b) => a - b)).toEqual(versions);
  });

  test('the status and the rest are written apart', async () => {
    const { cluster, create } = await setUp();
    const { ref } = await create(ROLLOUT, 'web');
    const patch = (n) => ({ metadata: { labels: { n: `${n}` } }, spec: { replicas: n }, status: { replicas: n } });
    const seen = ({ metadata, spec, status }) => [metadata.labels?.n, spec.replicas, status?.replicas];
    expect(seen(await cluster.patch(ref, patch(5), 'status'))).toEqual([undefined, 1, 5]);
    expect(seen(await cluster.patch(ref, patch(6)))).toEqual(['6', 6, 5]);
  });

  test('a patch merges objects, replaces lists and deletes with null', async () => {
    const { cluster, create } = await setUp();
    const canary = { steps: [{ setWeight: 1 }, { pause: {} }], maxSurge: 1, maxUnavailable: 1 };
    const given = { metadata: { annotations: { a: 'b' } }, spec: { ...SPECS.Rollout, strategy: { canary } } };
    const { ref } = await create(ROLLOUT, 'web', given);
    const { metadata, spec } = await cluster.patch(ref, {
      metadata: { annotations: { a: null } },
      spec: { strategy: { canary: { steps: [{ setWeight: 2 }], maxSurge: null } } },
    });
    expect(spec.strategy.canary).toEqual({ steps: [{ setWeight: 2 }], maxUnavailable: 1 });
    expect(metadata.annotations).toBeUndefined();
  });

  test('a patch that changes nothing writes nothing', async () => {
    const { cluster, create } = await setUp();
    const { ref } = await create(ROLLOUT, 'web');
    const object = await cluster.patch(ref, { status: { phase: 'Healthy' } }, 'status');
    const { resourceVersion } = object.metadata;
    const same = { metadata: { resourceVersion, labels: { a: null } }, spec: { template, paused: null } };
    expect(await cluster.patch(ref, same)).toEqual(object);
    expect(await cluster.patch(ref, { status: { phase: 'Healthy', abort: null } }, 'status')).toEqual(object);
  });

  test('preconditions refuse a stale write', async () => {
    const { cluster, create } = await setUp();
    const { object, ref } = await create(ROLLOUT, 'web');
    const { resourceVersion, uid } = object.metadata;
    const stale = { metadata: { resourceVersion }, spec: { replicas: 2 }, status: { replicas: 2 } };
    const current = await cluster.patch(ref, stale);
    await expect(cluster.patch(ref, stale)).rejects.toMatchObject(refusal(409));
    await expect(cluster.patch(ref, stale, 'status')).rejects.toMatchObject(refusal(409));
    await expect(cluster.patch(ref, { metadata: { uid: 'other' } })).rejects.toMatchObject(refusal(422));
    await expect(cluster.delete(ref, { resourceVersion })).rejects.toMatchObject(refusal(409));
    await expect(cluster.delete(ref, { uid: 'other' })).rejects.toMatchObject(refusal(409));
    await cluster.delete(ref, { uid, resourceVersion: current.metadata.resourceVersion });
    expect((await create(ROLLOUT, 'web')).object.metadata.uid).not.toBe(uid);
  });

  test('a ReplicaSet cannot go below zero, change its selector, or select other pods than its own', async () => {
    const { cluster, create } = await setUp();
    const { ref } = await create(REPLICA_SET, 'web');
    const other = { matchLabels: { app: 'other' } };
    await expect(cluster.patch(ref, { spec: { replicas: -1 } })).rejects.toMatchObject(refusal(422));
    await expect(cluster.patch(ref, { spec: { selector: other } })).rejects.toMatchObject(refusal(422));
    const spec = { ...SPECS.ReplicaSet, selector: other };
    await expect(create(REPLICA_SET, 'other', { spec })).rejects.toMatchObject(refusal(422));
  });

  test('a list keeps to its scope', async () => {
    const { cluster, namespace, create } = await setUp();
    await create(SERVICE, 'plain');
    const { object } = await create(SERVICE, 'marked', { metadata: { labels: { mark: '' } } });
    expect((await cluster.list(SERVICE, { namespace })).items).toHaveLength(2);
    expect((await cluster.list(SERVICE, { namespace, hasLabel: 'mark' })).items).toEqual([object]);
    const selector = { matchExpressions: [{ key: 'mark', operator: 'Exists' }] };
    expect((await cluster.list(SERVICE, { namespace, selector })).items).toEqual([object]);
    expect((await cluster.list(SERVICE, { namespace, name: 'marked' })).items).toEqual([object]);
    expect((await cluster.list(SERVICE, { namespace, name: 'marked,a=b' })).items).toEqual([]);
    expect((await cluster.list(SERVICE, { namespace: 'elsewhere' })).items).toEqual([]);
  });

  test('a watch reports what followed a list, in order, until it is aborted', async () => {
    const { cluster, namespace, until, create, watch } = await setUp();
    await create(ROLLOUT, 'earlier');
    const { resourceVersion } = await cluster.list(ROLLOUT, { namespace });
    const { object, ref } = await create(ROLLOUT, 'web');
    const { events, ended, stop } = watch(ROLLOUT, resourceVersion);
    await create(SERVICE, 'web');
    const changed = await cluster.patch(ref, { spec: { replicas: 2 } });
    await cluster.delete(ref);
    await until('three events', () => events.length >= 3);
    expect(events).toMatchObject([
      { type: 'ADDED', object },
      { type: 'MODIFIED', object: changed },
      { type: 'DELETED', object: { spec: changed.spec } },
    ]);
    expect(Number(events[2].object.metadata.resourceVersion)).toBeGreaterThan(Number(changed.metadata.resourceVersion));
    stop.abort();
    await expect(ended).resolves.toBeUndefined();
  });

  test('an object that enters or leaves a scope is added or deleted', async () => {
    const { cluster, until, create, watch } = await setUp();
    const { object, ref } = await create(SERVICE, 'web');
    const { events } = watch(SERVICE, object.metadata.resourceVersion, 'mark');
    for (const mark of ['a', 'b', null]) await cluster.patch(ref, { metadata: { labels: { mark } } });
    await until('three events', () => events.length >= 3);
    const seen = events.map(({ type, object }) => `${type} ${object.metadata.labels.mark}`);
    expect(seen).toEqual(['ADDED a', 'MODIFIED b', 'DELETED b']);
  });

  test('what a deleted object owned goes too, however far down', async () => {
    const { cluster, until, create } = await setUp();
    const ownedBy = ({ object }) => ({ metadata: { ownerReferences: [controlledBy(object)] } });
    const [rollout, other] = [await create(ROLLOUT, 'web'), await create(ROLLOUT, 'other')];
    const child = await create(REPLICA_SET, 'child', ownedBy(rollout));
    const grandchild = await create(SERVICE, 'grandchild', ownedBy(child));
    const kept = await create(SERVICE, 'kept', ownedBy(other));
    await cluster.delete(rollout.ref);
    const late = await create(SERVICE, 'late', ownedBy(rollout));
    for (const { ref } of [child, grandchild, late]) await until(ref.name, async () => !(await cluster.get(ref)));
    expect(await cluster.get(kept.ref)).toBeDefined();
  });

  test('finalizers keep a deleted object, and what it owns, until the last is taken off', async () => {
    const { cluster, until, create, watch } = await setUp();
    const { object, ref } = await create(ROLLOUT, 'web', { metadata: { finalizers: ['example.com/a'] } });
    const child = await create(SERVICE, 'child', { metadata: { ownerReferences: [controlledBy(object)] } });
    const keep = (...names: string[]) =>
      cluster.patch(ref, { metadata: { finalizers: names.map((name) => `example.com/${name}`) } });
    const { events } = watch(ROLLOUT, (await keep('a', 'b')).metadata.resourceVersion);
    await cluster.delete(ref);
    const terminating = await cluster.get(ref);
    expect(terminating.metadata).toMatchObject({ generation: 2, deletionTimestamp: expect.stringMatching(/:\d\dZ$/) });
    await cluster.delete(ref);
    expect(await cluster.patch(ref, { metadata: { deletionTimestamp: null } })).toEqual(terminating);
    await expect(keep('a', 'c')).rejects.toMatchObject(refusal(422));
    await expect(create(ROLLOUT, 'web')).rejects.toMatchObject(refusal(409));
    await cluster.patch(ref, { status: { phase: 'Progressing' } }, 'status');
    const last = await keep('a');
    expect((await cluster.get(child.ref)).metadata.deletionTimestamp).toBeUndefined();

    const { metadata } = await keep();
    expect([metadata.finalizers, metadata.resourceVersion]).toEqual([undefined, last.metadata.resourceVersion]);
    expect(await cluster.get(ref)).toBeUndefined();
    await until('the child to go', async () => !(await cluster.get(child.ref)));
    await until('four events', () => events.length >= 4);
    expect(events.map(({ type }) => type)).toEqual(['MODIFIED', 'MODIFIED', 'MODIFIED', 'DELETED']);
  });

  test("a ReplicaSet's status follows its size, and leaves out counts of zero", async () => {
    const { cluster, until, create } = await setUp();
    const { ref } = await create(REPLICA_SET, 'web');
    const status = async () => (await cluster.get(ref)).status;
    await cluster.patch(ref, { spec: { replicas: 3 } });
    await until('three pods', async () => (await status()).availableReplicas === 3);
    expect(await status()).toMatchObject({ replicas: 3, readyReplicas: 3, observedGeneration: 2 });
    await cluster.patch(ref, { spec: { replicas: 0 } });
    await until('no pods', async () => (await status()).replicas === 0);
    expect(await status()).toEqual({ replicas: 0, observedGeneration: 3 });
  });

  test('a pod has the metadata that the template had at its creation, and a patch changes only that pod', async () => {
    const { cluster, until, create, readyPods } = await setUp();
    const { object, ref } = await create(REPLICA_SET, 'web', { spec: { ...SPECS.ReplicaSet, replicas: 1 } });
    await until('a pod', async () => (await cluster.get(ref)).status.replicas === 1);
    const metadata = { labels: { role: 'new' }, annotations: { note: 'new' } };
    await cluster.patch(ref, { spec: { replicas: 2, template: { metadata } } });
    const pods = await readyPods(2);
    const [older, newer] = [undefined, 'new'].map((role) => pods.find((pod) => pod.metadata.labels.role === role));
    expect([older.metadata.annotations, newer.metadata.annotations]).toEqual([undefined, { note: 'new' }]);
    expect(older).toMatchObject({ kind: 'Pod', metadata: { ownerReferences: [controlledBy(object)] } });
    expect(older.status.conditions.at(-1).lastTransitionTime).toMatch(/T\d\d:\d\d:\d\dZ$/);

    const patch = { metadata: { resourceVersion: older.metadata.resourceVersion, labels: { role: 'old' } } };
    expect((await cluster.patch(refTo(POD, older), patch)).metadata.labels).toEqual({ app: 'web', role: 'old' });
    await expect(cluster.patch(refTo(POD, older), patch)).rejects.toMatchObject(refusal(409));
    expect(await cluster.get(refTo(POD, newer))).toEqual(newer);
  });

  test('an evicted pod goes and is replaced, unless it has changed', async () => {
    const { cluster, namespace, until, create, watch, readyPods, evict } = await setUp();
    await create(REPLICA_SET, 'web', { spec: { ...SPECS.ReplicaSet, replicas: 2 } });
    const [stale, kept] = await readyPods(2);
    const { events } = watch(POD, (await cluster.list(POD, { namespace })).resourceVersion);
    const current = await cluster.patch(refTo(POD, stale), { metadata: { labels: { role: 'old' } } });
    await expect(evict(stale)).rejects.toMatchObject(refusal(409));
    await evict(current);
    await until('the deletion', () => events.some(({ type }) => type === 'DELETED'));
    await expect(evict(current)).rejects.toMatchObject(refusal(404));
    const uids = (await readyPods(2)).map(({ metadata }) => metadata.uid);
    expect([stale, kept].map(({ metadata }) => uids.includes(metadata.uid))).toEqual([false, true]);
  });

  test.each([{ minAvailable: 2 }, { minAvailable: '50%' }, { maxUnavailable: 1 }, { maxUnavailable: '10%' }])(
    'a disruption budget of %o lets one pod of three go',
    async (budget) => {
      const { cluster, until, create, readyPods, evict } = await setUp();
      const { ref } = await create(REPLICA_SET, 'web', { spec: { ...SPECS.ReplicaSet, replicas: 3 } });
      const [first, second] = await readyPods(3);
      // The budget will not cover the replacement, so the outcome does not depend on how soon that starts.
      await cluster.patch(ref, { spec: { template: { metadata: { labels: { late: 'yes' } } } } });
      await until('the new template', async () => (await cluster.get(ref)).status.observedGeneration === 2);
      const early = { ...selector, matchExpressions: [{ key: 'late', operator: 'DoesNotExist' }] };
      await create(POD_DISRUPTION_BUDGET, 'web', { spec: { selector: early, ...budget } });
      // A real server refuses until it has worked out the budget.
      await until('an eviction', () =>
        evict(first).then(
          () => true,
          (error) => void expect(error).toMatchObject(refusal(429)),
        ),
      );
      await expect(evict(second)).rejects.toMatchObject({
        ...refusal(429),
        message: expect.stringContaining('disruption budget'),
      });
      expect((await cluster.get(refTo(POD, second))).metadata.deletionTimestamp).toBeUndefined();
    },
  );

  test('a pod under two disruption budgets cannot be evicted', async () => {
    const { create, readyPods, evict } = await setUp();
    await create(REPLICA_SET, 'web', { spec: { selector, template } });
    for (const name of ['a', 'b']) await create(POD_DISRUPTION_BUDGET, name, { spec: { selector, minAvailable: 0 } });
    await expect(evict((await readyPods(1))[0])).rejects.toMatchObject(refusal(500));
  });

  test('a Deployment runs its pods through a ReplicaSet, and reports them', async () => {
    const { cluster, namespace, until, create, readyPods } = await setUp();
    const { object, ref } = await create(DEPLOYMENT, 'web', { spec: { selector, template } });
    expect(object.spec.replicas).toBe(1);
    const status = async () => (await cluster.get(ref)).status;
    await cluster.patch(ref, { spec: { replicas: 2 } });
    await until('two pods', async () => (await status()).availableReplicas === 2);
    expect(await status()).toMatchObject({ replicas: 2, updatedReplicas: 2, readyReplicas: 2 });
    const { items } = await cluster.list(REPLICA_SET, { namespace });
    expect(items).toMatchObject([{ metadata: { ownerReferences: [controlledBy(object)] }, spec: { replicas: 2 } }]);
    const { metadata } = await cluster.patch(ref, { spec: { replicas: 0 } });
    await until('no pods', async () => (await status()).replicas === undefined);
    expect((await status()).observedGeneration).toBe(metadata.generation);
    await readyPods(0);
  });

  test("a Deployment's annotations and a PodTemplate's template raise the generation", async () => {
    const { cluster, until, create } = await setUp();
    const deployment = await create(DEPLOYMENT, 'web', { spec: SPECS.ReplicaSet });
    await until('a status', async () => (await cluster.get(deployment.ref)).status.observedGeneration);
    const podTemplate = await create(POD_TEMPLATE, 'web', { template });
    const raise = async ({ ref }, patch) => {
      const { generation } = (await cluster.get(ref)).metadata;
      return (await cluster.patch(ref, patch)).metadata.generation - generation;
    };
    expect(await raise(deployment, { metadata: { labels: { a: 'b' } } })).toBe(0);
    expect(await raise(deployment, { metadata: { annotations: { a: 'b' } } })).toBe(1);
    expect(await raise(podTemplate, { template: { metadata: { labels: { a: 'b' } } } })).toBe(1);
  });
}
