import { describe, expect, test } from 'vitest';
import { object, problemsOf, World } from './harness.ts';
import { contourWith } from './variants.ts';

const setup = contourWith({ httpProxies: ['a'] });
const to = (name: string, weight?: number, mirror?: true) => ({ name, port: 80, weight, mirror });
const proxy = (...routes: object[][]) =>
  object('HTTPProxy', 'a', { routes: routes.map((services) => ({ services })) }, { generation: 3 });
const worldOf = (...routes: object[][]) => new World(setup, [proxy(...routes)]);
const weightsIn = (world: World) =>
  world.get('a').spec.routes.map(({ services }: any) => services.map(({ weight }: any) => weight));

describe('weights', () => {
  test.for<[string, object[], number]>([
    ['one that is absent is 0', [to('stable', 7), to('canary')], 0],
    ['none at all is an even split', [to('stable'), to('canary')], 50],
    ['so is 0 for all', [to('stable', 0), to('canary', 0)], 50],
    ["a mirror's is no part of the split", [to('stable'), to('canary'), to('audit', 5, true)], 50],
    ['they are relative', [to('stable', 3), to('canary', 1), to('other', 50)], 25],
  ])('%s', ([, services, expected]) => {
    expect(worldOf(services).weights()).toEqual([expected]);
  });

  test("the author's numbers stay while they mean the split", () => {
    const world = worldOf([to('stable', 1), to('canary')], [to('stable', 3), to('canary', 0), to('other', 1)]);
    expect(world.split(0)).toBe(0);
  });

  test('a third Service keeps its percentage, also one that it had by default, and a mirror its own', () => {
    const world = worldOf(
      [to('stable', 80), to('other', 20), to('canary')],
      [to('stable'), to('canary'), to('other'), to('another')],
      [to('canary', 5, true), to('stable'), to('canary')],
    );
    world.split(10);
    expect(weightsIn(world)).toEqual([
      [72, 20, 8],
      [45, 5, 25, 25],
      [5, 90, 10],
    ]);
  });

  test('a route without the canary is left alone, and is named if it reaches the stable', () => {
    const alone = [
      [to('stable')],
      [to('stable'), to('canary', 5, true)],
      [to('stable'), to('other', 1)],
      [to('canary')],
    ];
    const world = worldOf([to('stable'), to('canary')], ...alone);
    world.split(30);
    expect(world.get('a').spec.routes.slice(1)).toEqual(proxy(...alone).spec.routes);
    expect(world.read().stableOnlyRules).toEqual([
      'spec.routes[1] of HTTPProxy "a"',
      'spec.routes[2] of HTTPProxy "a"',
    ]);
  });

  test('an HTTPProxy that divides nothing is refused', () => {
    expect(() => worldOf([to('stable'), to('canary', 5, true)]).read()).toThrow('has no route that lists both');
  });
});

const valid = (status: string, observedGeneration: number, ...errors: object[]) => ({
  conditions: [{ type: 'Valid', status, observedGeneration, reason: 'ErrorPresent', errors }],
});
const missing = { type: 'ServiceError', reason: 'ServiceUnresolvedReference', message: 'service "canary" not found' };
const orphaned = { type: 'Orphaned', reason: 'Orphaned', message: 'not part of a delegation chain' };

test.for<[string, object | undefined, number, boolean | undefined, RegExp?]>([
  ['says nothing', undefined, 10, undefined],
  ['has not taken it up', { currentStatus: 'NotReconciled' }, 10, false],
  ['has an earlier version', valid('True', 2), 10, false],
  ['turned an earlier version down', valid('False', 2, orphaned), 10, false],
  ['has it', valid('True', 3), 10, true],
  ['serves none of it', valid('False', 3, missing, orphaned), 0, false, /Valid=False \(Orphaned\): not part of/],
  ['lacks a Service while the canary has weight', valid('False', 3, missing), 10, false, /"canary" not found/],
  ['lacks a Service while the canary has none', valid('False', 3, missing), 0, true],
])('Contour %s', ([, status, weight, confirmed, rejection]) => {
  const world = new World(setup, [{ ...proxy([to('stable', 100 - weight), to('canary', weight)]), status }]);
  const [splitter] = world.read().splitters;
  expect([splitter?.confirmed, splitter?.rejection]).toEqual([
    confirmed,
    rejection && expect.stringMatching(rejection),
  ]);
});

test.for<[object, string]>([
  [contourWith({ httpProxy: 'a' }), 'contour.httpProxies: is missing'],
  [contourWith({ httpProxies: [] }), 'httpProxies: is empty'],
  [{ ...setup, pingPong: true }, 'pingPong: does not work with Contour'],
])('refuses %j', ([settings, message]) => {
  expect(problemsOf(settings as any)).toEqual([expect.stringContaining(message)]);
});
