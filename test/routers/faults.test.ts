// What every built-in router does so that a retreat can go on: with broken objects, and with its own once they are orphans.
import { describe, expect, test } from 'vitest';
import { TRAFFIC_STAMP } from '../../src/api/labels.ts';
import { UnusableObject } from '../../src/routers/router.ts';
import { experimentStep, HEADER, kindAndName, MIRROR, object, refOf, type Setup, stepOf, World } from './harness.ts';
import {
  action,
  apisixRule,
  backends,
  destinationRule,
  gatewayWith,
  hosts,
  ingress,
  openshiftWith,
  routesOf,
  toService,
  VARIANTS,
  type Variant,
} from './variants.ts';

const variantNamed = (name: string) => VARIANTS.find((each) => each.name === name) as Variant;
const stampBy = (rollout: string) => JSON.stringify({ [rollout]: { to: '30', at: '2026-01-01T00:00:00Z' } });
const nameOf = ({ ref }: any) => ref.name;

function inUpdate(variant: Variant): World {
  const world = new World(variant.setup, variant.objects);
  world.split(30, ...routesOf(variant));
  return world;
}

function readPast(world: World) {
  const faults: UnusableObject[] = [];
  return { ...world.read((fault) => faults.push(fault)), faults };
}

/** Returns the names of the objects that have taken the retreat. */
function retreat(world: World): string[] {
  world.apply({ weight: 0, routes: [] }, () => {});
  const { splitters, routeObjects = [] } = readPast(world);
  expect(splitters.filter(({ weights, routes }) => weights.some(Boolean) || routes.length > 0)).toEqual([]);
  expect(routeObjects.filter(({ live }) => live)).toEqual([]);
  return splitters.map(nameOf);
}

function without(variant: Variant, name: string): World {
  const rest = inUpdate(variant).all();
  return new World(
    variant.setup,
    rest.filter((each) => each.metadata.name !== name && kindAndName(each) !== name),
  );
}

describe.each(VARIANTS)('$name', (variant) => {
  const { setup, objects } = variant;
  const names = objects.map(kindAndName);
  const allBut = (lost: string) =>
    inUpdate(variant)
      .read()
      .splitters.filter(({ ref }) => `${ref.kind.kind}/${ref.name}` !== lost)
      .map(nameOf);
  const all = () => inUpdate(variant).read().splitters.map(nameOf);
  const isNamed = !variant.needsNothing && !variant.name.includes('by label');

  test('reports no fault in sound objects', () => {
    const { faults, splitters } = readPast(inUpdate(variant));
    expect([faults, splitters.map(nameOf)]).toEqual([[], all()]);
  });

  test.runIf(isNamed).for(names)('reports that %s is missing, and retreats with the rest', (name) => {
    const world = without(variant, name);
    expect(readPast(world).faults).toMatchObject([
      { ref: { name: name.split('/')[1] }, message: expect.stringContaining('not exist') },
    ]);
    expect(retreat(world)).toEqual(allBut(name));
  });

  test('reports whichever object is malformed, and retreats with the rest', () => {
    for (const broken of inUpdate(variant).all()) {
      const world = inUpdate(variant);
      world.put({ ...broken, spec: 'junk' });
      expect(readPast(world).faults.map(({ ref }) => ref)).toMatchObject([refOf(broken)]);
      expect(retreat(world)).toEqual(allBut(kindAndName(broken)));
    }
  });

  test('reports what cannot be looked up or listed, and lets other errors through', () => {
    const { router, routing } = new World(setup, objects);
    const thrown: UnusableObject[] = [];
    const refuse = (ref: any): never => {
      thrown.push(new UnusableObject(ref, 'is not served'));
      throw thrown.at(-1);
    };
    const faults: UnusableObject[] = [];
    const list = (kind: any, namespace: string) => refuse({ kind, namespace, name: '' });
    expect(router.read(routing, refuse, list, (fault) => faults.push(fault)).splitters).toEqual([]);
    expect(new Set(faults.map(nameOf))).toEqual(new Set(thrown.map(nameOf)));
    const crash = (): never => {
      throw new TypeError('a bug');
    };
    expect(() => router.read(routing, crash, crash, () => {})).toThrow('a bug');
  });
});

describe.each([
  ['NGINX', 'web-a-canary'],
  ['SMI', 'a'],
  ['APISIX', 'beta'],
  ['Ambassador', 'a-canary'],
])("%s's own %s", (router, name) => {
  const variant = variantNamed(router);
  const split = (world: World) => world.split(30, ...routesOf(variant));
  function orphaned(stamp: string | undefined): World {
    const world = inUpdate(variant);
    world.edit(name, ({ metadata }) => {
      delete metadata.ownerReferences;
      metadata.annotations = { ...metadata.annotations, [TRAFFIC_STAMP]: stamp };
    });
    return world;
  }

  test('gets its owner back after a restore, and nothing else changes', () => {
    const world = orphaned(stampBy('shop/web'));
    const before = world.get(name);
    const [{ kind, name: owner }] = inUpdate(variant).get(name).metadata.ownerReferences;
    expect(split(world)).toBe(1);
    const ownerReferences = [expect.objectContaining({ kind, name: owner })];
    expect(world.get(name)).toEqual({ ...before, metadata: { ...before.metadata, ownerReferences } });
    expect(split(world)).toBe(0);
  });

  // A Mapping's copy belongs to its original, and is known by its Service too.
  describe.skipIf(router === 'Ambassador')('as the Rollout', () => {
    test('is taken from an earlier Rollout of the same name', () => {
      const world = inUpdate(variant).as({ ...variant.setup, uid: 'later' });
      expect(split(world)).toBe(1);
      expect(world.get(name).metadata.ownerReferences).toMatchObject([{ uid: 'later', controller: true }]);
    });

    test('stays an orphan while the Rollout is being deleted', () => {
      const world = orphaned(stampBy('shop/web'));
      const { rollout } = world.routing;
      const metadata = { ...rollout.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' };
      world.routing = { ...world.routing, rollout: { ...rollout, metadata } };
      expect(split(world)).toBe(0);
    });

    test.for([undefined, 'junk', stampBy('shop/other'), stampBy('other/web')])(
      'is not taken with the stamp %s',
      (stamp) => {
        const { splitters, routeObjects = [] } = readPast(orphaned(stamp));
        expect([...splitters, ...routeObjects].map(nameOf)).not.toContain(name);
      },
    );
  });
});

test("a user's ApisixRoute that the Rollout once weighted is not taken for a header route", () => {
  const { setup, objects } = variantNamed('APISIX');
  const annotations = { [TRAFFIC_STAMP]: stampBy('shop/web') };
  const former = object(
    'ApisixRoute',
    'former',
    { http: [apisixRule('one', { stable: 100, canary: 0 })] },
    { annotations },
  );
  const world = new World(setup, [...objects, former]);
  expect(world.read().routeObjects?.map(nameOf)).toEqual(['beta', 'shadow']);
});

test("APISIX's header route is closed once its ApisixRoute is gone", () => {
  const world = without(variantNamed('APISIX'), 'a');
  const [header] = readPast(world).routeObjects ?? [];
  expect(header?.live).toBe(true);
  expect(header?.withRoutes([HEADER])).toEqual(header?.object);
  world.put(header?.withRoutes([]) as any);
  expect(readPast(world).routeObjects).toMatchObject([{ live: false }]);
});

test.for([
  ['NGINX', 'web-a-canary'],
  ['Ambassador', 'a-canary'],
])("without its original, %s's %s changes only its weight, and is not made again", ([router, name]) => {
  const variant = { ...variantNamed(router), noHeader: 'only the weight is of interest' };
  const world = without(variant, 'a');
  const before = JSON.stringify(world.get(name));
  retreat(world);
  expect(world.get(name)).toEqual(JSON.parse(before.replace(/(weight":"?)30/, '$10')));
  expect(readPast(new World(variant.setup, [])).splitters).toEqual([]);
});

test('a canary Mapping that is alone is never confirmed, since it takes every request', () => {
  const [alone, paired] = readPast(without(variantNamed('Ambassador'), 'a')).splitters;
  expect(alone).toMatchObject({ confirmed: false, rejection: expect.stringContaining('Mapping "a"') });
  expect(paired?.confirmed).toBeUndefined();
});

test('a DestinationRule that has lost one subset still ties the other backend to its revision', () => {
  const world = inUpdate(variantNamed('Istio subsets, with an additional one'));
  world.edit(destinationRule.metadata.name, ({ spec }) => spec.subsets.splice(1, 1));
  const { faults, selectors } = readPast(world);
  expect(faults).toMatchObject([{ ref: { name: 'subsets' } }]);
  expect(selectors.map(({ hashes }) => hashes)).toEqual([{ stable: null }]);
});

const istio = (target = {}) => ({ trafficRouting: { istio: { virtualService: { name: 'a', ...target } } } });
const taken = { annotations: { 'serin.dev/managed-routes': '{"shop/other":{"beta":[]}}' } };
const rules = [{ backendRefs: backends(70, 30) }];
const route = hosts().map((each, index) => ({ ...each, weight: [70, 30][index] }));
const forward = {
  TargetGroups: [
    { ServiceName: 'stable', Weight: 70 },
    { ServiceName: 'canary', Weight: 30 },
  ],
};

test.for<[string, Setup, any]>([
  [
    'a mirror that no rule can carry',
    { ...gatewayWith({ httpRoute: 'a' }), steps: [stepOf(MIRROR)] },
    object('HTTPRoute', 'a', { rules: [{ ...rules[0], matches: [{ method: 'POST' }] }] }),
  ],
  [
    'a mirror under Traefik',
    { ...gatewayWith({ httpRoute: 'a' }), steps: [stepOf(MIRROR)] },
    {
      ...object('HTTPRoute', 'a', { rules }),
      status: { parents: [{ controllerName: 'traefik.io/gateway-controller' }] },
    },
  ],
  [
    "a route's name that another Rollout has",
    gatewayWith({ httpRoute: 'a' }),
    object('HTTPRoute', 'a', { rules }, taken),
  ],
  [
    'one ambiguous rule',
    gatewayWith({ httpRoute: 'a' }),
    object('HTTPRoute', 'a', { rules: [{ backendRefs: [...backends(), ...backends()] }, ...rules] }),
  ],
  [
    'a header route without HTTP',
    { ...istio(), steps: [stepOf(HEADER)] },
    object('VirtualService', 'a', { tcp: [{ route }] }),
  ],
  [
    'one of two routes gone',
    istio({ routes: ['one', 'two'] }),
    object('VirtualService', 'a', { http: [{ name: 'two', route }] }),
  ],
  [
    'one of two rules gone',
    variantNamed('APISIX').setup,
    object('ApisixRoute', 'a', { http: [apisixRule('two', { stable: 70, canary: 30 })] }),
  ],
  [
    'a header route with no path to copy',
    { ...variantNamed('ALB').setup, steps: [stepOf(HEADER)] },
    ingress(
      'a',
      [action('/x', 'other')],
      {
        annotations: {
          'alb.ingress.kubernetes.io/actions.stable': JSON.stringify({ Type: 'forward', ForwardConfig: forward }),
        },
      },
      { defaultBackend: action('/', 'stable').backend },
    ),
  ],
  [
    'no room for an experiment',
    { ...openshiftWith({ routes: ['a'] }), steps: [experimentStep({ weight: 5 }, { weight: 5 })] },
    object('Route', 'a', {
      to: toService('stable', 70),
      alternateBackends: [toService('canary', 30), toService('other', 1)],
    }),
  ],
])('an object with %s is at fault, gains no route, and can still retreat', ([, setup, given]) => {
  const world = new World(setup, [given]);
  expect(() => world.read()).toThrow(UnusableObject);
  expect(readPast(world)).toMatchObject({ faults: [{ ref: { name: 'a' } }], splitters: [{ weights: [30] }] });
  world.apply({ weight: 30, routes: [HEADER, MIRROR] }, () => {});
  expect(readPast(world).splitters[0]?.routes).toEqual([]);
  expect(retreat(world)).toEqual(['a']);
});
