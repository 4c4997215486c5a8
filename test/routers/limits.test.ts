// A step that would not fit into a route is refused before the update starts, and the route can still be weighted.
import { describe, expect, test } from 'vitest';
import { experimentStep, HEADER, MIRROR, object, problemsOf, stepOf, World } from './harness.ts';
import { action, backends, gatewayWith } from './variants.ts';

const ignore = () => {};
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const header = (...values: string[]) => ({
  ...HEADER,
  match: values.map((exact) => ({ headerName: 'X-Beta', headerValue: { exact } })),
});

describe('an ALB listener rule', () => {
  const setup = { trafficRouting: { alb: { ingress: 'a', servicePort: 80, rootService: 'root' } } };
  const ingress = ({ host, path = '/api', pathType = 'Prefix', conditions }: any) =>
    object(
      'Ingress',
      'a',
      { rules: [{ host, http: { paths: [{ ...action(path, 'root'), pathType }] } }] },
      { annotations: { 'alb.ingress.kubernetes.io/conditions.root': JSON.stringify(conditions) } },
    );
  const reading = (site: object, route: any) => () =>
    new World({ ...setup, steps: [stepOf(route)] }, [ingress(site)]).read();
  const host = 'example.com';
  const three = header('a', 'b', 'c');
  const office = { Field: 'source-ip', SourceIpConfig: { Values: ['192.0.2.0/24', '198.51.100.0/24'] } };

  test.for<[object, object, string]>([
    [
      { host },
      three,
      '6 condition values for the header route "beta" on the path "/api" of spec.rules[0] (1 for the host, 2 for the path, 3 for the headers)',
    ],
    [{ host, conditions: [office] }, HEADER, "2 for the action's conditions"],
    [{ host: '*.example.com' }, header('*a*', '?b?*'), '7 wildcards'],
  ])('is too small for %j', ([site, route, message]) => {
    expect(reading(site, route)).toThrow(message);
  });

  test.for<[object, object]>([
    [{}, three],
    [{ host, path: '/' }, three],
    [{ host, pathType: 'Exact' }, three],
    [{ host: '*.example.com' }, header('*a*', '?b?')],
  ])('holds %j', ([site, route]) => {
    expect(reading(site, route)).not.toThrow();
  });

  test('loses a header route that an edit has left no room for', () => {
    const world = new World({ ...setup, steps: [stepOf(three)] }, [ingress({})]);
    world.split(30, three);
    world.edit('a', ({ spec }: any) => Object.assign(spec.rules[0], { host }));
    world.apply({ weight: 10, routes: [three] }, ignore);
    expect([world.as(setup).weights(), world.routes()]).toEqual([[10], []]);
  });

  test.for([
    ['Host', 'a', 'headerName'],
    ['x'.repeat(41), 'a', 'headerName'],
    ['X-Beta', 'a'.repeat(129), 'headerValue'],
  ])('cannot test the header %s', ([headerName, exact, field]) => {
    const steps = [stepOf({ ...HEADER, match: [{ headerName, headerValue: { exact } }] })];
    expect(problemsOf({ ...setup, steps })).toEqual([expect.stringContaining(`match[0].${field}: `)]);
  });
});

describe('a Gateway API route', () => {
  const setup = gatewayWith({ httpRoute: 'a' });
  const rules = (count: number, matches = 1) =>
    many(count, (i) => ({
      matches: many(matches, (j) => ({ path: { value: `/${i}/${j}` } })),
      backendRefs: backends(),
    }));
  const worldOf = (rules: object[], ...steps: object[]) =>
    new World({ ...setup, steps }, [object('HTTPRoute', 'a', { rules })]);
  const methods = { ...MIRROR, match: ['GET', 'PUT', 'POST'].map((exact) => ({ method: { exact } })) };
  const headers = { ...HEADER, match: many(17, (i) => ({ headerName: `h${i}`, headerValue: { exact: 'a' } })) };

  test.for<[string, object[], object[]]>([
    ['18 rules, but takes 16, once each weighted rule has a copy for "beta"; ', rules(9), [stepOf(HEADER)]],
    [
      '18 rules, but takes 16, once each weighted rule has a copy for "beta" and "shadow"',
      rules(6),
      [HEADER, MIRROR].map(stepOf),
    ],
    ['132 matches, but takes 128', rules(2, 33), [stepOf(HEADER)]],
    ['66 matches in one rule, but takes 64', rules(1, 22), [stepOf(methods)]],
    ['17 headers in one match, but takes 16', rules(1), [stepOf(headers)]],
    ['17 backendRefs in spec.rules[0]', rules(1), [experimentStep(...many(15, () => ({ weight: 1 })))]],
  ])('would need %s', ([message, written, steps]) => {
    const world = worldOf(written, ...steps);
    expect(() => world.read()).toThrow(`HTTPRoute "a" would need ${message}`);
    world.apply({ weight: 20, routes: [] }, ignore);
    expect(new Set(world.as(setup).weights())).toEqual(new Set([20]));
  });

  test('can be filled by one managed route after another, and its own copies do not count twice', () => {
    const world = worldOf(rules(8), stepOf(HEADER), { setHeaderRoute: { name: HEADER.name } }, stepOf(MIRROR));
    for (const route of [HEADER, MIRROR]) {
      world.split(0, route);
      expect([world.routes(), world.get('a').spec.rules.length]).toEqual([[route.name], 16]);
    }
  });

  test('loses a header route that an edit has left no room for', () => {
    const world = worldOf(rules(6), stepOf(HEADER));
    world.split(30, HEADER);
    world.edit('a', ({ spec }: any) => spec.rules.push(...rules(9).slice(6)));
    world.apply({ weight: 10, routes: [HEADER] }, ignore);
    expect([world.as(setup).routes(), world.get('a').spec.rules.length]).toEqual([[], 9]);
  });
});
