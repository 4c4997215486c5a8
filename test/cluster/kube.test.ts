// The client against a real API server. kube-faults.test.ts covers what a real one cannot be made to do.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { KubeCluster } from '../../src/cluster/kube/cluster.ts';
import { connect } from '../../src/cluster/kube/connect.ts';
import { loadTarget } from '../../src/cluster/kube/kubeconfig.ts';
import { Transport } from '../../src/cluster/kube/transport.ts';
import { describeOnRig, kindOf, waitFor } from '../rig/index.ts';
import { describeLikeKubectl } from './like-kubectl.ts';

const CONFIG_MAP = kindOf({ apiVersion: 'v1', kind: 'ConfigMap' });
const UNSERVED = kindOf({ apiVersion: 'example.com/v1', kind: 'Widget' });

function configMap(namespace: string, name: string, metadata = {}): any {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, ...metadata } };
}

describeOnRig('the Kubernetes client', { workloads: false, routerCrds: false }, (rig) => {
  let files = 0;
  const admin = () => JSON.parse(readFileSync(rig.kubeconfig, 'utf8'));
  const token = () => admin().users[0].user.token;

  /** A client whose kubeconfig differs from the administrator's in these fields. */
  async function client({ cluster = {}, user }: { cluster?: object; user?: object } = {}) {
    const config = admin();
    Object.assign(config.clusters[0].cluster, cluster);
    if (user) config.users[0].user = user;
    const made = await connect({ kubeconfig: rig.sandbox.write(`client-${files++}`, config) });
    rig.onStop(() => made.close());
    return made;
  }

  function record(cluster: any, options: object) {
    const events: any[] = [];
    const control = new AbortController();
    const ended = cluster.watch(CONFIG_MAP, { ...options, signal: control.signal }, (event: any) => events.push(event));
    return { events, ended, abort: () => control.abort() };
  }

  describe.concurrent('requests', () => {
    test('creates, reads, patches and deletes, as the field manager serin', async () => {
      const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
      const ref = { kind: CONFIG_MAP, namespace, name: 'a' };
      await cluster.create(CONFIG_MAP, { ...configMap(namespace, 'a'), data: { kept: 'é', dropped: '1' } });
      const patched: any = await cluster.patch(ref, { data: { dropped: null, added: '2' } });
      expect(patched.data).toEqual({ kept: 'é', added: '2' });
      const managers = '-o=jsonpath={..managedFields[*].manager}';
      expect(await rig.kubectl('get', 'configmap/a', `-n=${namespace}`, managers)).toBe('serin');
      expect(await cluster.get(ref)).toEqual(patched);
      await cluster.delete(ref);
      expect(await cluster.get(ref)).toBeUndefined();
    });

    test('gives built-in and custom objects as kubectl does, without their managed fields', async () => {
      const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
      const annotations = { note: '],"managedFields":[{"fieldsType":"FieldsV1"}] \\' };
      const metadata = { namespace, name: 'a', annotations, finalizers: ['example.com/a'] };
      for (const [kind, spec] of [
        [SERVICE, { ports: [{ port: 80 }] }],
        [ROLLOUT, { replicas: 1 }],
      ] as const) {
        await cluster.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec });
        const whole = JSON.parse(await rig.kubectl('get', `${kind.plural}/a`, `-n=${namespace}`, '-o=json'));
        expect(await cluster.get({ kind, namespace, name: 'a' })).toEqual(whole);
      }
    });

    test('patches the status subresource', async () => {
      const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
      const ref = { kind: ROLLOUT, namespace, name: 'web' };
      await cluster.create(ROLLOUT, {
        apiVersion: ROLLOUT.apiVersion,
        kind: 'Rollout',
        metadata: { namespace, name: 'web' },
        spec: {},
      });
      expect(await cluster.patch(ref, { status: { abort: true } })).not.toHaveProperty('status.abort');
      expect(await cluster.patch(ref, { status: { abort: true } }, 'status')).toHaveProperty('status.abort', true);
    });

    test('keeps preconditions', async () => {
      const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
      const ref = { kind: CONFIG_MAP, namespace, name: 'a' };
      const { uid, resourceVersion } = (await cluster.create(CONFIG_MAP, configMap(namespace, 'a'))).metadata;
      await cluster.patch(ref, { metadata: { resourceVersion }, data: { n: '1' } });
      const conflict = { status: 409, message: expect.stringContaining(`ConfigMap "a" in namespace "${namespace}"`) };
      await expect(cluster.patch(ref, { metadata: { resourceVersion }, data: { n: '2' } })).rejects.toMatchObject(
        conflict,
      );
      await expect(cluster.delete(ref, { resourceVersion })).rejects.toMatchObject(conflict);
      await expect(cluster.delete(ref, { uid: 'another' })).rejects.toMatchObject(conflict);
      await expect(cluster.create(CONFIG_MAP, configMap(namespace, 'a'))).rejects.toMatchObject(conflict);
      await cluster.delete(ref, { uid });
      await expect(cluster.delete(ref)).rejects.toMatchObject({ status: 404 });
    });

    test('reports a kind that is not served', async () => {
      const cluster = await client();
      await expect(cluster.list(UNSERVED)).rejects.toMatchObject({ status: 404 });
      const options = { resourceVersion: '1', signal: new AbortController().signal };
      await expect(cluster.watch(UNSERVED, options, () => {})).rejects.toMatchObject({ status: 404 });
      expect(await cluster.get({ kind: UNSERVED, namespace: 'default', name: 'a' })).toBeUndefined();
    });

    test.each(['', '.', '..', 'web/status', 'web%2Fstatus', 'web?x', 'web#x', 'web x'])(
      'takes the name %j for no other object',
      async (name) => {
        const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
        const spec = { ports: [{ port: 80 }] };
        await rig.cluster.apply(namespace, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec });
        expect(await cluster.get({ kind: SERVICE, namespace, name })).toBeUndefined();
        await expect(cluster.delete({ kind: SERVICE, namespace, name })).rejects.toMatchObject({ status: 404 });
      },
    );

    test('lists past one page, within a scope, with each item typed', async () => {
      const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
      const names = Array.from({ length: 520 }, (_, index) => `c-${1000 + index}`);
      for (const name of names)
        await cluster.create(CONFIG_MAP, configMap(namespace, name, { labels: { paged: name } }));
      await cluster.create(CONFIG_MAP, configMap(namespace, 'unlabelled'));
      const { items } = await cluster.list(CONFIG_MAP, { hasLabel: 'paged' });
      expect(items.map((item) => item.metadata.name)).toEqual(names);
      expect(items.at(-1)).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap' });
      expect((await cluster.list(CONFIG_MAP, { namespace })).items).toHaveLength(521);
      expect((await cluster.list(REPLICA_SET, { namespace })).items).toEqual([]);
    });

    test('watches changes in order, however large, until it is aborted', async () => {
      const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
      const ref = { kind: CONFIG_MAP, namespace, name: 'a' };
      const { resourceVersion } = await cluster.list(CONFIG_MAP, { namespace });
      await cluster.create(CONFIG_MAP, configMap(namespace, 'a'));
      const watch = record(cluster, { namespace, resourceVersion });
      const text = '語\n'.repeat(100_000);
      await cluster.patch(ref, { data: { text } });
      await cluster.delete(ref);
      await waitFor('three events', () => watch.events.length >= 3);
      watch.abort();
      await watch.ended;
      expect(watch.events.map((event) => event.type)).toEqual(['ADDED', 'MODIFIED', 'DELETED']);
      expect(watch.events[1].object).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap', data: { text } });
    });

    test('reports bookmarks', async () => {
      // They come once a minute, and 2 s before a watch times out. So this client shortens the timeout.
      const target = await loadTarget({ kubeconfig: rig.kubeconfig });
      const transport = new Transport(target);
      const stream = transport.stream.bind(transport);
      transport.stream = (request, ...rest) =>
        stream({ ...request, query: { ...request.query, timeoutSeconds: 5 } }, ...rest);
      const cluster = new KubeCluster(transport);
      rig.onStop(() => cluster.close());
      const namespace = await rig.namespace();
      const watch = record(cluster, { namespace, resourceVersion: (await cluster.list(CONFIG_MAP)).resourceVersion });
      await cluster.create(CONFIG_MAP, configMap('default', 'elsewhere'));
      await watch.ended;
      expect(watch.events).toContainEqual({ type: 'BOOKMARK', resourceVersion: expect.stringMatching(/^\d+$/) });
    });
  });

  describe.concurrent('credentials', () => {
    test('reads a token file again after a 401', async () => {
      rig.sandbox.write('token', 'expired\n');
      const cluster = await client({ user: { tokenFile: 'token' } });
      await expect(cluster.list(SERVICE)).rejects.toMatchObject({ status: 401 });
      rig.sandbox.write('token', `${token()}\n`);
      await expect(cluster.list(SERVICE)).resolves.toHaveProperty('items');
    });

    test('runs a credential plugin once for many requests', async () => {
      const runs = rig.sandbox.write('runs', '');
      const script = `
        require('fs').appendFileSync(process.argv[1], 'x');
        console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token: process.env.TOKEN } }))`;
      const exec = {
        apiVersion: 'client.authentication.k8s.io/v1',
        command: process.execPath,
        args: ['-e', script, runs],
        env: [{ name: 'TOKEN', value: token() }],
      };
      const cluster = await client({ user: { exec } });
      await Promise.all([cluster.list(SERVICE), cluster.list(SERVICE)]);
      await cluster.list(SERVICE);
      expect(readFileSync(runs, 'utf8')).toBe('x');
    });

    test("checks the server's certificate, under tls-server-name if that is set", async () => {
      const list = async (cluster: object) => (await client({ cluster })).list(SERVICE);
      await expect(list({ 'certificate-authority': undefined })).rejects.toThrow(/self.signed/);
      await expect(list({ 'tls-server-name': 'other.example' })).rejects.toThrow(/other\.example/);
      await expect(list({ 'tls-server-name': 'kubernetes.default.svc' })).resolves.toHaveProperty('items');
      const unchecked = { 'certificate-authority': undefined, 'insecure-skip-tls-verify': true };
      await expect(list(unchecked)).resolves.toHaveProperty('items');
    });
  });

  describeLikeKubectl(rig);

  test('outlives a restart of the API server, which ends watches and forgets old versions', async () => {
    const [cluster, namespace] = await Promise.all([client(), rig.namespace()]);
    const { resourceVersion } = await cluster.list(CONFIG_MAP);
    const watch = record(cluster, { namespace, resourceVersion });
    const ended = watch.ended.catch((error: Error) => error.message);
    await cluster.create(CONFIG_MAP, configMap(namespace, 'a'));
    await waitFor('an event', () => watch.events.length);

    await rig.controlPlane.stopApiServer('SIGKILL');
    expect(await ended).toMatch(/^Cannot watch configmaps/);
    await expect(cluster.list(CONFIG_MAP)).rejects.toThrow(/^Cannot list configmaps.*ECONNREFUSED/);
    await rig.controlPlane.startApiServer();

    await waitFor('a list', () => cluster.list(CONFIG_MAP, { namespace }));
    await expect(record(cluster, { namespace, resourceVersion }).ended).rejects.toMatchObject({ status: 410 });
  });
});
