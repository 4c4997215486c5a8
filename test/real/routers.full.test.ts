// A real API server accepts what each router writes, and what it stores needs no second write. Set SERIN_ROUTER_CRDS to
// a folder of the makers' CRDs to bring their validation, pruning and defaults into play.
// Where Traefik can serve an object, requests then go where the router says that they do.
import { beforeAll, expect, test } from 'vitest';
import { CUSTOM_RESOURCE_DEFINITION, ROLLOUT } from '../../src/api/kinds.ts';
import { diff } from '../../src/api/merge-patch.ts';
import { ROUTE_KINDS } from '../../src/routers/built-in/gateway/settings.ts';
import { newObject } from '../../src/routers/objects.ts';
import type { Split } from '../../src/routers/router.ts';
import { describeOnRig, kindOf, type Rig, Traffic, waitFor, whyNoTraffic } from '../rig/index.ts';
import { schemaless } from '../rig/router-crds.ts';
import { ARMS, HEADER, MIRROR, refOf, stepOf, World } from '../routers/harness.ts';
import { routesOf, VARIANTS, type Variant } from '../routers/variants.ts';
import { App } from './helpers/app.ts';
import { audited } from './helpers/config-venue.ts';
import { installGateways, ROUTES, type Route } from './helpers/routes.ts';

/** Further shapes of match, for the routers that take them. */
function richRoutes(variant: Variant): any[] {
  const header = { ...HEADER, match: [{ headerName: 'X-Beta', headerValue: { prefix: 'v1.' } }] };
  const match = [
    { path: { exact: '/a' }, headers: { a: { regex: 'b+' }, c: {} } },
    { method: { exact: 'PUT' } },
    { method: { exact: 'GET' } },
  ];
  const mirror = { type: 'mirror', name: MIRROR.name, match };
  const onlyHeaders = { ...mirror, percentage: 0, match: [{ headers: { a: { exact: 'b' } } }] };
  if (variant.name === 'GRPCRoute') return [onlyHeaders, header];
  return variant.setup.trafficRouting.alb
    ? []
    : routesOf(variant).map(({ type }) => (type === 'header' ? header : mirror));
}

async function write({ cluster }: Rig, world: World, { ref, object }: any, next: any): Promise<void> {
  const patch = diff(object ?? {}, next);
  if (patch) world.put(await (object ? cluster.patch(ref, patch) : cluster.create(ref.kind, next)));
}

describeOnRig('routers on a real API server', { workloads: false }, (rig) => {
  for (const variant of VARIANTS) {
    test.concurrent.for(['its objects', 'samples'])(`${variant.name}, with %s`, async (source) => {
      const routes = routesOf(variant);
      const setup = { ...variant.setup, namespace: await rig.namespace(), steps: routes.map(stepOf), arms: ARMS };
      const world = new World(setup, source === 'samples' ? undefined : variant.objects);
      for (const object of world.all()) world.put(await rig.cluster.create(refOf(object).kind, object));

      const arms = variant.noArms ? {} : { 'trial-a': 5, 'trial-b': 7 };
      const splits: Split[] = [
        { weight: 0, routes: [] },
        { weight: 0, routes },
        { weight: 33, routes },
        { weight: 20, arms, routes },
        { weight: 40, routes: richRoutes(variant) },
        { weight: world.routing.total, routes: [] },
        { weight: 0, routes: [] },
      ];
      for (const split of splits) {
        for (const splitter of world.read().splitters) await write(rig, world, splitter, splitter.withSplit(split));
        for (const each of world.read().routeObjects ?? [])
          await write(rig, world, each, each.withRoutes(split.routes));
        for (const { object, withRoutes } of world.read().routeObjects ?? [])
          expect(withRoutes(split.routes)).toBe(object);
        expect(new Set(world.weights())).toEqual(new Set([split.weight]));
        expect(world.routes()).toEqual(split.routes.map(({ name }) => name).sort());
        for (const splitter of world.read().splitters) expect(splitter.arms ?? {}).toEqual(split.arms ?? {});
        for (const { object, withSplit } of world.read().splitters) expect(withSplit(split)).toStrictEqual(object);
      }

      for (const selector of world.read().selectors) {
        await write(rig, world, selector, selector.withHash('canary', 'abc'));
        const stored = world.read().selectors[0];
        expect(stored?.hashes).toEqual({ stable: null, canary: 'abc' });
        expect(stored?.withHash('canary', 'abc')).toStrictEqual(stored?.object);

        if (variant.noArms) continue;
        await write(rig, world, stored, stored?.withArms?.(ARMS));
        const withSubsets = world.read().selectors[0];
        expect(withSubsets?.arms).toEqual(['trial-a', 'trial-b']);
        expect(withSubsets?.withArms?.(ARMS)).toBe(withSubsets?.object);
      }
    });
  }

  test.concurrent('a kind with several versions is used in the first that is served, as that changes', async () => {
    const kind = { apiVersion: 'example.com/v1', kind: 'Split', plural: 'splits', otherVersions: ['v2', 'v3'] };
    const namespace = await rig.namespace();
    const ref = { kind, namespace, name: 'web' };
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const versions = (...served: string[]) =>
      ['v2', 'v3'].map((name) => ({ name, served: served.includes(name), storage: name === 'v3', schema }));
    const crds = CUSTOM_RESOURCE_DEFINITION;
    const listed = async () => (await rig.cluster.list(kind, { namespace }).catch(() => undefined))?.items;
    await expect(rig.cluster.list(kind, { namespace })).rejects.toMatchObject({ status: 404 });

    const name = 'splits.example.com';
    const spec = {
      group: 'example.com',
      names: { kind: 'Split', plural: 'splits' },
      scope: 'Namespaced',
      versions: versions('v2', 'v3'),
    };
    await rig.cluster.create(crds, { apiVersion: crds.apiVersion, kind: crds.kind, metadata: { name }, spec });
    await waitFor('the kind to be served', listed);
    await rig.cluster.create(kind, newObject(ref, {}));
    await waitFor('v2 to be used', async () => (await listed())?.[0]?.apiVersion === 'example.com/v2');

    await rig.cluster.patch({ kind: crds, namespace: '', name }, { spec: { versions: versions('v3') } });
    await waitFor('v3 to be used', async () => (await listed())?.[0]?.apiVersion === 'example.com/v3');
    await rig.cluster.patch(ref, { spec: { weight: 5 } });
    expect(await rig.cluster.get(ref)).toMatchObject({ apiVersion: 'example.com/v3', spec: { weight: 5 } });
  });

  test("a canary Ingress keeps the cluster's default class, which its older stable Ingress lacks", async () => {
    const { setup, objects } = VARIANTS.find(({ name }) => name === 'NGINX') as Variant;
    const world = new World({ ...setup, namespace: await rig.namespace() }, objects);
    const metadata = { name: 'usual', annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } };
    const spec = { controller: 'k8s.io/ingress-nginx' };
    await rig.cluster.apply('', { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata, spec });

    const { ref, withSplit } = world.read().splitters[0] as any;
    const stored = await waitFor('the default class to apply', async () => {
      const created = await rig.cluster.create<any>(ref.kind, withSplit({ weight: 10, routes: [] }));
      await rig.cluster.delete(ref);
      return created.spec.ingressClassName === 'usual' && created;
    });
    world.put(stored);
    expect(world.split(10)).toBe(0);
  });
});

describeOnRig('the versions of TLSRoute and TCPRoute', { routerCrds: false }, (rig) => {
  const kinds = [ROUTE_KINDS.tlsRoute, ROUTE_KINDS.tcpRoute];
  const crdsServing = (served: string) =>
    kinds.map(({ kind }) => {
      const crd = schemaless('gateway.networking.k8s.io', ['v1alpha2', 'v1'], kind);
      for (const version of crd.spec.versions) version.served = version.name === served;
      return crd;
    });

  test('an update goes on when Gateway API is upgraded from v1alpha2 alone to v1 alone', async () => {
    await rig.cluster.installCrds(crdsServing('v1alpha2'));
    rig.startController({ settleSeconds: 1 });
    const trafficRouting = { plugins: { 'argoproj-labs/gatewayAPI': { tlsRoute: 'web', tcpRoute: 'web' } } };
    const app = await App.create(rig, { replicas: 1, weights: [20, 60], canary: { trafficRouting } });
    const refs = kinds.map((kind) => ({ kind, namespace: app.namespace, name: 'web' }));
    const backendRefs = ['stable', 'canary'].map((name) => ({ name, port: 80 }));
    for (const ref of refs) await rig.cluster.create(ref.kind, newObject(ref, { rules: [{ backendRefs }] }));
    async function expectRoutes(version: string, weights: number[]) {
      for (const { kind, namespace } of refs) {
        const [{ apiVersion, spec }] = (await rig.cluster.list<any>(kind, { namespace })).items;
        expect(apiVersion).toBe(`gateway.networking.k8s.io/${version}`);
        expect(spec.rules[0].backendRefs.map(({ weight }) => weight)).toEqual(weights);
      }
    }
    await app.restsOn('v1');
    await app.update('v2');
    await app.pausesAt(20);
    await expectRoutes('v1alpha2', [80, 20]);

    for (const crd of crdsServing('v1'))
      await rig.cluster.patch({ kind: kindOf(crd), namespace: '', name: crd.metadata.name }, { spec: crd.spec });
    for (const kind of kinds) {
      const listed = () => rig.cluster.list(kind, { namespace: app.namespace }).catch(() => undefined);
      await waitFor('v1 alone', async () => (await listed())?.items[0]?.apiVersion.endsWith('/v1'));
    }
    await app.promote();
    await app.pausesAt(60);
    await expectRoutes('v1', [40, 60]);
  });
});

describeOnRig('a kind that is not installed', { routerCrds: false, auditReads: true }, (rig) => {
  const kind = ROUTE_KINDS.httpRoute;
  const name = 'httproutes.gateway.networking.k8s.io';
  const lists = () => audited(rig).filter(({ verb, resource }) => verb === 'list' && resource === kind.plural).length;
  const isAwaited = () => audited(rig).some((request) => request.name === name && request.isOpen);

  /** It watches for longer than the controller would wait between two lists. */
  async function expectNoList() {
    await waitFor('a watch of the CRD', isAwaited);
    const [before, since] = [lists(), Date.now()];
    await waitFor('a list, or the time for one', () => lists() > before || Date.now() - since > 7000);
    expect(lists()).toBe(before);
  }

  test('is not listed until its CRD is there, also after that has been deleted', async () => {
    rig.startController({ settleSeconds: 1 });
    const trafficRouting = { plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web' } } };
    const app = await App.create(rig, { replicas: 1, weights: [20], canary: { trafficRouting } });
    async function install() {
      await rig.installRouterCrds([kind.kind]);
      const backendRefs = ['stable', 'canary'].map((name) => ({ name, port: 80 }));
      const route = newObject({ kind, namespace: app.namespace, name: 'web' }, { rules: [{ backendRefs }] });
      await rig.cluster.create(kind, route);
    }
    await expectNoList();
    await install();
    await app.restsOn('v1');
    expect(isAwaited()).toBe(false);

    await rig.cluster.delete({ kind: CUSTOM_RESOURCE_DEFINITION, namespace: '', name });
    await expectNoList();
    await install();
    await app.update('v2');
    await app.pausesAt(20);
  });
});

/** A Service with one pod, which answers with the Service's name. */
function backend(name: string) {
  const template = { metadata: { labels: { name } }, spec: { containers: [{ name, image: name }] } };
  const replicaSet = { replicas: 1, selector: { matchLabels: { name } }, template };
  const service = { selector: { name }, ports: [{ port: 80, targetPort: 8080 }] };
  return [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name }, spec: replicaSet },
    { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: service },
  ];
}

describeOnRig('routers through real Traefik', { unavailable: whyNoTraffic() }, (rig) => {
  let traffic: Traffic;
  beforeAll(async () => {
    await installGateways(rig);
    traffic = await Traffic.start(rig);
  });

  async function serve(route: Route, change = (_: any) => {}) {
    const namespace = await rig.namespace();
    const host = `${namespace}.example.com`;
    const [first, ...rest] = ROUTES[route].objects(host) as any[];
    change(first.spec);
    await rig.cluster.apply(namespace, ...['stable', 'canary', 'other'].flatMap(backend), ...rest);
    // A real owner, or the garbage collector would delete a canary Ingress.
    const rollout = {
      apiVersion: ROLLOUT.apiVersion,
      kind: ROLLOUT.kind,
      metadata: { name: 'web', namespace },
      spec: {},
    };
    const { uid } = (await rig.cluster.create<any>(ROLLOUT, rollout)).metadata;
    const setup = { trafficRouting: ROUTES[route].trafficRouting(namespace), namespace, uid };
    const world = new World(setup, [first]);
    world.put(await rig.cluster.create(refOf(world.get('web')).kind, world.get('web')));
    return {
      world,
      async split(weight: number, ...routes: any[]) {
        for (const each of world.read().splitters) await write(rig, world, each, each.withSplit({ weight, routes }));
      },
      /** Gives the third backend to an experiment. */
      async weighExperiment(weight: number, arms: Split['arms']) {
        world.as({ ...setup, arms: [{ service: 'other', hash: 'aaa' }] });
        for (const each of world.read().splitters)
          await write(rig, world, each, each.withSplit({ weight, arms, routes: [] }));
      },
      /** Traefik takes turns by weight, so a whole number of rounds gives these counts, give or take its start. */
      async serves(counts: Record<string, number>) {
        const total = Object.values(counts).reduce((sum, count) => sum + count);
        let seen: Record<string, number> = {};
        const near = (name: string) => Math.abs((seen[name] ?? 0) - (counts[name] ?? 0)) <= 1;
        await waitFor(
          () => `${JSON.stringify(counts)}, last having seen ${JSON.stringify(seen)}`,
          async () => {
            seen = (await traffic.sample(host, total)).served;
            return ['stable', 'canary', 'other'].every(near);
          },
          { intervalMs: 1000 },
        );
      },
    };
  }

  test.concurrent.for(['HTTPRoute', 'TraefikService'] as const)(
    '%s: absent weights and a third backend',
    async (route) => {
      const { world, split, serves } = await serve(route, (spec) => {
        const list = spec.weighted?.services ?? spec.rules[0].backendRefs;
        list[0].weight = 3;
        delete list[1].weight;
        list.push({ ...list[0], name: 'other', weight: 20 });
      });
      expect(world.weights()).toEqual([25]);
      await serves({ stable: 15, canary: 5, other: 100 });
      await split(40);
      await serves({ stable: 60, canary: 40, other: 20 });
    },
  );

  test.concurrent.for(['HTTPRoute', 'TraefikService'] as const)("%s: an experiment's backend", async (route) => {
    const { weighExperiment, serves } = await serve(route);
    await weighExperiment(10, { other: 20 });
    await serves({ stable: 70, canary: 10, other: 20 });
    await weighExperiment(10, {});
    await serves({ stable: 90, canary: 10 });
  });

  // Traefik gives every request "X-Forwarded-Proto: http" before it routes it.
  const when = (headerValue: object) => ({ ...HEADER, match: [{ headerName: 'X-Forwarded-Proto', headerValue }] });

  test.concurrent.for(['HTTPRoute', 'NGINX'] as const)('%s: header routes', async (route) => {
    const { split, serves } = await serve(route);
    await split(0, when({ exact: 'http' }));
    await serves({ canary: 20 });
    await split(0, when({ prefix: 'ttp' }));
    await serves({ stable: 20 });
    await split(0, when({ prefix: 'ht' }));
    await serves({ canary: 20 });
    await split(0);
    await serves({ stable: 20 });
  });
});
