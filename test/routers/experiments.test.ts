// What each router writes for an Experiment's backends.
import { expect, test } from 'vitest';
import { POD_HASH } from '../../src/api/labels.ts';
import { ARMS, experimentStep, HEADER, object, problemsOf, World } from './harness.ts';
import { backends, gatewayWith, hosts, SUBSETS, subsetRoute } from './variants.ts';

const SPLIT = { weight: 10, arms: { 'trial-a': 5, 'trial-b': 15 }, routes: [] };
const HOSTS = { trafficRouting: { istio: { virtualService: { name: 'a' } } }, arms: ARMS };
const BY_SUBSET = {
  trafficRouting: { istio: { virtualService: { name: 'a' }, destinationRule: SUBSETS } },
  arms: ARMS,
};
const ALB = { trafficRouting: { alb: { ingress: 'a', servicePort: 80 } }, arms: ARMS };

const virtualService = (route: any[]) => object('VirtualService', 'a', { http: [{ route }] });
const routeOf = (world: World) => world.get('a').spec.http.at(-1).route;
const stable = { name: 'old', labels: { role: 'stable' }, trafficPolicy: { tls: { mode: 'ISTIO_MUTUAL' } } };
const rule = object('DestinationRule', 'subsets', { host: 'web', subsets: [stable, { name: 'new' }] });

test("an experiment backend's host keeps the stable one's domain and port, and afterwards two destinations are left", () => {
  const world = new World(HOSTS, [virtualService(hosts('stable.shop.svc.corp'))]);
  const before = routeOf(world);
  world.apply(SPLIT);
  expect(routeOf(world).map(({ destination: { host, port }, weight }: any) => [host, port.number, weight])).toEqual([
    ['stable.shop.svc.corp', 80, 70],
    ['canary', 80, 10],
    ['trial-a.shop.svc.corp', 80, 5],
    ['trial-b.shop.svc.corp', 80, 15],
  ]);
  world.split(0);
  expect(routeOf(world)).toEqual(before);
});

test('beside another Istio destination, experiment backends share what the Rollout has', () => {
  const world = new World(HOSTS, [virtualService([...hosts(), { destination: { host: 'other' }, weight: 20 }])]);
  world.apply(SPLIT);
  expect(routeOf(world).map(({ weight }: any) => weight)).toEqual([56, 8, 20, 4, 12]);
});

test('with subsets, an experiment backend is its own host, and has a subset that selects its hash alone', () => {
  const world = new World(BY_SUBSET, [virtualService(subsetRoute), rule]);
  const selector = () => world.read().selectors[0] as any;
  world.put(selector().withArms(ARMS));
  world.apply(SPLIT);
  expect(routeOf(world)[2]).toEqual({ destination: { host: 'trial-a' }, weight: 5 });
  expect(world.get('subsets').spec.subsets[2]).toEqual({ ...stable, name: 'trial-a', labels: { [POD_HASH]: 'aaa' } });
  expect(selector().arms).toEqual(['trial-a', 'trial-b']);
  expect(selector().withArms(ARMS)).toBe(selector().object);

  const later = [{ service: 'trial-a', hash: 'ccc' }];
  world.put(selector().withArms(ARMS.slice(0, 1)));
  world.as({ ...BY_SUBSET, arms: later });
  expect(selector().arms).toEqual([]);
  world.put(selector().withArms(later));
  expect(selector().arms).toEqual(['trial-a']);
  expect(selector().withArms([]).spec).toEqual(rule.spec);
});

test('an experiment backend counts in any units, with the most that a rule gives it, wherever it is listed', () => {
  const experiment = (weight?: number) => ({ name: 'trial-a', port: 80, weight });
  const rules = [
    { backendRefs: [experiment(), ...backends(2, 1)] },
    { backendRefs: [...backends(9, 0), experiment(1)] },
  ];
  const world = new World({ ...gatewayWith({ httpRoute: 'a' }), arms: ARMS }, [object('HTTPRoute', 'a', { rules })]);
  expect(world.read().splitters[0]).toMatchObject({ weights: [25, 0], arms: { 'trial-a': 25 } });
  world.split(0, HEADER);
  const names = world
    .get('a')
    .spec.rules.map(({ backendRefs }: any) => backendRefs.map(({ name }: any) => name).join());
  expect(names).toEqual(['stable,canary', 'stable,canary', 'canary', 'canary']);
});

test.each([HOSTS, ALB])("the stable backend is not taken for an experiment's of the same name", (setup) => {
  const world = new World({ ...setup, arms: [{ service: 'stable', hash: 'aaa' }] });
  world.split(30);
  expect([world.weights(), world.read().splitters[0]?.arms]).toEqual([[30], undefined]);
});

test.each([
  [BY_SUBSET, [{ weight: 5, service: { name: 'new' } }], 'templates[0].service.name: is "new", but its subset'],
  [ALB, Array(4).fill({ weight: 5 }), 'templates[3].weight: needs a sixth target group'],
])('refuses weighted templates that there is no room for', (setup, templates, message) => {
  expect(problemsOf({ ...setup, steps: [experimentStep(...templates)] })).toEqual([expect.stringContaining(message)]);
});
