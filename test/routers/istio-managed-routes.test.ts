// Istio's header routes and mirrors, judged by where requests go under a model of Envoy's matching and rewriting.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HEADER, MIRROR, object, stepOf, World } from './harness.ts';
import { hosts } from './variants.ts';

const setup = (routes = ['shop']) => ({ trafficRouting: { istio: { virtualService: { name: 'a', routes } } } });
const worldOf = (http: any[], more = {}, routes?: string[]) =>
  new World({ ...setup(routes), ...more }, [object('VirtualService', 'a', { http })]);
const other = (name: string, match?: any[]) => ({ name, match, route: [{ destination: { host: name } }] });
const under = (prefix: string) => [{ uri: { prefix } }];
const shop = { name: 'shop', match: under('/shop'), rewrite: { uri: '/v2' }, timeout: '3s', route: hosts() };
const SITE = [other('admin', under('/shop/admin')), shop, other('blog')];

function passes(test: any, value: string | undefined): boolean {
  if (!test) return true;
  if (value === undefined) return false;
  if (test.regex) return new RegExp(`^(?:${test.regex})$`).test(value);
  return test.exact ? value === test.exact : value.startsWith(test.prefix ?? '');
}

/** The first match of the first route wins. A rewrite replaces the prefix that matched, or else the whole path. */
function send(world: World, path: string, headers: Record<string, string> = {}, method = 'GET') {
  for (const route of world.get('a').spec.http) {
    const match = (route.match ?? [{}]).find(
      (each: any) =>
        passes(each.uri, path) &&
        passes(each.method, method) &&
        Object.entries(each.headers ?? {}).every(([name, test]) => passes(test, headers[name.toLowerCase()])),
    );
    if (!match) continue;
    const matched = match.uri ? (match.uri.prefix ?? path) : '/';
    return {
      to: route.route.flatMap(({ destination, weight }: any) => (weight === 0 ? [] : destination.host)).join(),
      path: route.rewrite ? route.rewrite.uri + path.slice(matched.length) : path,
      timeout: route.timeout,
      mirror: route.mirror?.host,
    };
  }
  return undefined;
}

const BETA = { 'x-beta': 'yes' };

test("a header route keeps its route's match, rewrite and policies, and takes nothing of another application's", () => {
  const world = worldOf(SITE);
  world.split(0, HEADER);
  expect(send(world, '/shop/cart', BETA)).toEqual({ to: 'canary', path: '/v2/cart', timeout: '3s' });
  expect(send(world, '/shop/cart')?.to).toBe('stable');
  expect(send(world, '/shop/admin', BETA)?.to).toBe('admin');
  expect(send(world, '/news', BETA)?.to).toBe('blog');
});

test('a mirror of a longer path is rewritten as its route would', () => {
  const world = worldOf(SITE);
  world.split(0, { ...MIRROR, match: [{ path: { prefix: '/shop/a' } }, { path: { exact: '/shop/cart' } }] });
  expect(send(world, '/shop/cart')).toMatchObject({ to: 'stable', path: '/v2/cart', mirror: 'canary' });
  expect(send(world, '/shop/all/1')).toMatchObject({ path: '/v2/all/1', mirror: 'canary' });
  expect(send(world, '/shop/cart/1')).toMatchObject({ path: '/v2/cart/1', mirror: undefined });
  expect(send(world, '/shop/admin')).toMatchObject({ to: 'admin', mirror: undefined });
});

test('whatever the routes and steps, only a request to a weighted route that a step matches is treated otherwise', () => {
  const paths = ['/', '/a', '/a/b', '/a/b/c', '/ab', '/c'];
  const form = (values: string[], patterns: string[]) =>
    fc.oneof(
      fc.constantFrom(...values).map((exact) => ({ exact })),
      fc.constantFrom(...values).map((prefix) => ({ prefix })),
      fc.constantFrom(...patterns).map((regex) => ({ regex })),
    );
  const uri = form(paths, ['/a.*', '/ab?', '/a/b|/c']);
  const value = form(['y', 'yes', 'no'], ['y.*']);
  const options = { requiredKeys: [], noNullPrototype: true };
  const headers = value.map((each) => ({ 'x-beta': each }));
  const method = fc.constantFrom({ exact: 'GET' }, { exact: 'PUT' });
  const route = fc.record(
    {
      match: fc.array(fc.record({ uri, headers, method }, options), { minLength: 1, maxLength: 1 }),
      rewrite: fc.constant({ uri: '/new' }),
    },
    options,
  );
  const step = fc.oneof(
    value.map((headerValue) => ({ ...HEADER, match: [{ headerName: 'X-Beta', headerValue }] })),
    fc.record({ path: uri, headers, method }, options).map((match) => ({ ...MIRROR, match: [match] })),
  );
  const requests = paths.flatMap((path) =>
    [{}, BETA, { 'x-beta': 'no' }].flatMap((sent) => ['GET', 'PUT'].map((verb) => [path, sent, verb] as const)),
  );
  let diverted = 0;
  const property = fc.property(route, route, route, step, (first, second, third, managed: any) => {
    const http = [
      { ...first, name: 'one', route: hosts() },
      { ...other('blog'), ...second },
      { ...third, name: 'two', route: hosts() },
    ];
    const [before, after] = [worldOf(http, {}, ['one', 'two']), worldOf(http, {}, ['one', 'two'])];
    after.split(0, managed);
    const [asked] = managed.match;
    for (const [path, sent, verb] of requests) {
      const [was, is] = [send(before, path, sent, verb), send(after, path, sent, verb)];
      if (is?.to !== 'canary' && !is?.mirror) {
        expect(is).toEqual(was);
        continue;
      }
      diverted++;
      expect([was?.to, was?.path]).toEqual(['stable', is.path]);
      const header = asked.headerValue ?? asked.headers?.['x-beta'];
      expect(passes(header, sent['x-beta']) && passes(asked.path, path) && passes(asked.method, verb)).toBe(true);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
  expect(diverted).toBeGreaterThan(200);
});

test('a route that was put on top with no match of its source is moved and narrowed, and removed in the end', () => {
  const onTop = { name: 'beta', match: [{ headers: { 'X-Beta': { exact: 'yes' } } }], route: [hosts()[1]] };
  const world = worldOf([onTop, ...SITE]);
  expect(world.routes()).toEqual(['beta']);
  expect([world.split(0, HEADER), world.split(0, HEADER)]).toEqual([1, 0]);
  expect(send(world, '/news', BETA)?.to).toBe('blog');
  world.split(0);
  expect(world.get('a').spec.http).toEqual(SITE);
});

test("a mirror keeps the route's own mirror", () => {
  const world = worldOf([{ ...shop, mirror: { host: 'audit' }, mirrorPercentage: { value: 5 } }]);
  world.split(0, MIRROR);
  const [copy] = world.get('a').spec.http;
  expect([copy.mirror, copy.mirrorPercentage]).toEqual([undefined, undefined]);
  expect(copy.mirrors).toEqual([
    { destination: { host: 'audit' }, percentage: { value: 5 } },
    { destination: hosts()[1].destination, percentage: { value: 35 } },
  ]);
});

test('header routes of two Rollouts on one route come to rest', () => {
  const world = worldOf([{ name: 'shop', route: [...hosts(), ...hosts('api', 'api-next')] }]);
  const trafficRouting = { ...setup().trafficRouting, managedRoutes: [{ name: 'api' }] };
  const api = { trafficRouting, name: 'api', services: { stable: 'api', canary: 'api-next' } };
  const both = () => world.as(setup()).split(0, HEADER) + world.as(api).split(0, { ...HEADER, name: 'api' });
  expect([both(), both()]).toEqual([2, 0]);
});

test.for([
  [{ ...MIRROR, match: [{ path: { prefix: '/blog' } }] }, shop],
  [{ ...MIRROR, match: [{ path: { regex: '/shop/.*' } }] }, shop],
  [HEADER, { ...shop, match: [{ headers: { 'x-beta': { exact: 'no' } } }] }],
])('a step that no weighted route can be narrowed to is refused, and the weights can still move', ([step, route]) => {
  const world = worldOf([route], { steps: [stepOf(step)] });
  expect(() => world.read()).toThrow(`that can be narrowed to the requests of "${step.name}"`);
  world.apply({ weight: 20, routes: [] }, () => {});
  expect(world.as(setup()).weights()).toEqual([20]);
});
