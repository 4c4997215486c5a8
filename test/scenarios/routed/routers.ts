import { ROUTERS } from '../../simulation/case.ts';
import { routerObjects } from '../../simulation/router-objects.ts';
import { service } from '../runner/manifests.ts';
import type { Scenario } from '../vocabulary.ts';
import { enoughPods, has, healthyOn, pause, pausedAt, pausingAt } from '../vocabulary.ts';

const backends = (stable: number, canary: number) => ({
  'HTTPRoute/web': { spec: { rules: [{ backendRefs: [{ weight: stable }, { weight: canary }] }] } },
});

const [istio, virtualService] = routerObjects('istio-hosts', { stable: 'stable', canary: 'canary' }, 100);

export const routers: Scenario[] = [
  ...ROUTERS.map(
    (router): Scenario => ({
      name: `a whole update through ${router}`,
      replicas: 4,
      routers: [router],
      canary: { steps: pausingAt(20, 60) },
      script: [
        { always: enoughPods },
        { deploy: 'v2' },
        pausedAt(1, { share: { v1: 80, v2: 20 }, pods: { v1: 4, v2: 1 } }),
        'promote',
        pausedAt(3, { share: { v1: 40, v2: 60 }, pods: { v1: 4, v2: 3 } }),
        'promote',
        { expect: { weight: 100, stable: 'v1' } },
        healthyOn('v2', { weight: 0, selects: { stable: 'v2', canary: 'v2' } }),
      ],
    }),
  ),

  {
    name: 'two routers move together',
    replicas: 2,
    routers: ['gateway', 'traefik'],
    canary: { steps: pausingAt(30) },
    lag: { HTTPRoute: 0, TraefikService: 4 },
    script: [
      { always: enoughPods },
      { deploy: 'v2' },
      pausedAt(1, { weights: { 'HTTPRoute/web': 30, 'TraefikService/web': 30 } }),
      'promote',
      healthyOn('v2', { weights: { 'HTTPRoute/web': 0, 'TraefikService/web': 0 } }),
    ],
  },
  {
    name: 'status.canary.weights and events report the split',
    replicas: 2,
    routers: ['istio-hosts'],
    canary: { steps: pausingAt(30) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, {
        events: has(/^Normal TrafficWeightUpdated: .*\b30\b/),
        status: {
          canary: {
            weights: {
              canary: { weight: 30, serviceName: 'canary', podTemplateHash: 'v2' },
              stable: { weight: 70, serviceName: 'stable', podTemplateHash: 'v1' },
              verified: undefined,
            },
          },
        },
      }),
      'promote',
      healthyOn('v2', {
        status: { canary: { weights: { canary: { weight: 0 }, stable: { weight: 100, podTemplateHash: 'v2' } } } },
      }),
    ],
  },
  {
    name: 'maxTrafficWeight is the total of weights, and of the pods that they need',
    replicas: 4,
    routers: ['gateway'],
    canary: { trafficRouting: { maxTrafficWeight: 1000 }, steps: pausingAt(5, 600) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { objects: backends(995, 5), pods: { v2: 1 } }),
      'promote',
      pausedAt(3, { objects: backends(400, 600), pods: { v2: 3 } }),
      'promote',
      healthyOn('v2', { objects: backends(1000, 0) }),
    ],
  },
  ...(['alb', 'istio-hosts'] as const).map(
    (router): Scenario => ({
      name: `pingPong through ${router} swaps the Services' roles and re-points neither while it serves`,
      replicas: 2,
      routers: [router],
      canary: { pingPong: { pingService: 'ping', pongService: 'pong' }, steps: [{ setWeight: 50 }, pause] },
      blackout: 4,
      script: [
        { always: enoughPods },
        { always: { selects: { stable: 'v2' } }, when: { stable: 'v2' } },
        { always: { selects: { stable: 'v3' } }, when: { stable: 'v3' } },
        { deploy: 'v2' },
        pausedAt(1, { share: { v1: 50, v2: 50 } }),
        'promote',
        healthyOn('v2'),
        { deploy: 'v3' },
        pausedAt(1, { share: { v2: 50, v3: 50 } }),
        'promote',
        healthyOn('v3'),
      ],
    }),
  ),
  {
    name: 'pingPong through ALB goes together with a VirtualService on the stable and canary Services',
    replicas: 2,
    routers: ['alb'],
    objects: [service('stable'), service('canary'), virtualService?.object as object],
    canary: {
      pingPong: { pingService: 'ping', pongService: 'pong' },
      stableService: 'stable',
      canaryService: 'canary',
      dynamicStableScale: true,
      trafficRouting: { istio: istio.istio },
      steps: pausingAt(50),
    },
    blackout: 4,
    script: [
      { always: enoughPods },
      ...['v2', 'v3'].flatMap((image): Scenario['script'] => [
        { deploy: image },
        pausedAt(1, { share: { [image]: 50 } }),
        'promote',
        healthyOn(image, { weight: 0, selects: { stable: image, canary: image } }),
      ]),
    ],
  },
];
