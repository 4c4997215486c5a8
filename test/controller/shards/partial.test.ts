// What a shard keeps of other shards' objects, and what happens when it needs one after all.
import { describe, expect, test } from 'vitest';
import {
  CONTROLLER_REVISION,
  DEPLOYMENT,
  DEPLOYMENT_POD,
  DEPLOYMENT_REPLICA_SET,
  HORIZONTAL_POD_AUTOSCALER,
  IN_PLACE_DEPLOYMENT,
  POD,
  REVISION_POD,
  ROLLOUT,
  SERVICE,
} from '../../../src/api/kinds.ts';
import { CANARY, MANAGED_BY, POD_HASH } from '../../../src/api/labels.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { ROUTE_KINDS } from '../../../src/routers/built-in/gateway/settings.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { shardOf, shareOf } from '../../../src/runtime/shards/share.ts';
import { template } from '../../core/fixtures.ts';
import { Shop } from '../shop.ts';

const [WEB, API] = ['web', 'api'].map((name) => shardOf('shop', name, 3));
const ROUTE = ROUTE_KINDS.httpRoute;
const OWN = { app: 'web' };
const rollout = { kind: ROLLOUT, namespace: 'shop', name: 'web' };

function object(kind, name, owner?: string, annotations?) {
  const [ownerKind, ownerName] = owner?.split('/') ?? [];
  const ownerReferences = owner ? [{ kind: ownerKind, name: ownerName, controller: true }] : undefined;
  return { kind: kind.kind, metadata: { namespace: 'shop', name, ownerReferences, annotations } } as any;
}

function routed(settings: object = { httpRoute: 'front' }) {
  const trafficRouting = { plugins: { 'argoproj-labs/gatewayAPI': settings } };
  const steps = [{ setWeight: 50 }, { pause: {} }];
  return { stableService: 'stable', canaryService: 'canary', trafficRouting, steps };
}

describe('which shards keep it whole', () => {
  const shardsExpecting = (kind, each, spec?) =>
    [0, 1, 2].filter((index) => {
      const share = shareOf({ index, count: 3 });
      if (spec) share.follow(rollout, { ...object(ROLLOUT, 'web'), spec });
      return share.expects(kind, each);
    });
  const pods = { selector: { matchLabels: OWN }, template: template('v1') };
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'api' };
  const inPlace = { workloadRef: { ...workloadRef, mode: 'InPlace' }, strategy: { canary: {} } };

  test.each([
    ["a Rollout's pod", POD, object(POD, 'x', 'ReplicaSet/web-abc'), undefined, [WEB]],
    ["a Deployment's pod", DEPLOYMENT_POD, object(POD, 'x', 'ReplicaSet/api-abc'), undefined, [API]],
    ["a StatefulSet's pod", REVISION_POD, object(POD, 'x', 'StatefulSet/web'), undefined, [WEB]],
    ['its revision', CONTROLLER_REVISION, object(CONTROLLER_REVISION, 'x', 'StatefulSet/web'), undefined, [WEB]],
    ['a workload', IN_PLACE_DEPLOYMENT, object(DEPLOYMENT, 'api'), undefined, [API]],
    ['one that web releases', IN_PLACE_DEPLOYMENT, object(DEPLOYMENT, 'api'), inPlace, [API, WEB]],
    ['its ReplicaSet', DEPLOYMENT_REPLICA_SET, object(POD, 'x', 'Deployment/api'), inPlace, [API, WEB]],
    ['an orphan', DEPLOYMENT_REPLICA_SET, object(DEPLOYMENT_REPLICA_SET, 'x'), undefined, [0, 1, 2]],
    ["web's template", DEPLOYMENT, object(DEPLOYMENT, 'api'), { workloadRef, strategy: { canary: {} } }, [WEB]],
    ['a claimed Service', SERVICE, object(SERVICE, 'api', undefined, { [MANAGED_BY]: 'web' }), undefined, [WEB]],
    ['a named Service', SERVICE, object(SERVICE, 'stable'), { ...pods, strategy: { canary: routed() } }, [WEB]],
    ['any other Service', SERVICE, object(SERVICE, 'web'), undefined, []],
    ['an autoscaler', HORIZONTAL_POD_AUTOSCALER, object(HORIZONTAL_POD_AUTOSCALER, 'x'), undefined, [0, 1, 2]],
  ])('%s', (_, kind, each, spec, wanted) => expect(shardsExpecting(kind, each, spec)).toEqual(wanted));

  test('a route only for as long as a Rollout names it', () => {
    const share = shareOf({ index: WEB as number, count: 3 });
    const kept = () => ['front', 'back'].filter((name) => share.expects(ROUTE, object(ROUTE, name)));
    const name = (settings) =>
      share.follow(rollout, { ...object(ROLLOUT, 'web'), spec: { ...pods, strategy: { canary: routed(settings) } } });
    name({ httpRoute: 'front' });
    expect(kept()).toEqual(['front']);
    name({ httpRouteSelector: { matchLabels: OWN } });
    expect(kept()).toEqual(['front', 'back']);
    name({ httpRoute: 'back' });
    expect(kept()).toEqual(['back']);
    share.follow(rollout, undefined);
    expect(kept()).toEqual([]);
  });
});

describe('a shard that has only the metadata of what a pass needs', () => {
  /** It expects no Service and no route, and has seen them before its Rollout comes. */
  async function mistaken(canary = routed(), isDown = () => false) {
    const shop = new Shop();
    const gets: string[] = [];
    const cluster = intercept(shop.cluster, async ({ verb, kind }, send) => {
      if (verb === 'get') gets.push(kind.kind);
      if (verb === 'get' && isDown()) throw new ApiError(500, 'down');
      return send();
    });
    const route = (name, labels?) => shop.create(ROUTE, 'shop', name, { rules: [{ backendRefs }] }, labels);
    const backendRefs = [
      { name: 'stable', port: 80, weight: 100 },
      { name: 'canary', port: 80, weight: 0 },
    ];
    for (const name of ['stable', 'canary']) shop.create(SERVICE, 'shop', name, { selector: OWN });
    route('front', OWN);
    const expects = ({ kind }) => kind !== SERVICE.kind && kind !== ROUTE.kind;
    const start = () => shop.start({ cluster, share: { ...shareOf({ index: WEB as number, count: 3 }), expects } });
    const stop = start();
    shop.rollout('shop', canary);
    await shop.minute();
    const weights = (name = 'front') =>
      shop.store.get<any>({ ...rollout, kind: ROUTE, name }).spec.rules[0].backendRefs.map(({ weight }) => weight);
    return { shop, gets, route, weights, start, stop };
  }

  test('reads each object once, and then follows it', async () => {
    const { shop, gets, weights } = await mistaken();
    await shop.update('shop', 'v2');
    expect(weights()).toEqual([50, 50]);
    expect(gets.filter((kind) => kind !== 'ReplicaSet').sort()).toEqual(['HTTPRoute', 'Service', 'Service']);
    const stable = shop.store.get<any>({ ...rollout, kind: SERVICE, name: 'stable' });
    expect(stable.spec.selector[POD_HASH]).toBe(shop.status('shop').stableRS);
  });

  test('finds a new route that its selector matches', async () => {
    const { shop, route, weights } = await mistaken(routed({ httpRouteSelector: { matchLabels: OWN } }));
    await shop.update('shop', 'v2');
    route('second', OWN);
    await shop.minute();

    expect(weights('second')).toEqual([50, 50]);
  });

  test('takes none for missing while it cannot read them, and carries out an abort once it can', async () => {
    let isDown = false;
    const { shop, gets, weights, start, stop } = await mistaken(routed(), () => isDown);
    await shop.update('shop', 'v2');
    stop();
    shop.store.patch(rollout, { status: { abort: true } }, 'status');
    const before = shop.status('shop');
    isDown = true;
    start();
    await shop.minute();
    expect(shop.status('shop')).toBe(before);
    expect(gets.length).toBeLessThan(100);
    isDown = false;
    await shop.minute();
    expect(weights()).toEqual([100, 0]);
  });
});

test("another shard's Deployment may scale without breaking this shard's watches", async () => {
  const shop = new Shop();
  const warnings: unknown[] = [];
  const log = { ...silentLog, warn: (...entry) => warnings.push(entry) };
  for (const index of [0, 1, 2]) shop.start({ log, share: shareOf({ index, count: 3 }) });
  for (const name of ['web', 'api']) {
    const labels = { app: name };
    const spec = {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { ...template('v1'), metadata: { labels } },
    };
    const metadata = { namespace: 'shop', name, annotations: { [CANARY]: '50% manual' } };
    shop.store.create(DEPLOYMENT, { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec });
    await shop.minute();
  }
  shop.store.patch({ kind: DEPLOYMENT, namespace: 'shop', name: 'api' }, { spec: { replicas: 5 } });
  await shop.minute();
  expect(shop.store.get<any>({ ...rollout, name: 'api' }).status.availableReplicas).toBe(5);
  expect(warnings).toEqual([]);
});
