// What routers say beside weights: rejections, rules that lead only to the stable backend, and the labels of subsets.
import { describe, expect, test } from 'vitest';
import { POD_HASH } from '../../src/api/labels.ts';
import { HEADER, World } from './harness.ts';
import { action, apisixRule, backends, hosts, path, routesOf, VARIANTS, type Variant } from './variants.ts';

const SUBSETS = 'Istio subsets, with an additional one';

function worldOf(name: string): World {
  const { setup, objects } = VARIANTS.find((each) => each.name === name) as Variant;
  return new World(setup, objects);
}

/** Of the first splitter, when the object `a` is at generation 3 and has this status. */
function verdict(world: World, status: unknown, name = 'a') {
  world.edit(name, (each) => Object.assign(each, { status, metadata: { ...each.metadata, generation: 3 } }));
  const [{ confirmed, rejection }] = world.read().splitters;
  return [confirmed, rejection];
}

const condition = (type: string, status: string, observedGeneration?: number, message = 'because') => ({
  type,
  status,
  observedGeneration,
  reason: 'Why',
  message,
});

describe.each(VARIANTS)('$name', (variant) => {
  test('takes nothing that it writes for a rejection or a rule to the stable alone', () => {
    const world = new World(variant.setup, variant.objects);
    const before = world.read().stableOnlyRules?.length;
    for (const weight of [30, 0]) {
      world.split(weight, ...routesOf(variant));
      const { splitters, stableOnlyRules } = world.read();
      expect([splitters.flatMap(({ rejection }) => rejection ?? []), stableOnlyRules?.length]).toEqual([[], before]);
    }
    // APISIX's variant has a rule with both Services that the Rollout does not name.
    expect(before ?? 0).toBe(variant.name === 'APISIX' ? 1 : 0);
  });

  test.for(['junk', { parents: 1, ingress: [1], conditions: {}, state: [] }])('passes over the status %j', (status) => {
    const world = new World(variant.setup, variant.objects);
    expect(verdict(world, status, variant.objects[0].metadata.name)).toEqual([undefined, undefined]);
  });
});

describe('a Gateway', () => {
  const parent = (name: string, ...conditions: object[]) => ({ parentRef: { name }, conditions });
  const accepts = condition('Accepted', 'True', 3);
  const refused = [false, 'Gateway "b" reports Accepted=False (Why): because'];

  test.for<[string, object[], unknown[]]>([
    ['rejects the route', [parent('b', condition('Accepted', 'False', 3))], refused],
    [
      'rejects it while another accepts it',
      [parent('a', accepts), parent('b', condition('Accepted', 'False', 3))],
      refused,
    ],
    ['rejects it and names no generation', [parent('b', condition('Accepted', 'False'))], refused],
    ['rejected an earlier state', [parent('b', condition('Accepted', 'False', 2))], [false, undefined]],
    [
      'is gone and left a rejection',
      [
        parent('a', accepts),
        parent('b', condition('Accepted', 'False', 2)),
        parent('c', condition('Accepted', 'False')),
      ],
      [true, undefined],
    ],
    ['has yet to decide', [parent('b', condition('Accepted', 'Unknown', 3))], [false, undefined]],
    [
      'falls back to an earlier state',
      [parent('b', condition('Accepted', 'True', 2), condition('PartiallyInvalid', 'True', 3, 'Fall Back: no'))],
      [false, 'Gateway "b" reports PartiallyInvalid=True (Why): Fall Back: no'],
    ],
  ])('that %s', ([, parents, expected]) => expect(verdict(worldOf('HTTPRoute'), { parents })).toEqual(expected));

  test.for([condition('ResolvedRefs', 'False', 3), condition('PartiallyInvalid', 'True', 3, 'Dropped Rule 1')])(
    'with $type=$status confirms a retreat, but no traffic to the canary',
    (partly) => {
      const world = worldOf('HTTPRoute');
      const status = { parents: [parent('b', accepts, partly)] };
      world.split(10);
      expect(verdict(world, status)).toEqual([false, expect.stringContaining(partly.type)]);
      world.split(0, HEADER);
      expect(verdict(world, status)).toEqual([false, expect.stringContaining(partly.type)]);
      world.split(0);
      expect(verdict(world, status)).toEqual([true, undefined]);
    },
  );

  test('is quoted in one short line', () => {
    const parents = [parent('b', condition('Accepted', 'False', 3, 'a\n\u001b'.repeat(10_000)))];
    expect(verdict(worldOf('HTTPRoute'), { parents })[1]).toMatch(/^[ -~]{299}…$/);
  });
});

const admitted = (routerName: string, status: string) => ({ routerName, conditions: [condition('Admitted', status)] });

test.for<[string, object, string | undefined]>([
  ['OpenShift', { ingress: [admitted('edge', 'False')] }, 'the router "edge" reports Admitted=False (Why): because'],
  ['OpenShift', { ingress: [admitted('edge', 'False'), admitted('inner', 'True')] }, undefined],
  [
    'APISIX',
    { conditions: [condition('ResourcesAvailable', 'False', 3)] },
    'APISIX reports ResourcesAvailable=False (Why): because',
  ],
  ['APISIX', { conditions: [condition('Accepted', 'False', 3)] }, 'APISIX reports Accepted=False (Why): because'],
  ['APISIX', { conditions: [condition('Accepted', 'False', 2)] }, undefined],
  ['APISIX', { conditions: [condition('Accepted', 'True', 3)] }, undefined],
  ['Ambassador', { state: 'Inactive', reason: 'no resolver' }, 'Mapping "a" is Inactive: no resolver'],
  ['Ambassador', { state: 'Running' }, undefined],
  ['Istio hosts', { conditions: [condition('PassedAnalysis', 'False')] }, undefined],
])('%s with the status %j is rejected: %s', ([name, status, words]) => {
  expect(verdict(worldOf(name), status)).toEqual([words && false, words]);
});

const to = (host: string, subset?: string) => ({ route: [{ destination: { host, subset } }] });
const forwardTo = (ServiceName: string, Weight?: number) =>
  JSON.stringify({ type: 'forward', forwardConfig: { targetGroups: [{ ServiceName, Weight }] } });

test.for<[string, (object: any) => unknown, string[]]>([
  [
    'HTTPRoute',
    ({ spec }) =>
      spec.rules.push(
        { backendRefs: [{ name: 'stable' }] },
        { backendRefs: [{ name: 'stable', weight: 0 }, { name: 'other' }] },
        { backendRefs: [{ name: 'stable', namespace: 'other' }] },
        { backendRefs: [{ name: 'stable' }, { name: 'other' }] },
        { backendRefs: backends().slice(1) },
      ),
    ['spec.rules[3] of HTTPRoute "a"', 'spec.rules[6] of HTTPRoute "a"'],
  ],
  [
    'Istio hosts',
    ({ spec }) => Object.assign(spec, { tcp: [to('stable.other'), to('stable.shop.svc.cluster.local'), to('canary')] }),
    ['spec.tcp[1] of VirtualService "a"'],
  ],
  [
    'Istio HTTP, TLS and TCP routes in two VirtualServices',
    ({ spec }) => spec.http.push({ name: 'unnamed', route: hosts() }),
    ['spec.http[3] of VirtualService "a"'],
  ],
  [
    'Istio hosts that stay as they are beside pingPong',
    ({ spec }) => spec.http.push(to('old')),
    ['spec.http[2] of VirtualService "a"'],
  ],
  [
    SUBSETS,
    ({ spec }) => spec.http.push(to('other', 'old'), to('web', 'old'), to('web', 'new'), to('web')),
    ['spec.http[2] of VirtualService "a"'],
  ],
  [
    'NGINX',
    ({ spec }) => Object.assign(spec, { defaultBackend: path('/', 'stable').backend }),
    ['spec.defaultBackend of Ingress "a"'],
  ],
  [
    'ALB',
    ({ spec, metadata }) => {
      const actions = { own: forwardTo('stable'), idle: forwardTo('stable', 0), other: forwardTo('other'), junk: '{' };
      spec.rules[0].http.paths.push(path('/direct', 'stable'));
      for (const [name, text] of Object.entries(actions)) {
        spec.rules[0].http.paths.push(action(`/${name}`, name));
        metadata.annotations[`alb.ingress.kubernetes.io/actions.${name}`] = text;
      }
    },
    ['spec.rules[0].http.paths[2] of Ingress "a"', 'spec.rules[0].http.paths[3] of Ingress "a"'],
  ],
  [
    'APISIX',
    ({ spec }) => {
      spec.http.push(apisixRule('idle', { stable: 0, other: 1 }));
      spec.stream = [{ backend: { serviceName: 'other' } }, { backend: { serviceName: 'stable' } }];
    },
    ['spec.http[0] of ApisixRoute "a"', 'spec.stream[1] of ApisixRoute "a"'],
  ],
])('%s names the rules that lead to the stable whatever the weight', ([name, change, expected]) => {
  const world = worldOf(name);
  world.edit('a', change);
  world.split(100);
  expect(world.read().stableOnlyRules).toEqual(expected);
});

test('a subset gives the labels that it asks for beside the hash', () => {
  const world = worldOf(SUBSETS);
  world.edit('subsets', ({ spec }) => Object.assign(spec.subsets[0].labels, { [POD_HASH]: 'abc' }));
  const [{ hashes, labels }] = world.read().selectors;
  expect([hashes, labels]).toEqual([
    { stable: 'abc', canary: null },
    { stable: { app: 'web' }, canary: {} },
  ]);
});
