import type { Scenario } from '../vocabulary.ts';
import { abortedTo, absent, atLeast, healthyOn, pause, pausedAt, pausingAt, present } from '../vocabulary.ts';

const trafficRouting = { managedRoutes: [{ name: 'testers' }, { name: 'shadow' }] };
const onePod = { setCanaryScale: { replicas: 1 } };
const header = {
  setHeaderRoute: { name: 'testers', match: [{ headerName: 'x-canary', headerValue: { exact: 'yes' } }] },
};
const mirror = { setMirrorRoute: { name: 'shadow', percentage: 35, match: [{ method: { exact: 'GET' } }] } };

const onlyToPods = { always: { available: { v2: atLeast(1) } }, when: { routes: { v2: atLeast(1) } } };

const values = (...all: string[]) => all.map((exact) => ({ headerName: 'x-canary', headerValue: { exact } }));
const WIDE = { gateway: values('a'), alb: values('a', 'b', 'c') };
const halves = ['stable', 'canary'].map((name) => ({ name, port: 80, weight: 50 }));
const toAction = { service: { name: 'web', port: { name: 'use-annotation' } } };
const OVERFULL = [
  {
    router: 'gateway',
    patch: 'HTTPRoute/web',
    spec: {
      rules: [...'abcdefghi'].map((each) => ({ matches: [{ path: { value: `/${each}` } }], backendRefs: halves })),
    },
    message: /InvalidSpec: .*would need 18 rules/,
  },
  {
    router: 'alb',
    patch: 'Ingress/alb',
    spec: {
      rules: [{ host: 'web.example', http: { paths: [{ path: '/api', pathType: 'Prefix', backend: toAction }] } }],
    },
    message: /InvalidSpec: .*would need 6 condition values/,
  },
] as const;

export const managedRoutes: Scenario[] = [
  ...(['gateway', 'istio-hosts', 'istio-subsets', 'nginx', 'alb', 'apisix'] as const).map(
    (router): Scenario => ({
      name: `a header route through ${router} waits for a pod, and a later step removes it`,
      replicas: 2,
      routers: [router],
      canary: { trafficRouting, steps: [onePod, header, pause, { setHeaderRoute: { name: 'testers' } }, pause] },
      script: [
        onlyToPods,
        { deploy: 'v2' },
        pausedAt(2, { routes: { v2: 1 }, share: { v1: 100 } }),
        'promote',
        pausedAt(4, { routes: { total: 0 }, pods: { v2: 1 } }),
      ],
    }),
  ),
  {
    name: "an ApisixRoute for a header route is created idle, and outlasts the route's traffic",
    replicas: 2,
    routers: ['apisix'],
    canary: { trafficRouting, dynamicStableScale: true, steps: [onePod, header, pause] },
    script: [
      onlyToPods,
      { deploy: 'v2' },
      { expect: { routes: { total: 0 }, objects: { 'ApisixRoute/testers': present } } },
      pausedAt(2, { routes: { v2: 1 }, objects: { 'ApisixRoute/web': { spec: { http: [{ name: 'primary' }] } } } }),
      'abort',
      { expect: { routes: { total: 0 }, pods: { v2: 1 }, objects: { 'ApisixRoute/testers': present } } },
      { expect: { objects: { 'ApisixRoute/testers': absent } }, after: 5 },
      abortedTo('v1'),
      'retry',
      pausedAt(2, { routes: { v2: 1 } }),
      { delete: 'ApisixRoute/testers' },
      pausedAt(2, { routes: { v2: 1 } }),
      { editCanary: { trafficRouting: { managedRoutes: null }, steps: null } },
      healthyOn('v2', { routes: { total: 0 }, objects: { 'ApisixRoute/testers': absent } }),
    ],
  },
  {
    name: "a header route's step waits while its ApisixRoute cannot be created, and an abort does not",
    only: { embedded: 'it refuses writes' },
    replicas: 2,
    routers: ['apisix'],
    canary: { trafficRouting, steps: [onePod, header, pause] },
    script: [
      { refuseWritesTo: ['ApisixRoute'] },
      { deploy: 'v2' },
      { expect: { step: 1, message: /cannot write ApisixRoute "testers"/ } },
      { stays: { step: 1 }, for: 60, because: 'the route is not there' },
      'abort',
      abortedTo('v1'),
    ],
  },
  {
    name: 'a mirror copies its percentage, and a later step removes it',
    replicas: 2,
    routers: ['istio-hosts'],
    canary: { trafficRouting, steps: [onePod, mirror, pause, { setMirrorRoute: { name: 'shadow' } }, pause] },
    script: [
      onlyToPods,
      { deploy: 'v2' },
      pausedAt(2, {
        routes: { v2: 1 },
        share: { v1: 100 },
        objects: {
          'VirtualService/web': {
            spec: { http: [{ name: 'shadow', mirror: { host: 'canary' }, mirrorPercentage: { value: 35 } }, {}] },
          },
        },
      }),
      'promote',
      pausedAt(4, { objects: { 'VirtualService/web': { spec: { http: [{ name: 'primary' }] } } } }),
    ],
  },
  {
    name: 'routes stand in the order of managedRoutes, and go when the update ends',
    replicas: 2,
    routers: ['istio-subsets'],
    canary: { trafficRouting, steps: [{ setWeight: 50 }, mirror, header, pause] },
    script: [
      { deploy: 'v2' },
      pausedAt(3, {
        routes: { v2: 2 },
        objects: {
          'VirtualService/web': { spec: { http: [{ name: 'testers' }, { name: 'shadow' }, { name: 'primary' }] } },
        },
      }),
      'promote',
      healthyOn('v2', { routes: { total: 0 } }),
    ],
  },
  {
    name: 'an abort removes a header route before the last pod behind it',
    replicas: 2,
    routers: ['gateway'],
    canary: { trafficRouting, dynamicStableScale: true, steps: [onePod, header, pause] },
    script: [
      onlyToPods,
      { deploy: 'v2' },
      pausedAt(2, { routes: { v2: 1 } }),
      'abort',
      { expect: { routes: { total: 0 } } },
      { expect: { pods: { v2: 0 } }, after: 5 },
      abortedTo('v1'),
    ],
  },
  {
    name: 'a new update removes the header route of the one that it replaces',
    replicas: 2,
    routers: ['gateway'],
    canary: { trafficRouting, steps: [onePod, pause, header, pause] },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'promote',
      pausedAt(3, { routes: { v2: 1 } }),
      { always: { routes: { v3: 0 } } },
      { deploy: 'v3' },
      pausedAt(1, { routes: { total: 0 }, pods: { v2: 0, v3: 1 } }),
    ],
  },
  ...OVERFULL.map(
    ({ router, patch, spec, message }): Scenario => ({
      name: `a header route that would not fit into ${patch} holds updates, but not an abort or the stable's scaling`,
      replicas: 2,
      routers: [router],
      canary: {
        trafficRouting,
        steps: [...pausingAt(50), { setHeaderRoute: { name: 'testers', match: WIDE[router] } }, pause],
      },
      script: [
        { deploy: 'v2' },
        pausedAt(1, { weight: 50 }),
        { patch, with: { spec } },
        { expect: { message } },
        'abort',
        { scale: 3 },
        { expect: { weight: 0, share: { v1: 100 }, available: { v1: 3 }, pods: { v2: 0 } } },
        { deploy: 'v3' },
        { stays: { pods: { v1: 3, v3: 0 }, message }, for: 20, because: 'its header route would not fit' },
      ],
    }),
  ),
  {
    name: 'a step that the router cannot do is refused',
    replicas: 2,
    routers: ['traefik'],
    script: [
      { editCanary: { trafficRouting, steps: [onePod, header] } },
      { deploy: 'v2' },
      { expect: { message: /^InvalidSpec: .*steps\[1\]\.setHeaderRoute.*Traefik/, pods: { v1: 2, v2: 0 } } },
    ],
  },
];
