import { describe, expect, test } from 'vitest';
import { HEADER, MIRROR, object, problemsOf, stepOf, World } from './harness.ts';
import { backends, gatewayWith } from './variants.ts';

const LABEL = 'rollouts.argoproj.io/gatewayapi-canary';
const setup = gatewayWith({ httpRoute: 'a' });
const route = (...rules: any[]) => object('HTTPRoute', 'a', { rules });
const worldOf = (...rules: any[]) => new World(setup, [route(...rules)]);
const plain = { backendRefs: backends() };
const prefix = (value: string) => ({ path: { type: 'PathPrefix', value } });
const at = (value: string, rest = {}) => ({ matches: [prefix(value)], backendRefs: backends(), ...rest });
const toCanary = [{ name: 'canary', port: 80, weight: 1 }];
const beta = { name: 'X-Beta', type: 'Exact', value: 'yes' };

describe('weights', () => {
  test.each([
    [undefined, undefined, 50],
    [9, undefined, 10],
    [0, 0, 0],
    [60, 20, 25],
  ])('%s and %s beside a third backend read as %s', (stable, canary, expected) => {
    const backendRefs = [
      { name: 'stable', weight: stable },
      { name: 'canary', weight: canary },
      { name: 'other', weight: 20 },
    ];
    expect(worldOf({ backendRefs }).weights()).toEqual([expected]);
  });

  test('go on each rule with both Services, and on no other', () => {
    const pinned = backends().map((backend) => ({ backendRefs: [{ ...backend, weight: 1 }] }));
    const world = worldOf(...pinned, plain, { backendRefs: backends(1, 1) });
    expect(world.weights()).toEqual([0, 50]);
    world.split(30);
    const weighted = { backendRefs: backends(70, 30) };
    expect(world.get('a').spec.rules).toEqual([...pinned, weighted, weighted]);
  });

  test("in another namespace, go only to the Rollout's own Services", () => {
    const own = backends().map((backend) => ({ ...backend, namespace: 'shop' }));
    const edge = (...rules: any[]) =>
      new World(gatewayWith({ httpRoute: 'a', namespace: 'edge' }), [
        object('HTTPRoute', 'a', { rules }, { namespace: 'edge' }),
      ]);
    const world = edge(plain, { backendRefs: own });
    world.split(30);
    expect(world.get('a').spec.rules.map((rule: any) => rule.backendRefs[1].weight)).toEqual([0, 30]);
    expect(() => edge(plain).read()).toThrow('add them to the backendRefs of one, each with `namespace: shop`');
  });

  test('read the other way round once pingPong swaps the backends', () => {
    const world = worldOf(plain);
    world.split(100);
    const { spec } = world.get('a');
    world.as({ ...setup, pingPong: true, services: { stable: 'canary', canary: 'stable' } }).split(0);
    expect(world.get('a').spec).toEqual(spec);
  });
});

test.each([
  [{}, { [LABEL]: 'in-progress' }],
  [{ inProgressLabelKey: 'busy', inProgressLabelValue: 'yes' }, { busy: 'yes' }],
  [{ disableInProgressLabel: true }, undefined],
])('with %j a route in an update has the labels %j', (config, labels) => {
  const world = new World(gatewayWith({ httpRoute: 'a', ...config }), [route(plain)]);
  world.split(1);
  expect(world.get('a').metadata.labels).toEqual(labels);
  world.split(0);
  expect(world.get('a').metadata.labels).toBeUndefined();
});

test('selectors find routes by label, each once', () => {
  const labelled = (name: string, tier: string) => object('HTTPRoute', name, { rules: [plain] }, { labels: { tier } });
  const httpRouteSelector = { matchExpressions: [{ key: 'tier', operator: 'In', values: ['edge'] }] };
  const objects = [labelled('c', 'edge'), labelled('b', 'inner'), labelled('a', 'edge')];
  const { splitters } = new World(gatewayWith({ httpRoute: 'c', httpRouteSelector }), objects).read();
  expect(splitters.map(({ ref }) => ref.name)).toEqual(['c', 'a']);
  expect(() => new World(gatewayWith({ httpRouteSelector }), [objects[1]]).read()).toThrow(
    'No HTTPRoute in namespace "shop" matches "tier in (edge)"; label one',
  );
});

test.each([
  [undefined, undefined],
  [{ parents: [] }, undefined],
  [{ parents: 'junk' }, undefined],
  [{ parents: [{ conditions: [{ type: 'Accepted' }] }] }, undefined],
  [{ parents: [{ conditions: [{ observedGeneration: 2 }] }] }, false],
  [{ parents: [{ conditions: [{ observedGeneration: 1 }] }, { conditions: [{ observedGeneration: 3 }] }] }, true],
])('at generation 3, the status %j confirms: %s', (status, confirmed) => {
  const world = new World(setup, [{ ...route(plain), metadata: { name: 'a', generation: 3 }, status }]);
  expect(world.read().splitters[0]?.confirmed).toBe(confirmed);
});

describe('header routes', () => {
  test('copy each weighted rule, with its filters', () => {
    const filters = [{ type: 'RequestHeaderModifier', requestHeaderModifier: { remove: ['X-Debug'] } }];
    const world = worldOf(at('/a', { name: 'main', filters }), plain);
    world.split(0, HEADER);
    expect(world.get('a').spec.rules.slice(2)).toEqual([
      { name: 'beta', matches: [{ ...prefix('/a'), headers: [beta] }], filters, backendRefs: toCanary },
      { name: 'beta-1', matches: [{ headers: [beta] }], backendRefs: toCanary },
    ]);
  });

  test('need every header, and take a prefix literally', () => {
    const world = worldOf(plain);
    const match = [
      { headerName: 'A', headerValue: { prefix: 'v1.(' } },
      { headerName: 'B', headerValue: { regex: 'x|y' } },
    ];
    world.split(0, { ...HEADER, match });
    expect(world.get('a').spec.rules[1].matches[0].headers).toEqual([
      { name: 'A', type: 'RegularExpression', value: '^v1\\.\\(.*' },
      { name: 'B', type: 'RegularExpression', value: 'x|y' },
    ]);
  });

  test("take no other managed route's name", () => {
    const world = new World(
      gatewayWith({ httpRoute: 'a' }, { managedRoutes: [{ name: 'beta' }, { name: 'beta-1' }] }),
      [route(at('/a'), at('/b'))],
    );
    world.split(0, HEADER);
    expect(world.get('a').spec.rules.map((rule: any) => rule.name)).toEqual([undefined, undefined, 'beta', 'beta-2']);
    expect(world.routes()).toEqual(['beta']);
  });

  test("are taken over from Argo Rollouts' plugin, and told from the author's rules", () => {
    const own = [at('/', { name: 'beta-9' }), { matches: [{ headers: [beta] }], backendRefs: toCanary }];
    const world = worldOf(...own, { name: 'beta', matches: [{ headers: [beta] }], backendRefs: toCanary });
    expect(world.routes()).toEqual(['beta']);
    world.split(0);
    expect(world.get('a').spec.rules).toEqual(own);
  });

  test('are found again where the CRD prunes their names', () => {
    const world = worldOf(at('/a'), at('/b'));
    world.split(10, HEADER, MIRROR);
    world.edit('a', ({ spec }) => spec.rules.map((rule: any) => delete rule.name));
    expect([world.routes(), world.split(10, HEADER, MIRROR)]).toEqual([['beta', 'shadow'], 0]);
    world.split(0);
    expect(world.get('a').spec.rules).toEqual([at('/a'), at('/b')]);
  });

  test('of two Rollouts on one route come to rest, unless they share a name', () => {
    const services = { stable: 'api-stable', canary: 'api-canary' };
    const api = { ...gatewayWith({ httpRoute: 'a' }, { managedRoutes: [{ name: 'api' }] }), name: 'api', services };
    const apiRule = at('/api', { backendRefs: backends().map((each) => ({ ...each, name: `api-${each.name}` })) });
    const world = worldOf(plain, apiRule);
    const both = (...routes: any[]) => world.as(setup).split(10, HEADER) + world.as(api).split(0, ...routes);
    expect([both(), both()]).toEqual([1, 0]);
    expect([both({ ...HEADER, name: 'api' }), both({ ...HEADER, name: 'api' })]).toEqual([1, 0]);
    expect(() => world.as({ ...setup, name: 'api', services }).read()).toThrow(
      'route "beta" of the Rollout "shop/web"',
    );
  });
});

describe('mirrors', () => {
  const backendRef = { group: '', kind: 'Service', name: 'canary', port: 80 };
  const mirrorOf = (path: any) => ({ type: 'mirror', name: 'shadow', match: [{ path }] });

  test('go first, and follow the weights', () => {
    const world = worldOf(at('/a'));
    world.split(10, MIRROR);
    world.split(30, MIRROR);
    expect(world.get('a').spec.rules[0]).toEqual({
      name: 'shadow',
      matches: [{ ...prefix('/a'), method: 'GET' }],
      filters: [{ type: 'RequestMirror', requestMirror: { backendRef, percent: 35 } }],
      backendRefs: backends(70, 30),
    });
  });

  const rewrite = { filters: [{ type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch' } } }] };
  const others = { matches: [prefix('/a')], backendRefs: [{ name: 'other' }] };
  test.each([
    ['a longer prefix', [at('/a')], { prefix: '/a/b' }, prefix('/a/b')],
    ['an exact path', [at('/a/')], { exact: '/a' }, { path: { type: 'Exact', value: '/a' } }],
    ['a shorter prefix', [at('/a/b', rewrite)], { prefix: '/a' }, prefix('/a/b')],
    ['part of a segment', [at('/ab')], { prefix: '/a' }, undefined],
    ["another rule's requests", [at('/'), others], { prefix: '/a/b' }, undefined],
    ['a prefix that is rewritten', [at('/a', rewrite)], { prefix: '/a/b' }, undefined],
  ])('narrow a rule to %s, or are refused', (_, rules, path, match) => {
    const world = new World({ ...setup, steps: [stepOf(mirrorOf(path))] }, [route(...rules)]);
    if (!match) return expect(() => world.read()).toThrow('can be narrowed to the requests of "shadow"');
    world.split(0, mirrorOf(path));
    expect(world.get('a').spec.rules[0].matches).toEqual([match]);
  });

  test('are refused on a route that Traefik serves', () => {
    const status = { parents: [{ controllerName: 'traefik.io/gateway-controller' }] };
    const world = new World({ ...setup, steps: [stepOf(MIRROR)] }, [{ ...route(plain), status }]);
    expect(() => world.read()).toThrow('HTTPRoute "a" is served by Traefik');
  });
});

describe('check', () => {
  test.each([
    ['httpRoute', ': is a string, not a map'],
    [{}, ': names no route'],
    [{ httpRout: 'a' }, ': names no route'],
    [{ httpRoutes: [{ nmae: 'a' }] }, '.httpRoutes[0].name: is missing'],
    [{ httpRoutes: ['a'] }, '.httpRoutes[0]: is a string, not a map'],
    [{ grpcRoute: 'a/b' }, '.grpcRoute: is "a/b", not a valid name'],
    [{ httpRoute: 'a', namespace: 'A' }, '.namespace: is "A", not a valid name'],
    [{ httpRoute: 'a', inProgressLabelValue: 'a b' }, ': gives the label'],
    [{ tlsRouteSelector: { app: 'web' } }, '.tlsRouteSelector.app: is not part of a label selector'],
    [
      { tcpRouteSelector: { matchExpressions: [{ key: 'a', operator: 'In' }] } },
      '.tcpRouteSelector.matchExpressions[0]',
    ],
  ])('refuses %j', (config, problem) => {
    expect(problemsOf(gatewayWith(config))).toEqual([
      expect.stringContaining(`trafficRouting.plugins.argoproj-labs/gatewayAPI${problem}`),
    ]);
  });

  test('accepts nulls and the retired configMap', () => {
    expect(problemsOf(gatewayWith({ httpRoute: 'a', namespace: null, configMap: 'state' }))).toEqual([]);
  });

  const twice = [HEADER.match?.[0], { headerName: 'x-beta', headerValue: { exact: 'no' } }];
  test.each([
    [{ ...HEADER, name: 'Beta' }, 'setHeaderRoute.name: is "Beta"'],
    [{ ...HEADER, match: twice }, 'setHeaderRoute.match[1].headerName: repeats "x-beta"'],
    [{ ...MIRROR, match: [{ method: { prefix: 'P' } }] }, 'setMirrorRoute.match[0].method: '],
    [{ ...MIRROR, match: [{ path: { regex: '/a.*' } }] }, 'setMirrorRoute.match[0].path: '],
    [{ ...MIRROR, match: [{ path: { exact: '/a/../b' } }] }, 'setMirrorRoute.match[0].path: '],
    [{ ...MIRROR, match: [{ headers: { 'a b': {} } }] }, 'setMirrorRoute.match[0].headers: is "a b"'],
  ])('refuses the step %j', (step, problem) => {
    expect(problemsOf({ ...setup, steps: [stepOf(step)] })).toEqual([expect.stringContaining(`steps[0].${problem}`)]);
  });

  test('refuses headers on a TCPRoute, and too large a total', () => {
    const config = { httpRoute: 'a', tcpRoutes: [{ name: 'b', useHeaderRoutes: true }] };
    expect(problemsOf({ ...gatewayWith(config, { maxTrafficWeight: 1_000_001 }), steps: [stepOf(HEADER)] })).toEqual([
      expect.stringContaining('tcpRoutes[0].useHeaderRoutes: is true, but a TCPRoute sees no headers'),
      expect.stringContaining('trafficRouting.maxTrafficWeight: is 1000001'),
    ]);
  });
});
