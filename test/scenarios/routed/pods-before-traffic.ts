import type { Scenario } from '../vocabulary.ts';
import {
  atLeast,
  deployment,
  enoughPods,
  gatewayReports,
  healthyOn,
  not,
  pause,
  pausedAt,
  pausingAt,
} from '../vocabulary.ts';

const LAGS = [
  { late: 'DestinationRule', lag: { DestinationRule: 5, VirtualService: 0 } },
  { late: 'VirtualService', lag: { DestinationRule: 0, VirtualService: 5 } },
];

const ADOPTIONS = [
  { way: "a basic canary's Service", setup: { services: true } },
  { way: "a routed canary's Service", setup: { routers: ['gateway'] } },
  { way: 'an Istio subset', setup: { routers: ['istio-subsets'] } },
  { way: 'a Consul subset', setup: { routers: ['consul'] } },
] satisfies { way: string; setup: Partial<Scenario> }[];

export const podsBeforeTraffic: Scenario[] = [
  {
    name: 'a dynamic stable keeps its pods while the Gateway rejects the route, and the reason is shown',
    replicas: 4,
    routers: ['gateway'],
    canary: { dynamicStableScale: true, steps: [pause, ...pausingAt(50)] },
    script: [
      { deploy: 'v2' },
      pausedAt(0),
      gatewayReports('True', 'Accepted', ''),
      'promote',
      { expect: { weight: 50 } },
      gatewayReports('False', 'UnsupportedValue', 'the filter is not supported'),
      { stays: { pods: { v1: 4 }, step: 1 }, for: 60, because: 'that is longer than a change takes to settle' },
      { expect: { message: /UnsupportedValue.*the filter is not supported/ } },
      gatewayReports('True', 'Accepted', ''),
      pausedAt(2, { pods: { v1: 2, v2: 2 } }),
    ],
  },
  {
    name: 'losing a pod at promotion strands no traffic on an empty stable',
    replicas: 10,
    routers: ['gateway'],
    canary: { dynamicStableScale: true, steps: [{ setWeight: 50 }, { setWeight: 100 }] },
    script: [
      { always: { endpoints: { canary: atLeast(1) } }, when: { weight: atLeast(1) } },
      { always: { endpoints: { stable: atLeast(1) } }, when: { weight: not(100) } },
      { deploy: 'v2' },
      { expect: { weight: 100 } },
      { always: { selects: { stable: 'v2' } }, when: { weight: not(100) } },
      { expect: { stable: 'v2' } },
      { fail: 'v2', pods: 1 },
      { stays: { share: { v2: 100 } }, for: 180, because: 'that is how long the pod is unready' },
      { mend: 'v2' },
      healthyOn('v2', { weight: 0 }),
    ],
  },
  {
    name: 'a second update gives a shrunken stable only the traffic that it has pods for',
    replicas: 4,
    routers: ['gateway'],
    canary: { dynamicStableScale: true, steps: pausingAt(75) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 1, v2: 3 } }),
      { always: enoughPods },
      { always: { available: { v1: 4 } }, when: { share: { v1: 100 } } },
      { deploy: 'v3' },
      pausedAt(1, { pods: { v1: 1, v2: 0, v3: 3 }, share: { v1: 25, v3: 75 } }),
    ],
  },
  {
    name: 'a second update takes over the live weight when the stable cannot grow',
    replicas: 4,
    routers: ['gateway'],
    canary: { dynamicStableScale: true, steps: pausingAt(75) },
    spec: { progressDeadlineSeconds: 90 },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 1, v2: 3 } }),
      { always: enoughPods },
      { break: 'v1' },
      { deploy: 'v3' },
      { expect: { share: { v3: 75 } } },
      pausedAt(1, { pods: { v1: 1, v2: 0, v3: 3 } }),
    ],
  },
  {
    name: 'a return to the stable template moves weight only as its pods come back',
    replicas: 21,
    routers: ['istio-hosts'],
    canary: { dynamicStableScale: true, steps: pausingAt(90) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 3, v2: 19 } }),
      { always: enoughPods },
      { always: { selects: { canary: 'v2' } }, when: { weight: not(0) } },
      { deploy: 'v1' },
      { always: { step: 2, phase: not('Paused') }, when: { observed: true } },
      healthyOn('v1', { pods: { v1: 21, v2: 0 } }),
    ],
  },

  ...LAGS.map(
    ({ late, lag }): Scenario => ({
      name: `a subset is re-pointed only at available pods, once weight 0 has spread (${late} late)`,
      replicas: 10,
      routers: ['istio-subsets'],
      canary: { steps: pausingAt(5) },
      lag,
      script: [
        { deploy: 'v2' },
        pausedAt(1, { pods: { v2: 1 } }),
        { always: { selects: { canary: 'v2' }, pods: { v2: 1 } }, until: { weight: 0 } },
        { always: { available: { v3: atLeast(1) } }, when: { selects: { canary: 'v3' } } },
        { deploy: 'v3' },
        { expect: { weight: 0 } },
        { expect: not({ selects: { canary: 'v2' }, pods: { v2: 1 } }), after: 5 },
        pausedAt(1, { share: { v1: 95, v3: 5 } }),
      ],
    }),
  ),

  {
    name: 'a superseded canary keeps its pods while a subset with weight names it',
    replicas: 10,
    routers: ['istio-subsets'],
    canary: { steps: pausingAt(30) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v2: 3 } }),
      { always: { pods: { v2: 3 } }, when: { share: { v2: not(0) } } },
      { fail: 'v1', pods: 1 },
      { expect: { available: { v1: 9 } } },
      { deploy: 'v3' },
      { expect: { phase: 'Paused', share: { v3: 30 }, pods: { v2: 0, v3: 3 }, available: { v1: 9 } } },
    ],
  },

  ...ADOPTIONS.map(
    ({ way, setup }): Scenario => ({
      name: `${way} keeps serving a Deployment until the Rollout has all its pods`,
      replicas: 4,
      ...setup,
      canary: { steps: pausingAt(25) },
      objects: [deployment(4)],
      fresh: true,
      script: [
        { deploy: 'v1' },
        { always: { selects: { stable: 'all', canary: 'all' } }, until: { available: { v1: 4 } } },
        { always: { endpoints: { stable: atLeast(4) } } },
        healthyOn('v1', { selects: { stable: 'v1' } }),
      ],
    }),
  ),

  {
    name: 'a broken stable does not block the release that fixes it',
    replicas: 10,
    routers: ['istio-subsets'],
    canary: { steps: [{ setWeight: 20 }, { pause: { duration: '20s' } }] },
    losesRequests: 'the stable has no ready pod',
    script: [
      { break: 'v1' },
      { fail: 'v1', pods: 10 },
      { expect: { available: { v1: 0 } } },
      { deploy: 'v2' },
      { always: { weight: 0 }, until: { available: { v2: 2 } } },
      { expect: { available: { v2: 2 } } },
      { expect: { weight: 20 }, within: 10 },
      { expect: { phase: 'Paused', step: 1 } },
      healthyOn('v2'),
    ],
  },
  {
    name: 'a full promotion moves traffic only to pods that exist',
    replicas: 4,
    routers: ['gateway'],
    canary: { dynamicStableScale: true, steps: [{ setWeight: 25 }, pause, { setWeight: 50 }, pause] },
    script: [{ always: enoughPods }, { deploy: 'v2' }, pausedAt(1), 'promote fully', healthyOn('v2')],
  },
];
