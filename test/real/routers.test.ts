// A real API server accepts what each router writes, and what it stores needs no second write. Set SERIN_ROUTER_CRDS to
// a folder of the makers' CRDs to bring their validation, pruning and defaults into play.
import { expect, test } from 'vitest';
import { diff } from '../../src/api/merge-patch.ts';
import { describeOnRig, type Rig, waitFor } from '../rig/index.ts';
import { HEADER, MIRROR, refOf, stepOf, World } from '../routers/harness.ts';
import { routesOf, VARIANTS, type Variant } from '../routers/variants.ts';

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
      const setup = { ...variant.setup, namespace: await rig.namespace(), steps: routes.map(stepOf) };
      const world = new World(setup, source === 'samples' ? undefined : variant.objects);
      for (const object of world.all()) world.put(await rig.cluster.create(refOf(object).kind, object));

      const splits = [
        { weight: 0, routes: [] },
        { weight: 0, routes },
        { weight: 33, routes },
        { weight: 40, routes: richRoutes(variant) },
        { weight: world.routing.total, routes: [] },
        { weight: 0, routes: [] },
      ];
      for (const split of splits) {
        for (const splitter of world.read().splitters) await write(rig, world, splitter, splitter.withSplit(split));
        expect(new Set(world.weights())).toEqual(new Set([split.weight]));
        expect(world.routes()).toEqual(split.routes.map(({ name }) => name).sort());
        for (const { object, withSplit } of world.read().splitters) expect(withSplit(split)).toStrictEqual(object);
      }

      for (const selector of world.read().selectors) {
        await write(rig, world, selector, selector.withHash('canary', 'abc'));
        const stored = world.read().selectors[0];
        expect(stored?.hashes).toEqual({ stable: null, canary: 'abc' });
        expect(stored?.withHash('canary', 'abc')).toStrictEqual(stored?.object);
      }
    });
  }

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
