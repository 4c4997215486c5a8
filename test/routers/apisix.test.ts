import { expect, test } from 'vitest';
import { HEADER, object, problemsOf, World } from './harness.ts';
import { apisixRule } from './variants.ts';

const setup = { trafficRouting: { apisix: { route: { name: 'web' } } } };
const route = (...http: object[]) => object('ApisixRoute', 'web', { http });
const main = (rest = {}) => apisixRule('web', { stable: 100, canary: 0 }, rest);
const header = (name: string, op: string, value: string) => ({ subject: { scope: 'Header', name }, op, value });

test("weights the rule with the route's name, in which an absent weight is 100", () => {
  expect(new World(setup, [route(apisixRule('web', { stable: 300, canary: undefined }))]).weights()).toEqual([25]);
});

test('header routes copy the rule, keep its conditions, and outrank it in order', () => {
  const own = header('X-Team', 'Equal', 'a');
  const rule = main({
    priority: 3,
    match: { paths: ['/*'], exprs: [own] },
    upstreams: [{ name: 'x' }],
    websocket: true,
  });
  const world = new World(setup, [route(rule)]);
  const second = { ...HEADER, name: 'shadow', match: [{ headerName: 'X-V', headerValue: { prefix: 'v1.' } }] };
  world.split(0, HEADER, second);
  const copy = (priority: number, expr: object) =>
    apisixRule('web', { canary: 100 }, { priority, match: { paths: ['/*'], exprs: [own, expr] }, websocket: true });
  expect(world.get('web').spec).toEqual({ http: [rule] });
  expect(world.get('beta').spec).toEqual({ http: [copy(5, header('X-Beta', 'Equal', 'yes'))] });
  expect(world.get('shadow').spec).toEqual({ http: [copy(4, header('X-V', 'RegexMatch', '^v1\\..*'))] });
});

test("a header route's object is the Rollout's, has the route's class, and matches nothing while idle", () => {
  const rule = main({ match: { paths: ['/*'], exprs: [header('X-Team', 'Equal', 'a')] } });
  const world = new World(setup, [object('ApisixRoute', 'web', { ingressClassName: 'inner', http: [rule] })]);
  const idle: any = world.read().routeObjects?.[0]?.withRoutes([]);
  expect(idle).toMatchObject({
    metadata: { name: 'beta', ownerReferences: [{ uid: 'uid-web', controller: true }] },
    spec: { ingressClassName: 'inner', http: [{ match: { exprs: [{ op: 'RegexMatch' }] } }] },
  });
  const pattern = new RegExp(idle.spec.http[0].match.exprs[0].value);
  expect(['', ' ', 'a', 'a b', '\\b\\B'].filter((value) => pattern.test(value))).toEqual([]);
  world.put(idle);
  expect(world.routes()).toEqual([]);
});

const beside = apisixRule(
  'beta-web',
  { canary: 100 },
  { priority: 1, match: { paths: ['/web/*'], exprs: [header('X-Beta', 'Equal', 'yes')] } },
);

test.for([
  ['its record', { 'serin.dev/managed-routes': '{"shop/web":{"beta":["beta-web"]}}' }],
  ['no record', undefined],
])('a copy beside the rules, with %s, stays there until its route is removed', ([, annotations]) => {
  const world = new World(setup, [object('ApisixRoute', 'web', { http: [main(), beside] }, { annotations })]);
  expect(world.routes()).toEqual(['beta']);
  world.split(0, HEADER);
  expect(world.all().map(({ spec }) => spec)).toEqual([{ http: [main(), beside] }]);
  world.split(0);
  expect(world.all()).toEqual(new World(setup, [route(main())]).all());
});

test("a header route goes beside the rules when its name is another object's, and leaves that alone", () => {
  const world = new World(setup, [route(main()), object('ApisixRoute', 'beta', { stream: [] })]);
  const other = world.get('beta');
  world.split(0, HEADER);
  expect(world.get('web').spec).toEqual({ http: [main(), beside] });
  world.split(0);
  expect(world.get('beta')).toBe(other);
});

test.for(['Beta_1', 'web'])('the header route %s goes beside the rules', (name) => {
  const world = new World({ trafficRouting: { ...setup.trafficRouting, managedRoutes: [{ name }] } }, [route(main())]);
  world.split(0, { ...HEADER, name });
  expect(world.all().map(({ spec }) => spec)).toEqual([{ http: [main(), { ...beside, name: `${name}-web` }] }]);
});

test('takes over the object that Argo Rollouts made, with no write', () => {
  const ownerReferences = [{ kind: 'Rollout', name: 'web', uid: 'uid-web', controller: true }];
  const made = object('ApisixRoute', 'beta', { http: [{ ...beside, name: 'web' }] }, { ownerReferences });
  const world = new World(setup, [route(main()), made]);
  expect([world.routes(), world.split(0, HEADER)]).toEqual([['beta'], 0]);
  world.split(0);
  expect(world.get('beta')).toBeUndefined();
});

test.for<[object[], string]>([
  [[apisixRule('other', { stable: 1, canary: 0 })], 'has no http rule "web"'],
  [[main(), main()], 'has two http rules named "web"'],
  [[apisixRule('web', { stable: 1 })], 'does not list both "stable" and "canary" in the rule "web"'],
  [[main(), apisixRule('beta-web', { other: 1 })], 'has a rule "beta-web", a name that the managed route "beta" needs'],
])('refuses: %$', ([http, message]) => expect(() => new World(setup, [route(...http)]).read()).toThrow(message));

test('needs a route', () => {
  expect(problemsOf({ trafficRouting: { apisix: {} } })).toEqual([
    'trafficRouting.apisix: names no object; set route.name',
  ]);
});
