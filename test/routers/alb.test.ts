import { expect, test } from 'vitest';
import { HEADER, object, problemsOf, stepOf, World } from './harness.ts';
import { action, ingress, path } from './variants.ts';

const P = 'alb.ingress.kubernetes.io';
const ROOT = `${P}/actions.root`;
const MANAGED = 'rollouts.argoproj.io/managed-alb-annotations';
const albWith = (settings = {}, rest = {}) => ({
  trafficRouting: { alb: { ingress: 'a', servicePort: 80, rootService: 'root', ...settings }, ...rest },
});
const worldOf = (annotations = {}, setup: any = albWith()) =>
  new World(setup, [ingress('a', [path('/x', 'other'), action('/', 'root')], { annotations })]);
const forward = (...targetGroups: any[]) =>
  JSON.stringify({ type: 'forward', forwardConfig: { targetGroups } }, null, 2);
const group = (serviceName: string, weight?: number) => ({ serviceName, servicePort: 80, weight });
const groupsOf = (world: World) => JSON.parse(world.get('a').metadata.annotations[ROOT]).ForwardConfig.TargetGroups;

test('writes the action as Argo Rollouts does', () => {
  const world = worldOf({}, albWith({ stickinessConfig: { enabled: true, durationSeconds: 60 } }));
  world.split(10);
  expect(world.get('a').metadata.annotations).toEqual({
    [ROOT]:
      '{"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"canary","ServicePort":"80","Weight":10},' +
      '{"ServiceName":"stable","ServicePort":"80","Weight":90}],' +
      '"TargetGroupStickinessConfig":{"Enabled":true,"DurationSeconds":60}}}',
    [MANAGED]: `{"web":["${ROOT}"]}`,
  });
  world.as(albWith({ servicePort: 81, stickinessConfig: { enabled: true, durationSeconds: 60 } })).split(10);
  expect(groupsOf(world)[0].ServicePort).toBe('81');
  world.as(albWith({ servicePort: 81, stickinessConfig: { enabled: false, durationSeconds: 0 } })).split(10);
  expect(world.get('a').metadata.annotations[ROOT]).not.toContain('Stickiness');
});

test.each([
  [undefined, 0],
  ['{"type":"fixed-response"}', 0],
  [forward(group('canary')), 100],
  [forward(group('stable')), 0],
  [forward(group('stable', 0), group('canary', 0)), 0],
  [forward(group('stable', 3), group('other', 50), group('canary', 1)), 25],
])('the action %j reads as %s', (text, expected) => {
  expect(worldOf({ [ROOT]: text }).weights()).toEqual([expected]);
});

test("keeps a third party's target group, but not a placeholder or a leftover", () => {
  const shared = worldOf({
    [ROOT]: forward(group('stable', 80), { targetGroupARN: 'arn', weight: 20 }, group('old', 0)),
  });
  expect([shared.split(10), shared.split(10)]).toEqual([1, 0]);
  expect(groupsOf(shared).slice(1)).toEqual([
    { targetGroupARN: 'arn', Weight: 20 },
    { ServiceName: 'stable', ServicePort: '80', Weight: 90 },
  ]);
  const placeholder = worldOf({ [ROOT]: forward(group('root', 100)) });
  placeholder.split(0);
  expect(groupsOf(placeholder).map((each: any) => each.ServiceName)).toEqual(['canary', 'stable']);
});

test('writes nothing for an action that is right in another spelling, or when pingPong swaps the backends', () => {
  const world = worldOf({
    [ROOT]: forward(group('stable', 0), group('canary', 100)),
    [MANAGED]: `{ "web": ["${ROOT}"] }`,
  });
  expect(world.split(100)).toBe(0);
  expect(world.as({ ...albWith(), pingPong: true, services: { stable: 'canary', canary: 'stable' } }).split(0)).toBe(0);
});

test("a header route copies the weighted path and the action's conditions", () => {
  const office = { field: 'source-ip', sourceIpConfig: { values: ['192.0.2.0/24'] } };
  const world = worldOf({ [`${P}/conditions.root`]: JSON.stringify([office]) });
  // With a host too, these would be more values than a listener rule holds.
  world.edit('a', ({ spec }: any) => delete spec.rules[0].host);
  const match = ['A:1', 'B:2', 'A:3'].map(([headerName, , exact]) => ({ headerName, headerValue: { exact } }));
  world.split(0, { ...HEADER, match });
  const { metadata, spec } = world.get('a');
  expect(spec.rules[0].http.paths).toEqual([path('/x', 'other'), action('/', 'beta'), action('/', 'root')]);
  expect(JSON.parse(metadata.annotations[`${P}/conditions.beta`])).toEqual([
    { field: 'http-header', httpHeaderConfig: { httpHeaderName: 'A', values: ['1', '3'] } },
    { field: 'http-header', httpHeaderConfig: { httpHeaderName: 'B', values: ['2'] } },
    office,
  ]);
  expect(metadata.annotations[`${P}/actions.beta`]).toBe(
    '{"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"canary","ServicePort":"80","Weight":100}]}}',
  );
  expect(JSON.parse(metadata.annotations[MANAGED])).toEqual({
    web: [ROOT, `${P}/actions.beta`, `${P}/conditions.beta`],
  });
});

test("a header route has the action's transforms, follows them, and takes them away with it", () => {
  const rewrite = (replace: string) =>
    JSON.stringify([{ type: 'url-rewrite', urlRewriteConfig: { rewrites: [{ regex: '^/shop/(.*)', replace }] } }]);
  const world = worldOf({ [`${P}/transforms.root`]: rewrite('/$1') });
  const annotations = () => world.get('a').metadata.annotations;
  expect([world.split(0, HEADER), world.split(0, HEADER)]).toEqual([1, 0]);
  expect(annotations()[`${P}/transforms.beta`]).toBe(rewrite('/$1'));
  world.edit('a', ({ metadata }) =>
    Object.assign(metadata.annotations, { [`${P}/transforms.root`]: rewrite('/v2/$1') }),
  );
  world.split(0, HEADER);
  expect(annotations()[`${P}/transforms.beta`]).toBe(rewrite('/v2/$1'));
  world.split(0);
  expect(Object.keys(annotations()).sort()).toEqual([ROOT, `${P}/transforms.root`, MANAGED]);
});

test("transforms that the Ingress's author has given a header route stay", () => {
  const own = { [`${P}/transforms.root`]: '[{"type":"url-rewrite"}]', [`${P}/transforms.beta`]: '[]' };
  const world = worldOf(own);
  for (const routes of [[HEADER], []]) {
    world.split(0, ...routes);
    expect(world.get('a').metadata.annotations).toMatchObject(own);
  }
});

test('two Rollouts on one Ingress come to rest, unless their routes share a name', () => {
  const world = new World(albWith(), [ingress('a', [action('/api', 'api'), action('/', 'root')])]);
  const api = { ...albWith({ rootService: 'api' }, { managedRoutes: [{ name: 'next' }] }), name: 'api' };
  const both = () => world.as(albWith()).split(10, HEADER) + world.as(api).split(20, { ...HEADER, name: 'next' });
  expect([both(), both()]).toEqual([2, 0]);
  expect(() => world.as({ ...albWith({ rootService: 'api' }), name: 'api' }).read()).toThrow('of the Rollout "web"');
});

test('asks the load balancer only when told to, once there is something to ask', () => {
  const world = worldOf();
  const confirmed = () => world.read().splitters[0]?.confirmed;
  expect(confirmed()).toBeUndefined();
  world.as({ ...albWith(), verifyWeights: true }).split(10);
  expect(confirmed()).toBe(false);
  world.edit('a', (each) => (each.status = { loadBalancer: { ingress: [{ hostname: 'lb.example.com' }] } }));
  const targetGroups = [
    { service: 'stable', resource: 'shop/a-stable:80', weight: 90 },
    { service: 'canary', resource: 'shop/a-canary:80', weight: 10 },
  ];
  expect(confirmed()).toEqual({ type: 'alb', question: { hostname: 'lb.example.com', targetGroups } });
});

test('weights a default backend, which can have no header route', () => {
  const found = [object('Ingress', 'a', { defaultBackend: action('/', 'root').backend })];
  expect(new World(albWith(), found).split(10)).toBe(1);
  expect(() => new World({ ...albWith(), steps: [stepOf(HEADER)] }, found).read()).toThrow('has no path to the action');
});

test('refuses an Ingress that ignores the action, or has annotations that cannot be read', () => {
  expect(() => new World(albWith(), [ingress('a', [path('/', 'root')])]).read()).toThrow(
    'the port name use-annotation',
  );
  for (const key of [ROOT, MANAGED]) {
    expect(() => worldOf({ [key]: '{' }).read()).toThrow(`Ingress "a" has an annotation ${key} that is not JSON`);
  }
});

const withHeader = (changes: any) => ({ ...albWith(), steps: [stepOf({ ...HEADER, ...changes })] });

test.each([
  [albWith({ ingress: undefined }), 'alb: names no object'],
  [albWith({ servicePort: 0 }), 'alb.servicePort: is 0'],
  [albWith({ stickinessConfig: { enabled: true, durationSeconds: 0 } }), 'alb.stickinessConfig.durationSeconds: is 0'],
  [albWith({ rootService: 'a'.repeat(56) }), 'alb.rootService: gives the action the invalid name'],
  [{ ...albWith({ rootService: undefined }), pingPong: true }, 'alb.rootService: is missing'],
  [albWith({}, { maxTrafficWeight: 200 }), 'trafficRouting.maxTrafficWeight: is 200'],
  [albWith({ rootService: 'shadow' }), 'trafficRouting.managedRoutes[1].name: is also the name'],
  [withHeader({ name: 'a.b' }), 'steps[0].setHeaderRoute.name: '],
  [withHeader({ match: [{ headerName: 'A', headerValue: { prefix: 'a' } }] }), 'match[0].headerValue: cannot be'],
  [withHeader({ match: Array(4).fill(HEADER.match?.[0]) }), 'setHeaderRoute.match: has more entries'],
])('check refuses %j', (setup, problem) => {
  expect(problemsOf(setup)).toEqual([expect.stringContaining(problem)]);
});
