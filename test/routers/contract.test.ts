// Every built-in router under the shared suite, and under random splits.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { routerCases } from '../../src/plugins/testing/router-cases.ts';
import { ROUTERS, routersOf } from '../../src/routers/built-in/index.ts';
import { ARMS, kindAndName, routerOf, World } from './harness.ts';
import { routesOf, VARIANTS } from './variants.ts';

const RANDOM = { seed: 7, numRuns: 40 };

/** Every innermost object with "foreign" in a field. */
function foreignParts(value: any): any[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = Object.entries(value).filter(([, each]) => each === 'foreign');
  if (own.length === 0) return Object.values(value).flatMap(foreignParts);
  return ['name', 'subset', 'host'].includes(own[0]?.[0] as string) ? [value] : own;
}

test('every router has a variant, and routers are found together', () => {
  expect(new Set(VARIANTS.flatMap(({ setup }) => routersOf(setup.trafficRouting)))).toEqual(new Set(ROUTERS));
  const configs = VARIANTS.map(({ setup }) => setup.trafficRouting);
  const plugins = Object.assign({}, ...configs.map((config) => config.plugins));
  expect(routersOf(Object.assign({}, ...configs, { plugins }))).toEqual(ROUTERS);
  expect(routersOf({ appMesh: {}, plugins: { 'example/other': {} } })).toEqual([]);
});

describe.each(VARIANTS)('$name', (variant) => {
  const { setup, objects } = variant;
  const routes = routesOf(variant);
  const total = setup.trafficRouting.maxTrafficWeight ?? 100;
  const start = () => new World(setup, objects);
  const splits = fc.array(fc.tuple(fc.integer({ min: 0, max: total }), fc.shuffledSubarray(routes)), { maxLength: 6 });

  const { noArms, needsNothing } = variant;
  const contract = { router: routerOf(setup), setup, objects, routes, arms: !noArms, needsNothing: !!needsNothing };
  for (const { name, run } of routerCases(contract)) test(name, run);

  test('after any splits has the last, writes no more, and has left alone what is not its own', () => {
    const property = fc.property(splits, (sequence) => {
      const world = start();
      for (const [weight, wanted] of sequence) {
        world.split(weight, ...wanted);
        expect(new Set(world.weights())).toEqual(new Set([weight]));
        expect(world.routes()).toEqual(wanted.map(({ name }) => name).sort());
        for (const { object, withSplit } of world.read().splitters) {
          expect(withSplit({ weight, routes: wanted })).toStrictEqual(object);
        }
        for (const original of objects) {
          expect(foreignParts(world.get(kindAndName(original)))).toEqual(
            expect.arrayContaining(foreignParts(original)),
          );
        }
      }
    });
    fc.assert(property, RANDOM);
  });

  describe.skipIf(variant.noArms)("with an experiment's backends", () => {
    const withExperiment = () => new World({ ...setup, arms: ARMS }, objects);
    const third = fc.integer({ min: 0, max: Math.floor(total / 3) });
    const arms = fc.record({ 'trial-a': third, 'trial-b': third }, { requiredKeys: [], noNullPrototype: true });
    const sequences = fc.array(fc.record({ weight: third, arms, routes: fc.shuffledSubarray(routes) }), {
      maxLength: 4,
    });

    test('after any splits has the last, writes no more, and in the end leaves no trace', () => {
      const untouched = start();
      for (const weight of [total, 0]) untouched.split(weight);
      const property = fc.property(sequences, (sequence) => {
        const world = withExperiment();
        for (const split of sequence) {
          world.apply(split);
          for (const { weights, arms = {}, object, withSplit } of world.read().splitters) {
            expect([new Set(weights), arms]).toEqual([new Set([split.weight]), split.arms]);
            expect(withSplit(split)).toStrictEqual(object);
          }
        }
        for (const weight of [total, 0]) world.split(weight);
        expect(world.all()).toEqual(untouched.all());
      });
      fc.assert(property, { ...RANDOM, numRuns: 15 });
    });
  });
});
