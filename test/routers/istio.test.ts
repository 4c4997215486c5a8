import { describe, expect, test } from 'vitest';
import { MANAGED_BY, POD_HASH } from '../../src/api/labels.ts';
import { HEADER, MIRROR, object, problemsOf, stepOf, World } from './harness.ts';
import { destinationRule, hosts, SUBSETS, subsetRoute } from './variants.ts';

const istioWith = (target = {}, rest = {}) => ({
  trafficRouting: { istio: { virtualService: { name: 'a', ...target }, ...rest } },
});
const worldOf = (spec: any, target = {}) => new World(istioWith(target), [object('VirtualService', 'a', spec)]);
const weightsIn = (route: any) => route.route.map((each: any) => each.weight);
const subsetWorld = (route: any[], rule = destinationRule) =>
  new World({ ...istioWith({}, { destinationRule: SUBSETS }), services: {} }, [
    object('VirtualService', 'a', { http: [{ route }] }),
    rule,
  ]);

describe('weights', () => {
  test.each([
    [100, undefined, 0],
    [undefined, 5, 100],
    [undefined, undefined, 0],
    [3, 1, 25],
  ])('%s and %s read as %s', (stable, canary, expected) => {
    const route = hosts().map((each, index) => ({ ...each, weight: [stable, canary][index] }));
    expect(worldOf({ http: [{ route }] }).weights()).toEqual([expected]);
  });

  test.each([
    [0, 30, [70, 30, 0]],
    [20, 0, [80, 0, 20]],
    [20, 10, [72, 8, 20]],
    [20, 33, [67, 33, 20]],
    [20, 100, [0, 80, 20]],
    [15, 50, [43, 43, 15]],
    [100, 30, [70, 30, 100]],
  ])('beside a destination with %i, %i is written as %j', (other, weight, expected) => {
    const world = subsetWorld([...subsetRoute, { destination: { host: 'other', subset: 'old' }, weight: other }]);
    world.split(weight);
    expect(weightsIn(world.get('a').spec.http[0])).toEqual(expected);
  });

  test.each([
    ['a', 'shop', 'a', hosts('stable.shop.svc.cluster.local', 'canary.shop')],
    ['a.mesh', 'mesh', 'a', hosts('stable.shop', 'canary.shop.svc')],
    ['a.b.mesh.cluster.local', 'mesh', 'a.b', hosts('stable.shop', 'canary.shop')],
  ])('the reference %s is in the namespace %s', (reference, namespace, name, route) => {
    const found = object('VirtualService', name, { http: [{ route }] }, { namespace });
    const world = new World(istioWith({ name: reference }), [found]);
    world.split(30);
    expect(weightsIn(world.get(name).spec.http[0])).toEqual([70, 30]);
  });

  test('go to TLS routes alone when there are no HTTP routes to find by name', () => {
    expect(worldOf({ tls: [{ route: hosts() }] }, { routes: ['main'] }).weights()).toEqual([0]);
  });

  test('go to the TLS and TCP routes that match, and to no others', () => {
    const tls = [['a', 'b'], ['a']].map((sniHosts) => ({ match: [{ port: 443, sniHosts }], route: hosts() }));
    const tcp = [[{ port: 1 }], [{ port: 1 }, { port: 2 }], undefined].map((match) => ({ match, route: hosts() }));
    const world = worldOf(
      { tls, tcp },
      { tlsRoutes: [{ port: 443, sniHosts: ['b', 'a'] }], tcpRoutes: [{ port: 1 }, {}] },
    );
    world.split(30);
    const { spec } = world.get('a');
    expect([...spec.tls, ...spec.tcp].map((route) => weightsIn(route)[1])).toEqual([30, 0, 30, 0, 30]);
  });
});

test.each([
  [
    { http: [{ route: hosts() }, { route: hosts() }] },
    {},
    'has 2 http routes to weight; name those you mean in routes',
  ],
  [{ http: [{ route: hosts() }] }, { routes: ['main'] }, 'has no http route "main"; add it'],
  [{ tcp: [{ route: hosts() }] }, { tcpRoutes: [{ port: 1 }] }, 'has no tcp route for {"port":1}; add it'],
  [{ http: [{ name: 'main', route: [hosts()[0]] }] }, { routes: ['main'] }, 'does not lead to both hosts "stable" and'],
  [{ http: [{ route: hosts('stable.other', 'canary.other') }] }, {}, 'has no route that leads to both hosts'],
])('refuses %j', (spec, target, message) => {
  expect(() => worldOf(spec, target).read()).toThrow(`VirtualService "a" ${message}`);
});

describe('managed routes', () => {
  test('go above their route, in order, and a mirror follows the weights', () => {
    const world = worldOf({ http: [{ route: hosts() }] });
    const header = {
      ...HEADER,
      match: [HEADER.match?.[0], { headerName: 'B', headerValue: { exact: '', prefix: 'p' } }],
    };
    world.split(10, header, MIRROR);
    world.split(30, MIRROR, header);
    const [stable, canary] = hosts().map(({ destination }) => destination);
    const route = [
      { destination: stable, weight: 70 },
      { destination: canary, weight: 30 },
    ];
    expect(world.get('a').spec.http).toEqual([
      {
        name: 'shadow',
        match: [{ method: { exact: 'GET' }, uri: { prefix: '/' } }],
        route,
        mirror: canary,
        mirrorPercentage: { value: 35 },
      },
      {
        name: 'beta',
        match: [{ headers: { 'X-Beta': { exact: 'yes' } } }, { headers: { B: { prefix: 'p' } } }],
        route: [{ destination: canary, weight: 100 }],
      },
      { route },
    ]);
    expect(world.weights()).toEqual([30, 30]);
  });

  test('of two Rollouts in one VirtualService come to rest', () => {
    const world = worldOf({ http: [{ route: hosts('api', 'api-next') }, { route: hosts() }] });
    const trafficRouting = { ...istioWith().trafficRouting, managedRoutes: [{ name: 'api' }] };
    const api = { trafficRouting, name: 'api', services: { stable: 'api', canary: 'api-next' } };
    const both = () => world.as(istioWith()).split(10, HEADER) + world.as(api).split(20, { ...HEADER, name: 'api' });
    expect([both(), both()]).toEqual([2, 0]);
  });

  test('need an HTTP route', () => {
    const found = object('VirtualService', 'a', { tcp: [{ route: hosts() }] });
    const world = new World({ ...istioWith(), steps: [stepOf(HEADER)] }, [found]);
    expect(() => world.read()).toThrow('has no weighted http route');
  });
});

describe('the DestinationRule', () => {
  test("pins one subset at a time, and keeps the subset's other labels", () => {
    const world = subsetWorld(subsetRoute);
    const selector = () => world.read().selectors[0] as any;
    expect(selector().hashes).toEqual({ stable: null, canary: null });
    world.put(selector().withHash('stable', 'abc'));
    expect(selector().hashes).toEqual({ stable: 'abc', canary: null });
    world.put(selector().withHash('canary', 'def'));
    expect(world.get('subsets').metadata.annotations).toEqual({ [MANAGED_BY]: 'web' });
    expect(world.get('subsets').spec.subsets).toEqual([
      { name: 'old', labels: { app: 'web', [POD_HASH]: 'abc' } },
      { name: 'new', labels: { [POD_HASH]: 'def' } },
      destinationRule.spec.subsets[2],
    ]);
    expect(selector().withHash('canary', 'def')).toEqual(world.get('subsets'));
  });

  test.each([
    [['old'], 'has no subset "new"; add it, or correct canarySubsetName'],
    [['old', 'old', 'new'], 'has two subsets named "old"'],
  ])('is refused with the subsets %j', (names, message) => {
    const rule = object('DestinationRule', 'subsets', { host: 'web', subsets: names.map((name) => ({ name })) });
    expect(() => subsetWorld(subsetRoute, rule).read()).toThrow(`DestinationRule "subsets" ${message}`);
  });
});

test.each([
  [{ trafficRouting: { istio: {} } }, 'istio: names no object'],
  [istioWith({}, { virtualServices: [{ name: 'b' }] }), 'istio: has both virtualService and virtualServices'],
  [
    { trafficRouting: { istio: { virtualServices: [{ name: 'a' }, { name: 'a' }] } } },
    'virtualServices[1]: repeats "a"',
  ],
  [istioWith({ routes: ['beta'] }), 'virtualService.routes[0]: is "beta", a managed route'],
  [istioWith({}, { destinationRule: { ...SUBSETS, canarySubsetName: 'old' } }), 'does not name two subsets'],
  [istioWith({}, { destinationRule: { ...SUBSETS, additionalSubsetNames: ['new'] } }), 'additionalSubsetNames[0]: '],
  [{ ...istioWith({}, { destinationRule: SUBSETS }), pingPong: true }, 'pingPong: does not work with Istio subsets'],
  [{ trafficRouting: { ...istioWith().trafficRouting, maxTrafficWeight: 1000 } }, 'maxTrafficWeight: is 1000'],
])('check refuses %j', (setup, problem) => {
  expect(problemsOf(setup)).toEqual([expect.stringContaining(problem)]);
});
