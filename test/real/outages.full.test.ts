// The controller and the command line under a control plane that is restored, throttles them, or changes their writes.
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterEach, expect, test } from 'vitest';
import { EVENT, REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { POD_HASH } from '../../src/api/labels.ts';
import { systemClock as clock } from '../../src/cluster/clock.ts';
import { follow } from '../../src/operate/follow.ts';
import { serin } from '../cli/in-process.ts';
import { type Child, describeOnRig, kindOf, type Rig, serveTls, startProxy, waitFor } from '../rig/index.ts';
import { freePort } from '../rig/sandbox.ts';
import { App } from './helpers/app.ts';

const BASIC = { replicas: 4, weights: [25] };
const LONG = { timeoutMs: 120_000 };

/** Each test's controller is killed after it. */
function controllersOn(rig: Rig) {
  const started: Child[] = [];
  afterEach(() => Promise.all(started.splice(0).map((child) => child.stop('SIGKILL'))));
  return (...args: string[]) => {
    const child = rig.startController({ settleSeconds: 1, args });
    started.push(child);
    return child;
  };
}

async function warningsOf(rig: Rig, { namespace }: App): Promise<string[]> {
  const { items } = await rig.cluster.list<any>(EVENT, { namespace });
  return items
    .filter(({ type, involvedObject }) => type === 'Warning' && involvedObject.kind === 'Rollout')
    .map(({ reason, message }) => `${reason}: ${message}`);
}

describeOnRig('when etcd is restored from a snapshot', { routerCrds: false }, (rig) => {
  const startController = controllersOn(rig);

  /** The snapshot has v1 at rest, and v2 has been promoted since. */
  async function promotedSinceSnapshot(...args: string[]) {
    const port = await freePort();
    const child = startController(`--healthzPort=${port}`, '--listen-address=127.0.0.1', ...args);
    const readiness = async () => {
      const response = await fetch(`http://127.0.0.1:${port}/readyz`);
      return `${response.status} ${(await response.text()).trim()}`;
    };
    const app = await App.deploy(rig, BASIC);
    const snapshot = await rig.controlPlane.snapshot();
    await rig.controlPlane.advanceEtcd(1000);
    await app.update('v2');
    await app.pausesAt(25);
    await app.promote();
    await app.restsOn('v2');
    return { child, app, snapshot, readiness };
  }

  /** As Kubernetes' guide has it: every component is stopped for the restore. */
  async function restart(meanwhile: () => Promise<void> = async () => {}) {
    const { controlPlane } = rig;
    await controlPlane.stopControllerManager();
    await controlPlane.stopApiServer('SIGTERM');
    await meanwhile();
    await controlPlane.startApiServer();
    await controlPlane.startControllerManager();
  }

  /** A controller that still believed in v2 would keep it as the stable, or see no change at all. */
  async function updatesFromV1(app: App) {
    await app.update('v3');
    await app.pausesAt(25);
    await app.until('three pods of v1', async () => (await app.podCounts()).v1 === 3);
    expect(await app.podCounts()).toEqual({ v1: 3, v3: 1 });
    await app.abort();
    await app.restsOn('v1', 'Degraded');
  }

  test('the leader lists again and carries on', async () => {
    const { child, app, snapshot } = await promotedSinceSnapshot('--leader-elect');
    await restart(() => rig.controlPlane.restoreEtcd(snapshot));
    await updatesFromV1(app);
    expect(await child.stop()).toEqual({ code: 0, signal: null });
  });

  test('so does a controller that finds the revision past its own again', async () => {
    const { child, app, snapshot, readiness } = await promotedSinceSnapshot();
    expect(await readiness()).toBe('200 ok');
    await restart(async () => {
      await rig.controlPlane.restoreEtcd(snapshot);
      await rig.controlPlane.advanceEtcd(2000);
      await waitFor(readiness, async () => /^503 the watch of \w+ has been interrupted/.test(await readiness()), LONG);
    });
    await updatesFromV1(app);
    expect(await readiness()).toBe('200 ok');
    expect(child.logs()).toContain('listing everything again');
  });

  test('under an API server that stays up, it asks for a restart of that, and carries on after it', async () => {
    const { child, app, snapshot, readiness } = await promotedSinceSnapshot();
    const stop = new AbortController();
    const images: string[] = [];
    const following = (async () => {
      const options = { cluster: rig.cluster, clock, signal: stop.signal };
      for await (const rollout of follow(options, (reader) => reader.get<any>(app.ref)))
        images.push(rollout.spec.template.spec.containers[0].image);
    })();
    await waitFor('the follower to see v2', () => images.includes('v2'));

    await rig.controlPlane.restoreEtcd(snapshot);
    await waitFor('the advice', () => child.logs().includes('restart the API servers'), LONG);
    expect(await readiness()).toMatch(/^503 .*restore of etcd/);
    await waitFor('the follower to see v1', () => images.includes('v1'));
    await restart();
    await updatesFromV1(app);
    await waitFor('the follower to see v3', () => images.at(-1) === 'v3');
    stop.abort();
    await following;
  });
});

describeOnRig('when the API server throttles', { routerCrds: false }, (rig) => {
  const startController = controllersOn(rig);

  function throttle(response: ServerResponse, seconds: number): true {
    const status = { kind: 'Status', code: 429, message: 'Too many requests, please try again later.' };
    response.writeHead(429, { 'retry-after': String(seconds) }).end(JSON.stringify(status));
    return true;
  }

  const isPageOf = (plural: string, { url = '' }: IncomingMessage) => url.includes(`/${plural}?limit=`);

  test('a list of 20 pages goes on with the page that was refused', async () => {
    const first = startController();
    const app = await App.deploy(rig, BASIC);
    await first.stop();
    await rig.controlPlane.stopControllerManager();
    const namespace = await rig.namespace();
    const spec = { type: 'ExternalName', externalName: 'elsewhere.test' };
    for (let batch = 0; batch < 38; batch++) {
      const named = (index: number) => ({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { namespace, name: `s-${batch}-${index}` },
        spec,
      });
      await Promise.all(Array.from({ length: 50 }, (_, index) => rig.cluster.create(SERVICE, named(index))));
    }

    let requests = 0;
    const pages: { url?: string; isRefused: boolean }[] = [];
    const server = await startProxy(rig, (request, response) => {
      const isRefused = ++requests % 15 === 0;
      if (isPageOf('services', request)) pages.push({ url: request.url, isRefused });
      return isRefused && throttle(response, 4);
    });
    const child = startController(`--server=${server}`);
    await child.until('the Services to be listed', () => /^(?=.*"Service")(?=.*"watching")/m.test(child.logs()));
    const served = pages.filter(({ isRefused }) => !isRefused).map(({ url }) => url);
    expect([served.length, new Set(served).size]).toEqual([20, 20]);
    expect(pages.length).toBeGreaterThan(20);

    await rig.cluster.request('DELETE', `/api/v1/namespaces/${namespace}/services`);
    await rig.controlPlane.startControllerManager();
    await app.update('v2');
    await app.pausesAt(25);
    expect((await warningsOf(rig, app)).filter((warning) => warning.startsWith('InvalidSpec'))).toEqual([]);
  });

  test('a controller that has been told to wait for an hour stops at once', async () => {
    let refused = 0;
    const server = await startProxy(
      rig,
      (request, response) => isPageOf(ROLLOUT.plural, request) && ++refused > 0 && throttle(response, 3600),
    );
    const child = startController(`--server=${server}`, '--leader-elect');
    await child.until('a refusal', () => refused > 0);
    expect(await child.stop()).toEqual({ code: 0, signal: null });
    expect([refused, child.logs()]).toEqual([1, expect.stringContaining('released the Lease')]);
  });

  test.each([
    ['list', 'rollouts'],
    ['get', 'rollout', 'web'],
    ['why', 'web'],
    ['pause', 'web'],
  ])('serin %s rides out a first refusal of each request', async (...words) => {
    const app = await App.create(rig, BASIC);
    const asked = new Set<string | undefined>();
    const server = await startProxy(
      rig,
      ({ url }, response) => !asked.has(url) && asked.add(url) && throttle(response, 1),
    );
    const result = await serin([
      ...words,
      `--kubeconfig=${rig.kubeconfig}`,
      `--server=${server}`,
      `--namespace=${app.namespace}`,
    ]);
    expect(result).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('web') });
    expect(asked.size).toBeGreaterThan(0);
  });
});

describeOnRig('when a mutating webhook changes a write', { routerCrds: false }, (rig) => {
  const startController = controllersOn(rig);

  /** `mutate` gives a JSON patch for each update in the app's namespace. The result removes the webhook. */
  async function webhook({ namespace }: App, kind: typeof SERVICE, mutate: (object: any) => object[]) {
    let isCalled = false;
    const url = await serveTls(rig, async (incoming, response) => {
      const { apiVersion, request } = (await json(incoming)) as any;
      const patch = btoa(JSON.stringify(mutate(request.object)));
      isCalled = true;
      const verdict = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch };
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ apiVersion, kind: 'AdmissionReview', response: verdict }));
    });
    const hook = {
      name: 'hook.serin.test',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url, caBundle: readFileSync(rig.controlPlane.serving.cert, 'base64') },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['UPDATE'], resources: [kind.plural] }],
    };
    const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' };
    await rig.cluster.apply('', { ...type, metadata: { name: namespace }, webhooks: [hook] });
    const [{ metadata }] = (await rig.cluster.list(kind, { namespace })).items;
    await waitFor('the webhook to be in force', async () => {
      await rig.cluster.patch({ kind, namespace, name: metadata.name }, {});
      return isCalled;
    });
    return () => rig.cluster.delete({ kind: kindOf(type), namespace: '', name: namespace });
  }

  async function isNamed(app: App, words: RegExp) {
    await app.until('the write to be named', ({ status }) => words.test(status.message));
    await waitFor('a Warning', async () => (await warningsOf(rig, app)).length > 0);
  }

  test('a ReplicaSet that is capped is named, and grows once the webhook has gone', async () => {
    startController();
    const app = await App.deploy(rig, { ...BASIC, replicas: 2 });
    const remove = await webhook(app, REPLICA_SET, ({ spec }) => [
      { op: 'add', path: '/spec/replicas', value: Math.min(2, spec.replicas) },
    ]);
    await rig.cluster.patch(app.ref, { spec: { replicas: 4 } });
    const words = /cannot write ReplicaSet "web-\w+": spec.replicas was sent as 4 and stored as 2/;
    await isNamed(app, words);
    await remove();
    await app.restsOn('v1');
    expect(await warningsOf(rig, app)).toEqual([expect.stringMatching(words)]);
  });

  test('a Service whose hash is stripped is named, and gets it once the webhook has gone', async () => {
    startController();
    const app = await App.deploy(rig, BASIC);
    const { stableRS } = (await app.rollout()).status;
    const remove = await webhook(app, SERVICE, ({ spec }) =>
      (spec.selector[POD_HASH] ?? stableRS) !== stableRS ? [{ op: 'remove', path: `/spec/selector/${POD_HASH}` }] : [],
    );
    await app.update('v2');
    const words =
      /cannot write Service "canary": spec.selector\["rollouts-pod-template-hash"\] was sent as "\w+" and stored as absent/;
    await isNamed(app, words);
    await remove();
    await app.pausesAt(25);
    const canary = await rig.cluster.get<any>({ kind: SERVICE, namespace: app.namespace, name: 'canary' });
    expect(canary.spec.selector[POD_HASH]).toBe((await app.rollout()).status.currentPodHash);
    expect(await warningsOf(rig, app)).toEqual([expect.stringMatching(words)]);
  });
});
