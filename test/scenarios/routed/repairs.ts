import type { Line, Scenario } from '../vocabulary.ts';
import { atLeast, healthyOn, not, pausedAt, pausingAt } from '../vocabulary.ts';

const halfway = { replicas: 2, canary: { steps: pausingAt(50, 100) } };
const intact = { share: { v1: 50, v2: 50 }, selects: { stable: 'v1', canary: 'v2' } };

const OVERWRITES = [
  { router: 'gateway', damage: { sync: 'HTTPRoute/web' }, what: 'an HTTPRoute' },
  { router: 'istio-hosts', damage: { sync: 'VirtualService/web' }, what: 'a VirtualService' },
  { router: 'istio-subsets', damage: { sync: 'DestinationRule/web' }, what: 'a DestinationRule' },
  { router: 'contour', damage: { sync: 'HTTPProxy/web' }, what: 'an HTTPProxy' },
  { router: 'consul', damage: { sync: 'ServiceSplitter/web' }, what: 'a ServiceSplitter' },
  { router: 'consul', damage: { sync: 'ServiceResolver/web' }, what: 'a ServiceResolver' },
  { router: 'traefik', damage: { sync: 'TraefikService/web' }, what: 'a TraefikService' },
  { router: 'alb', damage: { sync: 'Ingress/alb' }, what: "an ALB's Ingress" },
  { router: 'nginx', damage: { delete: 'Ingress/web-nginx-canary' }, what: "NGINX's canary Ingress" },
  { router: 'apisix', damage: { sync: 'ApisixRoute/web' }, what: 'an ApisixRoute' },
  { router: 'ambassador', damage: { delete: 'Mapping/web-canary' }, what: 'a canary Mapping' },
  { router: 'gateway', damage: { sync: 'Service/stable' }, what: 'the stable Service' },
  { router: 'gateway', damage: { sync: 'Service/canary' }, what: 'the canary Service' },
] as const;

const BREAKAGES: { state: string; damage: Line }[] = [
  { state: 'missing', damage: { delete: 'HTTPRoute/web' } },
  {
    state: 'malformed',
    damage: { patch: 'HTTPRoute/web', with: { spec: { rules: [{ backendRefs: [{ name: 'other', port: 80 }] }] } } },
  },
];

export const repairs: Scenario[] = [
  ...OVERWRITES.map(
    ({ router, damage, what }): Scenario => ({
      name: `${what} is repaired after a sync, which costs no pod and passes no pause`,
      ...halfway,
      routers: [router],
      script: [
        { deploy: 'v2' },
        pausedAt(1, intact),
        { always: { step: 1, pods: { v1: 2, v2: 1 } } },
        damage,
        { expect: not(intact) },
        { expect: intact, within: 12 },
        pausedAt(1, intact),
      ],
    }),
  ),

  ...BREAKAGES.map(
    ({ state, damage }): Scenario => ({
      name: `a route that is ${state} is named, and costs no pod`,
      replicas: 4,
      routers: ['gateway'],
      canary: { dynamicStableScale: true, steps: pausingAt(50, 100) },
      losesRequests: 'there is no usable route',
      script: [
        { deploy: 'v2' },
        pausedAt(1, { pods: { v1: 2, v2: 2 } }),
        damage,
        { expect: { message: /HTTPRoute "web"/ } },
        'promote',
        { stays: { pods: { v1: atLeast(2), v2: atLeast(2) }, stable: 'v1' }, for: 30, because: 'traffic cannot move' },
        { sync: 'HTTPRoute/web' },
        pausedAt(3, { weight: 100, pods: { v1: 0, v2: 4 } }),
      ],
    }),
  ),

  ...BREAKAGES.map(
    ({ state, damage }): Scenario => ({
      name: `under maxSurge, a dynamic canary with a ${state} route makes room for the stable, and keeps its step`,
      replicas: 4,
      routers: ['gateway'],
      canary: { dynamicStableScale: true, maxSurge: 1, steps: pausingAt(50, 100) },
      losesRequests: 'there is no usable route',
      script: [
        { deploy: 'v2' },
        pausedAt(1, { pods: { v1: 2, v2: 2 } }),
        damage,
        { expect: { pods: { v1: 4, v2: 0 }, selects: { stable: 'v1', canary: 'v1' }, step: 1 } },
        { sync: 'HTTPRoute/web' },
        pausedAt(1, { ...intact, pods: { v1: 2, v2: 2 } }),
      ],
    }),
  ),

  {
    name: 'a first deploy that lacks its route says so, and finishes once it exists',
    ...halfway,
    routers: ['traefik'],
    without: ['TraefikService/web'],
    fresh: true,
    losesRequests: 'nothing serves before the first deploy',
    script: [
      { deploy: 'v1' },
      { expect: { message: /TraefikService "web"/ } },
      { sync: 'TraefikService/web' },
      healthyOn('v1'),
    ],
  },
];
