import { expect, test } from 'vitest';
import { HEADER, problemsOf, stepOf, World } from './harness.ts';
import { ingress, path } from './variants.ts';

const P = 'nginx.ingress.kubernetes.io';
const CANARY = 'web-a-canary';
const nginxWith = (settings = {}, rest = {}) => ({
  trafficRouting: { nginx: { stableIngress: 'a', ...settings }, ...rest },
});
const headerWith = (headerValue: any, headerName = 'X-Beta') => ({ ...HEADER, match: [{ headerName, headerValue }] });

function started(setup = nginxWith()) {
  const world = new World(setup, [ingress('a', [path('/', 'stable')])]);
  world.split(30);
  return world;
}

test("creates the canary Ingress from the stable one's paths to the stable Service", () => {
  const annotations = { 'kubernetes.io/ingress.class': 'nginx', [`${P}/rewrite-target`]: '/' };
  const tls = [{ hosts: ['a.example.com'], secretName: 'a' }];
  const stable = ingress('a', [path('/x', 'other'), path('/', 'stable', { name: 'http' })], { annotations }, { tls });
  stable.spec.rules.push({ host: 'bare.example.com' }, { http: { paths: [path('/', 'other')] } });
  const world = new World(nginxWith(), [stable]);
  expect(world.read().splitters).toMatchObject([{ object: undefined, weights: [0], routes: [] }]);
  expect(world.split(30)).toBe(1);
  const owner = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'web', uid: 'uid-web' };
  expect(world.get(CANARY)).toEqual({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: {
      name: CANARY,
      namespace: 'shop',
      ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }],
      annotations: { 'kubernetes.io/ingress.class': 'nginx', [`${P}/canary`]: 'true', [`${P}/canary-weight`]: '30' },
    },
    spec: { tls, rules: [{ host: 'a.example.com', http: { paths: [path('/', 'canary', { name: 'http' })] } }] },
  });
});

test('shortens a long name as Argo Rollouts does', () => {
  const { ref } = new World(nginxWith({ stableIngress: 'a'.repeat(253) })).read().splitters[0] as any;
  expect(ref.name).toBe(`web-${'a'.repeat(242)}-canary`);
});

test('follows the stable Ingress', () => {
  const world = started();
  world.put(ingress('a', [path('/new', 'stable')], {}, { ingressClassName: 'inner', tls: [{ secretName: 'a' }] }));
  world.split(30);
  expect(world.get(CANARY).spec).toEqual(
    ingress('a', [path('/new', 'canary')], {}, { ingressClassName: 'inner', tls: [{ secretName: 'a' }] }).spec,
  );
  world.put(ingress('a', [path('/', 'stable')], { annotations: { 'kubernetes.io/ingress.class': 'nginx' } }));
  world.split(30);
  expect(world.get(CANARY).spec).toEqual(ingress('a', [path('/', 'canary')]).spec);
});

test("adds the Rollout's annotations, removes them with their settings, and keeps other people's", () => {
  const settings = {
    annotationPrefix: 'example.org',
    additionalIngressAnnotations: { one: '1', 'example.org/two': '2', three: 'loses', 'canary-weight': '99' },
    canaryIngressAnnotations: { 'example.org/three': '3' },
  };
  const world = started(nginxWith(settings, { maxTrafficWeight: 1000 }));
  expect(world.get(CANARY).metadata.annotations).toEqual({
    'example.org/one': '1',
    'example.org/two': '2',
    'example.org/three': '3',
    'example.org/canary': 'true',
    'example.org/canary-weight': '30',
    'example.org/canary-weight-total': '1000',
    'serin.dev/managed-annotations': expect.any(String),
  });
  world.edit(CANARY, ({ metadata }) => (metadata.annotations[`${P}/ssl-redirect`] = 'true'));
  world.as(nginxWith()).split(30);
  expect(world.get(CANARY).metadata.annotations).toEqual({
    [`${P}/canary`]: 'true',
    [`${P}/canary-weight`]: '30',
    [`${P}/ssl-redirect`]: 'true',
  });
});

test.each([
  [{ canary: 'false' }, 0],
  [{ canary: 'True' }, 30],
  [{ 'canary-weight': undefined }, 0],
  [{ 'canary-weight': 'half' }, 0],
  [{ 'canary-weight': '250' }, 100],
  [{ 'canary-weight-total': '1000' }, 3],
  [{ 'canary-weight-total': '60' }, 30],
])('a weight of 30 edited with %j reads as %s, and is repaired', (changes, expected) => {
  const world = started();
  const before = world.get(CANARY);
  world.edit(CANARY, ({ metadata }) => {
    for (const [key, value] of Object.entries(changes)) metadata.annotations[`${P}/${key}`] = value;
  });
  expect(world.weights()).toEqual([expected]);
  world.split(30);
  expect(world.get(CANARY)).toEqual(before);
});

test.each([
  [{ exact: 'yes' }, 'value', 'yes'],
  [{ prefix: 'v1.' }, 'pattern', '^v1\\..*'],
  [{ regex: '^(a|b)$' }, 'pattern', '^(a|b)$'],
])('routes by the header value %j', (value, form, expected) => {
  const world = started();
  expect(problemsOf({ ...nginxWith(), steps: [stepOf(headerWith(value))] })).toEqual([]);
  world.split(30, HEADER);
  world.split(30, headerWith(value));
  expect(world.get(CANARY).metadata.annotations).toEqual({
    [`${P}/canary`]: 'true',
    [`${P}/canary-weight`]: '30',
    [`${P}/canary-by-header`]: 'X-Beta',
    [`${P}/canary-by-header-${form}`]: expected,
    'serin.dev/header-route': 'beta',
  });
});

test('a standing canary-by-header is no managed route', () => {
  const world = started(nginxWith({ additionalIngressAnnotations: { 'canary-by-header': 'X-Canary' } }));
  expect([world.routes(), world.get(CANARY).metadata.annotations[`${P}/canary-by-header`]]).toEqual([[], 'X-Canary']);
});

test('refuses Ingresses that are not what it needs', () => {
  const world = started();
  world.edit(CANARY, ({ metadata }) => Object.assign(metadata.ownerReferences[0], { name: 'other', uid: 'other' }));
  expect(() => world.read()).toThrow(
    `Ingress "${CANARY}" has the name of the canary Ingress but belongs to another Rollout`,
  );
  world.edit(CANARY, ({ metadata }) => delete metadata.ownerReferences);
  expect(() => world.read()).toThrow('but was not made by this Rollout; delete or rename it');
  world.put(ingress('a', [path('/', 'other')]));
  expect(() => world.read()).toThrow('Ingress "a" has no path to the Service "stable"');
});

const withSteps = (...routes: any[]) => ({ ...nginxWith(), steps: routes.map(stepOf) });
const second = { ...HEADER, name: 'shadow' };

test('check accepts header routes that take turns', () => {
  expect(problemsOf(withSteps(HEADER, HEADER, { type: 'header', name: 'beta' }, second))).toEqual([]);
});

test.each([
  [nginxWith({ stableIngress: undefined }), 'nginx: names no object'],
  [nginxWith({ stableIngresses: ['b'] }), 'nginx: has both'],
  [nginxWith({ annotationPrefix: 'a/b' }), 'nginx.annotationPrefix: '],
  [nginxWith({ additionalIngressAnnotations: { 'a/b': '' } }), 'not a valid annotation'],
  [nginxWith({ additionalIngressAnnotations: { 'canary-weight-total': '1000' } }), 'use maxTrafficWeight'],
  [nginxWith({ canaryIngressAnnotations: { 'serin.dev/traffic': '' } }), "which is Serin's own"],
  [nginxWith({}, { maxTrafficWeight: 10 }), 'maxTrafficWeight: is 10, which NGINX would take as 100'],
  [{ ...nginxWith(), pingPong: true }, 'pingPong: '],
  [withSteps(HEADER, second), 'steps[1].setHeaderRoute: adds a second header route'],
  [withSteps({ ...HEADER, match: [HEADER.match?.[0], HEADER.match?.[0]] }), 'steps[0].setHeaderRoute.match: has 2'],
  [withSteps(headerWith({ exact: 'a;b' })), 'match[0].headerValue: has a character'],
  [withSteps(headerWith({ regex: 'a b' })), 'match[0].headerValue: has a character'],
  [withSteps(headerWith({ exact: 'a' }, 'X Beta')), 'match[0].headerName: '],
  [
    { ...withSteps(HEADER), ...nginxWith({ additionalIngressAnnotations: { 'canary-by-header': 'X' } }) },
    'already set',
  ],
])('check refuses %j', (setup, problem) => {
  expect(problemsOf(setup)).toEqual([expect.stringContaining(problem)]);
});
