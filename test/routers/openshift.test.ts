import { expect, test } from 'vitest';
import { experimentStep, object, problemsOf, World } from './harness.ts';
import { openshiftWith, toService } from './variants.ts';

const setup = openshiftWith({ routes: ['shop/web'] });
const route = (to: object, ...alternateBackends: object[]) => object('Route', 'web', { to, alternateBackends });
const others = (count: number) => Array.from({ length: count }, (_, index) => toService(`other-${index}`, 5));
const experimentOf = (count: number) => [experimentStep(...Array(count).fill({ weight: 5 }))];

test("adds the canary once it has weight, and keeps the user's backends", () => {
  const world = new World(setup, [route(toService('stable'), ...others(2))]);
  expect([world.weights(), world.split(0)]).toEqual([[0], 0]);
  world.split(30);
  expect(world.get('web').spec).toEqual(route(toService('stable', 70), ...others(2), toService('canary', 30)).spec);
});

test('an absent weight is 100', () => {
  expect(new World(setup, [route(toService('stable'), toService('canary', 25))]).weights()).toEqual([20]);
});

test('refuses a Route that leads elsewhere, or that has no room for the canary or an experiment', () => {
  const reading =
    (given: object, steps: any[] = []) =>
    () =>
      new World({ ...setup, steps }, [given]).read();
  expect(reading(route(toService('other')))).toThrow('Route "web" does not lead to the Service "stable"; ');
  expect(reading(route(toService('stable'), ...others(3)))).toThrow('would need 5 backends');
  expect(reading(route(toService('stable'), ...others(1)), experimentOf(2))).toThrow('would need 5 backends');
  expect(reading(route(toService('stable'), ...others(1)), experimentOf(1))).not.toThrow();
  expect(problemsOf({ ...setup, steps: experimentOf(3) })).toEqual([
    expect.stringMatching(/templates\[2\]\.weight: needs a fifth/),
  ]);
});

test.for<[unknown, string]>([
  [{}, 'routes: is missing'],
  [null, 'a map'],
  [{ routes: [] }, 'routes: is empty'],
  [{ routes: ['web', 'shop/web'] }, 'routes[1]: repeats'],
  [{ routes: ['other/web'] }, 'routes[0]: is "other/web", but a Route reaches only its own'],
  [{ route: ['web'] }, 'routes: is missing'],
])('refuses the settings %j', ([config, message]) => {
  expect(problemsOf(openshiftWith(config))).toEqual([expect.stringContaining(message)]);
});
