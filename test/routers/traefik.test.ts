import { expect, test } from 'vitest';
import { object, problemsOf, World } from './harness.ts';

const setup = { trafficRouting: { traefik: { weightedTraefikServiceName: 'a' } } };
const worldOf = (...services: any[]) => new World(setup, [object('TraefikService', 'a', { weighted: { services } })]);

test.each([
  [undefined, undefined, 50],
  [3, undefined, 25],
  [undefined, 0, 0],
  [0, 7, 100],
  [2, 1, 100 / 3],
  [0, 0, 0],
])('weights of %s and %s read as %s', (stable, canary, expected) => {
  const others = { name: 'other', weight: 50 };
  const world = worldOf({ name: 'stable', weight: stable }, others, { name: 'canary', weight: canary });
  expect(world.weights()).toEqual([expected]);
});

test('writes the two weights and nothing else', () => {
  const elsewhere = { name: 'canary', namespace: 'other', weight: 5 };
  const world = worldOf({ name: 'stable', port: 80 }, elsewhere, { name: 'canary', port: 80 });
  world.split(30);
  const services = [{ name: 'stable', port: 80, weight: 70 }, elsewhere, { name: 'canary', port: 80, weight: 30 }];
  expect(world.get('a')).toEqual(object('TraefikService', 'a', { weighted: { services } }, { namespace: 'shop' }));
});

test('leaves a split that is right in other units, but not one that serves nobody', () => {
  expect(worldOf({ name: 'stable', weight: 3 }, { name: 'canary' }).split(25)).toBe(0);
  const dead = worldOf({ name: 'stable', weight: 0 }, { name: 'canary', weight: 0 });
  dead.split(0);
  expect(dead.get('a').spec.weighted.services[0].weight).toBe(100);
});

test.each([
  [[{ name: 'stable' }], 'does not list both "stable" and "canary"; add them to spec.weighted.services'],
  [[{ name: 'stable' }, { name: 'canary' }, { name: 'canary' }], 'lists the canary destination twice'],
  [[{ name: 'stable', weight: '1' }], 'is malformed: spec.weighted.services[0].weight: is a string, not a number'],
])('refuses %j', (services, message) => {
  expect(() => worldOf(...services).read()).toThrow(`TraefikService "a" ${message}`);
});

test('refuses settings that it cannot honour', () => {
  const trafficRouting = { traefik: { weightedTraefikServiceName: '../a' }, maxTrafficWeight: 1000 };
  expect(problemsOf({ trafficRouting, pingPong: true }).map((problem) => problem.split(':')[0])).toEqual([
    'trafficRouting.traefik.weightedTraefikServiceName',
    'pingPong',
    'trafficRouting.maxTrafficWeight',
  ]);
});
