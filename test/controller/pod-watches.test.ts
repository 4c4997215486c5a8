// Which pods the controller reads for the crash guard, and what it does when it cannot.
import { setMaxListeners } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { EVENT, REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import { silentLog } from '../../src/runtime/log.ts';

const namespace = 'shop';
const templateOf = (app: string, image: string) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'web', image }] },
});

async function fleet(size: number, pause: object = {}, spec = {}, isSpread = false) {
  const namespaceOf = (name: string) => (isSpread ? name : namespace);
  const cluster = new EmbeddedCluster({
    podFaults: (_, { spec }) => (spec?.containers?.[0].image === 'crashing' ? { crashesAfterMs: 12_000 } : undefined),
  });
  const { clock, store } = cluster;
  const pods = { lists: 0, watches: 0, isForbidden: false, isSilent: false, listsFail: false, clockBehindMs: 0 };
  const crd = { isOld: false };
  const counted = intercept(cluster, async ({ verb, kind }, send) => {
    if (kind.kind !== 'Pod') return send();
    if (pods.isForbidden) throw new ApiError(403, 'forbidden');
    if (verb === 'list' && pods.listsFail) throw new ApiError(500, 'timeout');
    if (verb === 'list') pods.lists++;
    if (verb !== 'watch') return send();
    pods.watches++;
    return send().finally(() => pods.watches--);
  });
  const byNodeClock = (event) =>
    JSON.parse(JSON.stringify(event), (key, value) =>
      /At$|Time$/.test(key) ? new Date(Date.parse(value) - pods.clockBehindMs).toISOString() : value,
    );
  const watch = (kind, options, onEvent) =>
    counted.watch(kind, options, (event) =>
      kind.kind === 'Pod' ? pods.isSilent || onEvent(byNodeClock(event)) : onEvent(event),
    );
  const patch = (target, change, part) => {
    const { guard: _, ...serin } = change.status?.serin ?? {};
    return counted.patch(
      target,
      crd.isOld && change.status ? { ...change, status: { ...change.status, serin } } : change,
      part,
    );
  };
  let stop = new AbortController();
  const start = () => {
    stop = new AbortController();
    setMaxListeners(0, stop.signal);
    void runController({ cluster: { ...counted, watch, patch }, clock, log: silentLog, signal: stop.signal });
  };
  onTestFinished(() => stop.abort());
  const names = Array.from({ length: size }, (_, index) => `web-${index}`);
  store.create(SERVICE, {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'active', namespace },
    spec: { selector: { app: 'web-0' } },
  });
  for (const name of names) {
    const strategy = { canary: { steps: [{ setWeight: 25 }, { pause }] } };
    const own = { replicas: 4, selector: { matchLabels: { app: name } }, template: templateOf(name, 'v1'), strategy };
    store.create(ROLLOUT, {
      apiVersion: ROLLOUT.apiVersion,
      kind: 'Rollout',
      metadata: { name, namespace: namespaceOf(name) },
      spec: { ...own, ...spec },
    });
  }
  const ref = (name = 'web-0') => ({ kind: ROLLOUT, namespace: namespaceOf(name), name });
  const pass = (seconds: number) => clock.advance(seconds * 1000);
  start();
  await pass(3600);
  return {
    cluster,
    pods,
    crd,
    warnings: () =>
      store
        .list<any>(EVENT)
        .flatMap(({ type, reason, message }) => (type === 'Warning' ? `${reason}: ${message}` : [])),
    names,
    pass,
    start,
    stop: () => stop.abort(),
    status: (name?: string) => store.get<any>(ref(name)).status,
    command: (status: object) => store.patch(ref(), { status } as any, 'status'),
    edit: (spec: object) => store.patch(ref(), { spec } as any),
    ship: (image: string, name = 'web-0') => store.patch(ref(name), { spec: { template: templateOf(name, image) } }),
    crash: (image: string) => {
      for (const each of store.list<any>(REPLICA_SET))
        if (each.spec.template.spec.containers[0].image === image) cluster.pods.crash(each, (ready) => ready);
    },
  };
}

test('pods are read during an update alone, and not for scaling', async () => {
  const { pods, ship, edit, command, pass, status } = await fleet(3);
  edit({ replicas: 8 });
  await pass(60);
  expect(pods).toMatchObject({ lists: 0, watches: 0 });
  ship('v2');
  await pass(60);
  expect(pods).toMatchObject({ lists: 1, watches: 1 });
  command({ pauseConditions: null });
  await pass(60);
  expect(status().phase).toBe('Healthy');
  expect(pods).toMatchObject({ lists: 2, watches: 0 });
});

test('an abort and a stop of the controller each end the watch, and Off starts none', async () => {
  const { pods, ship, edit, command, pass, stop } = await fleet(1);
  const watchesAfter = async (act: () => unknown) => {
    act();
    await pass(30);
    return pods.watches;
  };
  expect(await watchesAfter(() => ship('v2'))).toBe(1);
  expect(await watchesAfter(() => command({ abort: true }))).toBe(0);
  expect(await watchesAfter(() => command({ abort: false }))).toBe(1);
  expect(await watchesAfter(() => edit({ guard: { action: 'Off' } }))).toBe(0);
  expect(await watchesAfter(() => edit({ guard: null }))).toBe(1);
  expect(await watchesAfter(stop)).toBe(0);
});

test("a namespace's 40 updates take 17 watches, and each is guarded by itself", async () => {
  const { pods, names, ship, pass, status } = await fleet(40);
  const crashing = ['web-1', 'web-39'];
  for (const name of names) ship(crashing.includes(name) ? 'crashing' : 'v2', name);
  await pass(10);
  expect(pods.watches).toBe(17);
  await pass(120);
  expect(names.filter((name) => status(name).abort)).toEqual(crashing);
});

test('updates that begin together in 40 namespaces take 6 watches, and each is guarded by itself', async () => {
  const { pods, names, ship, pass, status } = await fleet(40, { duration: 30 }, {}, true);
  const crashing = ['web-1', 'web-20', 'web-39'];
  for (const name of names) ship(crashing.includes(name) ? 'crashing' : 'v2', name);
  await pass(10);
  expect(pods.watches).toBe(6);
  await pass(120);
  expect(names.filter((name) => status(name).phase !== 'Healthy')).toEqual(crashing);
  expect(crashing.map((name) => status(name).abort)).toEqual([true, true, true]);
  expect(pods.watches).toBe(0);
});

test('an update whose pods may not be read passes no step, says why, and can be aborted', async () => {
  const { pods, ship, command, pass, status, warnings } = await fleet(1, { duration: 10 });
  pods.isForbidden = true;
  ship('v2');
  await pass(300);
  expect(status()).toMatchObject({ currentStepIndex: 0, message: expect.stringContaining('list and watch on pods') });
  expect(warnings()).toEqual([expect.stringMatching(/^PodsUnreadable: .*grant Serin/)]);
  command({ abort: true });
  await pass(30);
  expect(status()).toMatchObject({ phase: 'Degraded', availableReplicas: 4, updatedReplicas: 0 });
  command({ abort: false });
  await pass(60);
  pods.isForbidden = false;
  await pass(60);
  expect(status().phase).toBe('Healthy');
});

test('a crash that a silent watch has missed still holds the promotion', async () => {
  const { pods, ship, crash, pass, status } = await fleet(1, { duration: 20 });
  const { stableRS } = status();
  ship('v2');
  await pass(10);
  pods.isSilent = true;
  crash('v2');
  await pass(50);
  expect(status()).toMatchObject({ stableRS, serin: { guard: { crashes: 1 } } });
  await pass(70);
  expect(status().stableRS).not.toBe(stableRS);
});

test('a controller that starts after the crashes began passes no pause that has run out, and aborts', async () => {
  const { ship, pass, status, start, stop } = await fleet(1, { duration: 30 });
  ship('crashing');
  await pass(5);
  stop();
  await pass(40);
  expect(status()).toMatchObject({ phase: 'Paused', currentStepIndex: 1 });
  start();
  await pass(20);
  expect(status()).toMatchObject({ currentStepIndex: 1, updatedReplicas: 1 });
  await pass(200);
  expect(status().serin.cause).toMatch(/crashed 3 times/);
});

test('an outage that takes the controller and both sides is not blamed on the candidate', async () => {
  const { ship, crash, pass, status, start, stop } = await fleet(1);
  ship('v2');
  await pass(10);
  stop();
  for (let round = 0; round < 5; round++) {
    for (const image of ['v1', 'v2']) crash(image);
    await pass(50);
  }
  start();
  await pass(600);
  expect(status().phase).toBe('Paused');
});

test('a crashing stable is listed at most every 10 seconds, and its condition outlives the controller', async () => {
  const { pods, ship, command, pass, status, start, stop } = await fleet(1);
  const condition = () => status().conditions.find(({ type }) => type === 'StableCrashing');
  ship('crashing');
  await pass(2);
  command({ promoteFull: true });
  await pass(5);
  pods.lists = 0;
  await pass(100);
  expect(pods.lists).toBeLessThanOrEqual(10);
  expect(pods.watches).toBe(0);
  const before = condition();
  expect(before.status).toBe('True');
  stop();
  start();
  await pass(60);
  expect(condition()).toEqual(before);
});

const blueGreen = { strategy: { blueGreen: { activeService: 'active', autoPromotionSeconds: 30 } } };

test('blue-green does not switch to pods whose crash a silent watch has missed', async () => {
  const { pods, ship, crash, pass, status } = await fleet(1, {}, blueGreen);
  ship('v2');
  await pass(10);
  pods.isSilent = true;
  crash('v2');
  await pass(40);
  expect(status().blueGreen.activeSelector).toBe(status().stableRS);
  expect(status().stableRS).not.toBe(status().currentPodHash);
});

test('a list that fails at the promotion holds it, is reported, and stops no scaling', async () => {
  const { pods, ship, edit, pass, status, warnings } = await fleet(1, {}, blueGreen);
  ship('v2');
  await pass(10);
  pods.listsFail = true;
  await pass(100);
  edit({ replicas: 2 });
  await pass(30);
  expect(status()).toMatchObject({ replicas: 4, updatedReplicas: 2, phase: 'Progressing' });
  expect(warnings()).toEqual([expect.stringMatching(/^PodsUnreadable: /)]);
  pods.listsFail = false;
  await pass(60);
  expect(status().phase).toBe('Healthy');
});

test.for([300, -300])('a node whose clock is %i s behind hides no crash, and prolongs no hold', async (seconds) => {
  const { pods, ship, crash, pass, status } = await fleet(1, { duration: 30 });
  pods.clockBehindMs = seconds * 1000;
  ship('crashing');
  await pass(70);
  expect(status().serin.cause).toMatch(/crashed 3 times/);
  ship('v2');
  await pass(10);
  crash('v2');
  await pass(55);
  expect(status().currentStepIndex).toBe(1);
  await pass(20);
  expect(status().phase).toBe('Healthy');
});

test("an earlier release's CRD, which drops the count, is named, and crashes still hold the update", async () => {
  const { crd, ship, crash, pass, status, warnings } = await fleet(1, { duration: 30 });
  crd.isOld = true;
  ship('crashing');
  await pass(500);
  expect(status().currentStepIndex).toBe(1);
  expect(warnings()).toContainEqual(expect.stringMatching(/CRD drops status\.serin\.guard.*serin crds/));
  ship('v2');
  await pass(10);
  crash('v2');
  await pass(80);
  expect(status().phase).toBe('Healthy');
});
