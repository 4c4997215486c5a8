// Deletions that a scenario cannot play: with no controller running, with each cascade, and with edited records.
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { CONFIG_MAP, DEPLOYMENT, EVENT, type Kind, REPLICA_SET, ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import { POD_HASH } from '../../../src/api/labels.ts';
import type { Cluster } from '../../../src/cluster/port.ts';
import { ROUTE_KINDS } from '../../../src/routers/built-in/gateway/settings.ts';
import { DESTINATION_RULE, VIRTUAL_SERVICE } from '../../../src/routers/built-in/istio/settings.ts';
import {
  configuredTemplateOf,
  deployment,
  object,
  service,
  settingsAt,
  templateOf,
} from '../../scenarios/runner/manifests.ts';
import { routerObjects } from '../../simulation/router-objects.ts';

export interface Site {
  cluster: Cluster;
  /** One that no other test uses, with a controller of its own that is running. */
  namespace: string;
  stopController(): Promise<void>;
  startController(): void;
  remove(kind: Kind, name: string, cascade: 'background' | 'foreground' | 'orphan'): Promise<void>;
  /** New pods of the image never start. */
  breakPods(image: string): void;
  /** Runs a kubectl command, as it is printed. */
  run(command: string): Promise<void>;
  until(what: string, condition: () => unknown): Promise<unknown>;
  /** Lets several settle times go by, for a test that something does not happen. */
  letTimePass(): Promise<void>;
}

const { httpRoute: HTTP_ROUTE } = ROUTE_KINDS;
const RECORD = 'serin.dev/routing';
const BACKENDS = { stable: 'stable', canary: 'canary' };
const steps = [{ setWeight: 25 }, { pause: {} }];

export async function shopOn(site: Site, router: 'gateway' | 'istio-subsets' = 'gateway') {
  const { namespace, until } = site;
  const cluster: any = site.cluster;
  const get = (kind: Kind, name = 'web') => cluster.get({ kind, namespace, name });
  const patch = (kind: Kind, name: string, change: object) => cluster.patch({ kind, namespace, name }, change);
  const create = (kind: Kind, given: any) =>
    cluster.create(kind, { ...given, metadata: { ...given.metadata, namespace } });
  const [config, ...manifests] = routerObjects(router, BACKENDS, 100);
  const trafficRouting = JSON.parse(JSON.stringify(config).replaceAll('"shop"', `"${namespace}"`));
  const services = router === 'gateway' ? { stableService: 'stable', canaryService: 'canary' } : {};
  for (const name of Object.values(services)) await create(SERVICE, service(name));
  for (const each of manifests) await create(each.kind, each.object);
  const canary = { ...services, trafficRouting, steps };
  const reaches = (phase: string, name = 'web') =>
    until(phase, async () => (await get(ROLLOUT, name)).status?.phase === phase);
  const rollout = async (spec: object, name = 'web') => {
    await create(
      ROLLOUT,
      object(ROLLOUT, name, { replicas: 2, selector: { matchLabels: { app: 'web' } }, strategy: { canary }, ...spec }),
    );
  };
  const size = async (kind = DEPLOYMENT) => (await get(kind, 'legacy')).spec.replicas;
  const events = async (reason: string) =>
    (await cluster.list(EVENT, { namespace })).items.filter(
      (event) => event.reason === reason && event.involvedObject.kind === 'Rollout',
    );
  const update = async (kind: Kind, name: string) => {
    await patch(kind, name, { spec: { template: templateOf('v2') } });
    await reaches('Paused');
  };
  return {
    get,
    patch,
    create,
    canary,
    rollout,
    reaches,
    size,
    /** Of the Rollout's ReplicaSets, by image. */
    sizes: async () =>
      Object.fromEntries(
        (await cluster.list(REPLICA_SET, { namespace, hasLabel: POD_HASH })).items.map(({ spec }) => [
          spec.template.spec.containers[0].image,
          spec.replicas,
        ]),
      ),
    update,
    warning: async (reason: string) => {
      await until(reason, async () => (await events(reason)).length > 0);
      const [first, ...others] = await events(reason);
      expect([first.type, others]).toEqual(['Warning', []]);
      return first.message as string;
    },
    weights: async (name = 'web', rule = 0) =>
      (await get(HTTP_ROUTE, name)).spec.rules[rule].backendRefs.map(({ weight }) => weight),
    hash: async (name = 'stable') => (await get(SERVICE, name)).spec.selector[POD_HASH],
    released: (kind = SERVICE, name = 'stable') =>
      until(`${name} to be released`, async () => !(await get(kind, name)).metadata.annotations),
    gone: () => until('the Rollout to go', async () => !(await get(ROLLOUT))),
    async inMidUpdate() {
      await rollout({ template: templateOf('v1') });
      await reaches('Healthy');
      await update(ROLLOUT, 'web');
    },
    async migrated(spec: object = {}, kind = DEPLOYMENT, template: object = templateOf('v1')) {
      const workload = deployment(2);
      await create(kind, { ...workload, kind: kind.kind, spec: { ...(workload.spec as object), template } });
      const workloadRef = { apiVersion: kind.apiVersion, kind: kind.kind, name: 'legacy', scaleDown: 'onsuccess' };
      await rollout({ workloadRef, ...spec });
      await until(
        'the workload to be drained',
        async () => (await size(kind)) === 0 && !(await get(kind, 'legacy')).status.replicas,
      );
    },
  };
}

export function testDeletion(open: () => Promise<Site>): void {
  async function setUp(router?: 'istio-subsets') {
    const site = await open();
    return { ...site, ...(await shopOn(site, router)) };
  }

  test('routes are reset for a Rollout that was deleted while no controller ran', async () => {
    const shop = await setUp();
    await shop.inMidUpdate();
    await shop.stopController();
    await shop.remove(ROLLOUT, 'web', 'background');
    expect(await shop.weights()).toEqual([75, 25]);
    shop.startController();
    await shop.released(SERVICE, 'canary');
    expect(await shop.weights()).toEqual([100, 0]);
    expect((await shop.get(HTTP_ROUTE)).metadata.annotations).toBeUndefined();
  });

  test('subsets are released though no Rollout is left that uses a DestinationRule', async () => {
    const shop = await setUp('istio-subsets');
    await shop.inMidUpdate();
    await shop.stopController();
    await shop.remove(ROLLOUT, 'web', 'background');
    shop.startController();
    await shop.released(DESTINATION_RULE, 'web');
    expect(JSON.stringify((await shop.get(DESTINATION_RULE)).spec)).not.toContain(POD_HASH);
    expect((await shop.get(VIRTUAL_SERVICE)).spec.http[0].route.map(({ weight }) => weight)).toEqual([100, 0]);
  });

  test('a restore that brings the Services before the ReplicaSets moves no request', async () => {
    const shop = await setUp();
    await shop.inMidUpdate();
    await shop.stopController();
    const backup = async (kind: Kind) =>
      (await shop.cluster.list<any>(kind, { namespace: shop.namespace })).items.map(
        ({ metadata: { name, labels, annotations }, spec }) => ({
          ...object(kind, name, spec),
          metadata: { name, labels, annotations },
        }),
      );
    const [services, replicaSets, hash] = [await backup(SERVICE), await backup(REPLICA_SET), await shop.hash()];
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.until('the ReplicaSets to go', async () => (await backup(REPLICA_SET)).length === 0);
    for (const { metadata } of services) await shop.remove(SERVICE, metadata.name, 'background');
    shop.startController();
    await shop.letTimePass();
    for (const each of services) await shop.create(SERVICE, each);
    await shop.letTimePass();
    for (const each of replicaSets) await shop.create(REPLICA_SET, each);
    await shop.letTimePass();
    expect([await shop.hash(), await shop.weights()]).toEqual([hash, [75, 25]]);
  });

  test('a workload whose pods do not start holds the deletion, and a Warning gives the command that frees it', async () => {
    const shop = await setUp();
    await shop.migrated({ progressDeadlineSeconds: 8 });
    shop.breakPods('v1');
    await shop.remove(ROLLOUT, 'web', 'background');
    const message = await shop.warning('ProgressDeadlineExceeded');
    expect((await shop.get(ROLLOUT)).status.message).toContain('pods of Deployment "legacy": 0 of 2 are available');
    expect(await shop.hash()).toBeDefined();
    await shop.stopController();
    await shop.run(message.slice(message.indexOf('kubectl')));
    await shop.gone();
  });

  test('a template that was never promoted holds the deletion, and loses its traffic, until the stable one is back', async () => {
    const shop = await setUp();
    await shop.migrated();
    await shop.update(DEPLOYMENT, 'legacy');
    await shop.remove(ROLLOUT, 'web', 'background');
    expect(await shop.warning('HandBackHeld')).toMatch(
      /Deployment "legacy" to have the stable revision's template.*kubectl patch/,
    );
    await shop.letTimePass();
    expect([await shop.size(), await shop.weights()]).toEqual([0, [100, 0]]);
    expect(await shop.hash()).toBeDefined();
    await shop.patch(DEPLOYMENT, 'legacy', { spec: { template: templateOf('v1') } });
    await shop.gone();
    expect((await shop.get(DEPLOYMENT, 'legacy')).status.availableReplicas).toBe(2);
    await shop.released();
  });

  test('configuration that was never promoted holds the deletion too, until the stable one is back', async () => {
    const shop = await setUp();
    await shop.create(CONFIG_MAP, settingsAt('v1'));
    await shop.migrated(
      { config: { configMaps: 'Snapshot', settleSeconds: 0 } },
      DEPLOYMENT,
      configuredTemplateOf('v1'),
    );
    await shop.patch(CONFIG_MAP, 'settings', settingsAt('v2'));
    await shop.reaches('Paused');
    await shop.remove(ROLLOUT, 'web', 'background');
    expect(await shop.warning('HandBackHeld')).toContain("to have the stable revision's template and configuration");
    await shop.letTimePass();
    expect([await shop.size(), await shop.weights()]).toEqual([0, [100, 0]]);
    await shop.patch(CONFIG_MAP, 'settings', settingsAt('v1'));
    await shop.gone();
    expect((await shop.get(DEPLOYMENT, 'legacy')).status.availableReplicas).toBe(2);
  });

  test('so does a change that comes together with the deletion', async () => {
    const shop = await setUp();
    await shop.create(CONFIG_MAP, settingsAt('v1'));
    await shop.migrated({ config: { configMaps: 'Snapshot' } }, DEPLOYMENT, configuredTemplateOf('v1'));
    await shop.patch(CONFIG_MAP, 'settings', settingsAt('v2'));
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.warning('HandBackHeld');
    await shop.letTimePass();
    expect(await shop.size()).toBe(0);
    await shop.patch(CONFIG_MAP, 'settings', settingsAt('v1'));
    await shop.gone();
  });

  test("a fault in the spec does not hold a deletion whose configuration is the stable's", async () => {
    const shop = await setUp();
    await shop.create(CONFIG_MAP, settingsAt('v1'));
    await shop.migrated({ config: { configMaps: 'Snapshot' } }, DEPLOYMENT, configuredTemplateOf('v1'));
    await shop.patch(ROLLOUT, 'web', { spec: { config: { settleSeconds: 7200 } } });
    await shop.reaches('Degraded');
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.gone();
    expect((await shop.get(DEPLOYMENT, 'legacy')).status.availableReplicas).toBe(2);
  });

  test('while a deletion is held, the candidate is aborted and the stable follows the replicas', async () => {
    const shop = await setUp();
    const canary = { ...shop.canary, dynamicStableScale: true, steps: [{ setWeight: 100 }, { pause: {} }] };
    await shop.migrated({ strategy: { canary } });
    await shop.update(DEPLOYMENT, 'legacy');
    await shop.until('the stable to have no pods', async () => (await shop.sizes()).v1 === 0);
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.warning('HandBackHeld');
    await shop.patch(ROLLOUT, 'web', { spec: { replicas: 3 } });
    await shop.until('the retreat', async () => isDeepStrictEqual(await shop.sizes(), { v1: 3, v2: 0 }));
    expect([await shop.size(), await shop.weights()]).toEqual([0, [100, 0]]);
    expect((await shop.get(ROLLOUT)).status.message).toMatch(/^HandBackHeld:/);
  });

  test('a held deletion stays held while its retreat leaves no pod available', async () => {
    const shop = await setUp();
    const canary = { maxSurge: 0, maxUnavailable: 1, steps: [{ setWeight: 100 }, { pause: {} }] };
    await shop.migrated({ replicas: 1, strategy: { canary } });
    await shop.update(DEPLOYMENT, 'legacy');
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.until('the retreat', async () => isDeepStrictEqual(await shop.sizes(), { v1: 1, v2: 0 }));
    await shop.letTimePass();
    expect([await shop.size(), await shop.sizes()]).toEqual([0, { v1: 1, v2: 0 }]);
  });

  test('a retreat that leaves no pod available does not end the wait for the workload', async () => {
    const shop = await setUp();
    const canary = { maxSurge: 0, maxUnavailable: 1, steps: [{ setWeight: 100 }, { pause: {} }] };
    await shop.migrated({ replicas: 1, strategy: { canary } });
    await shop.update(DEPLOYMENT, 'legacy');
    await shop.stopController();
    await shop.patch(DEPLOYMENT, 'legacy', { spec: { template: templateOf('v1') } });
    await shop.remove(ROLLOUT, 'web', 'background');
    shop.breakPods('v1');
    shop.startController();
    await shop.until('the retreat', async () => (await shop.sizes()).v2 === 0);
    await shop.letTimePass();
    expect((await shop.get(ROLLOUT)).status.message).toContain('0 of 1 are available');
  });

  test("the active Service keeps its hash until a preview's pods have gone", async () => {
    const shop = await setUp();
    const blueGreen = { activeService: 'stable', autoPromotionEnabled: false, scaleDownDelaySeconds: 3600 };
    await shop.migrated({ strategy: { blueGreen } });
    await shop.update(DEPLOYMENT, 'legacy');
    await shop.stopController();
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.patch(DEPLOYMENT, 'legacy', { spec: { template: templateOf('v1') } });
    shop.startController();
    await shop.until('the hash to go', async () => !(await shop.hash()));
    expect(await shop.sizes()).toEqual({ v1: 2, v2: 0 });
    await shop.gone();
  });

  test('a deletion in the foreground takes the pods, so the workload is scaled up at once whatever its template', async () => {
    const shop = await setUp();
    await shop.migrated();
    await shop.update(DEPLOYMENT, 'legacy');
    shop.breakPods('v2');
    await shop.remove(ROLLOUT, 'web', 'foreground');
    await shop.gone();
    expect(await shop.warning('UnapprovedTemplate')).toContain('Deployment "legacy"');
    await shop.released();
    expect([await shop.size(), await shop.weights()]).toEqual([2, [100, 0]]);
  });

  test('a Deployment, which would adopt and remove orphans, is scaled up when its Rollout leaves some', async () => {
    const shop = await setUp();
    await shop.migrated();
    await shop.remove(ROLLOUT, 'web', 'orphan');
    await shop.gone();
    expect([await shop.size(), await shop.hash()]).toEqual([2, undefined]);
  });

  test('a ReplicaSet is left at 0 beside orphans that go on serving', async () => {
    const shop = await setUp();
    await shop.migrated({}, REPLICA_SET);
    const hash = await shop.hash();
    await shop.remove(ROLLOUT, 'web', 'orphan');
    await shop.gone();
    expect(await shop.warning('HandBackSkipped')).toContain('scale it up before you delete them');
    await shop.letTimePass();
    expect([await shop.size(REPLICA_SET), await shop.hash()]).toEqual([0, hash]);
  });

  test.each(['missing', 'terminating'])('a %s workload does not hold the deletion', async (state) => {
    const shop = await setUp();
    await shop.migrated();
    expect((await shop.get(ROLLOUT)).metadata.finalizers).toHaveLength(1);
    if (state === 'terminating')
      await shop.patch(DEPLOYMENT, 'legacy', { metadata: { finalizers: ['example.com/hold'] } });
    await shop.remove(DEPLOYMENT, 'legacy', 'background');
    await shop.remove(ROLLOUT, 'web', 'background');
    await shop.gone();
    await shop.released();
    expect((await shop.get(DEPLOYMENT, 'legacy'))?.spec.replicas).toBe(state === 'missing' ? undefined : 0);
  });

  test('a Rollout with an invalid spec hands back, also one that was deleted while no controller ran', async () => {
    const shop = await setUp();
    await shop.migrated();
    await shop.stopController();
    await shop.patch(ROLLOUT, 'web', { spec: { strategy: { canary: { stableService: 'Not a name' } } } });
    await shop.remove(ROLLOUT, 'web', 'background');
    shop.startController();
    await shop.gone();
    expect([(await shop.get(DEPLOYMENT, 'legacy')).status.availableReplicas, await shop.hash()]).toEqual([
      2,
      undefined,
    ]);
  });

  test("a record that names a route without the Rollout's stamp, or is not valid, changes no route", async () => {
    const shop = await setUp();
    await shop.inMidUpdate();
    await shop.stopController();
    const route = await shop.get(HTTP_ROUTE);
    const stamps = route.metadata.annotations['serin.dev/traffic'].replace(shop.namespace, 'elsewhere');
    const metadata = { name: 'theirs', annotations: { 'serin.dev/traffic': stamps } };
    const theirs = await shop.create(HTTP_ROUTE, { ...object(HTTP_ROUTE, 'theirs', route.spec), metadata });
    const record = (await shop.get(SERVICE, 'stable')).metadata.annotations[RECORD] ?? '';
    const edit = (name: string, text: string) =>
      shop.patch(SERVICE, name, { metadata: { annotations: { [RECORD]: text } } });
    await edit('stable', record.replace('"name":"web"', '"name":"theirs"'));
    await edit('canary', JSON.stringify({ canary: { trafficRouting: { istio: 7 } }, stableSide: 'ping' }));
    await shop.remove(ROLLOUT, 'web', 'background');
    shop.startController();
    for (const name of ['stable', 'canary']) await shop.released(SERVICE, name);
    expect([await shop.get(HTTP_ROUTE, 'theirs'), await shop.get(HTTP_ROUTE)]).toEqual([theirs, route]);
  });
}
