// The settings of routers and routes that no other scenario needs.
import type { TrafficRouting } from '../../../src/api/rollout.ts';
import { routerObjects } from '../../simulation/router-objects.ts';
import type { Facts, Line, Scenario } from '../vocabulary.ts';
import { absent, claim, enoughPods, has, object, pause, pausedAt, pausingAt } from '../vocabulary.ts';

const BACKENDS = { stable: 'stable', canary: 'canary' };
const VIRTUAL_SERVICE = { apiVersion: 'networking.istio.io/v1alpha3', kind: 'VirtualService' };

const route = [
  { destination: { host: 'stable' }, weight: 100 },
  { destination: { host: 'canary' }, weight: 0 },
];
const weighted = (canary: number) => ({ route: [{ weight: 100 - canary }, { weight: canary }] });

/** Each protocol has two routes, of which `chosen` names the first. */
const virtualService = (name: string) =>
  object(VIRTUAL_SERVICE, name, {
    hosts: ['a.example', 'b.example'],
    http: ['first', 'second'].map((name) => ({ name, route })),
    tls: ['a.example', 'b.example'].map((host) => ({ match: [{ port: 443, sniHosts: [host] }], route })),
    tcp: [3000, 3001].map((port) => ({ match: [{ port }], route })),
  });
const chosen = (name: string) => ({
  name,
  routes: ['first'],
  tlsRoutes: [{ port: 443, sniHosts: ['a.example'] }],
  tcpRoutes: [{ port: 3000 }],
});
const firstRoutesAt = (weight: number) => {
  const routes = [weighted(weight), weighted(0)];
  return { spec: { http: routes, tls: routes, tcp: routes } };
};

const twoIngresses = (router: 'nginx' | 'alb') =>
  ['one', 'two'].map((name) => ({ ...routerObjects(router, BACKENDS, 100)[1]?.object, metadata: { name } }));

const albAction = (canary: number) =>
  claim<string | undefined>(`a sticky action that gives the canary ${canary}`, (json) => {
    const { TargetGroups, TargetGroupStickinessConfig: sticky } = JSON.parse(json ?? '{}').ForwardConfig ?? {};
    const group = TargetGroups?.find(({ ServiceName }: any) => ServiceName === 'canary');
    return group?.Weight === canary && sticky?.Enabled === true && sticky.DurationSeconds === 1;
  });

/** Goes to weight 30. */
function weighting(
  name: string,
  trafficRouting: TrafficRouting,
  objects: object[],
  at: (weight: number) => Facts['objects'],
): Scenario {
  const script: Line[] = [
    { always: enoughPods },
    { expect: { objects: at(0) } },
    { deploy: 'v2' },
    pausedAt(1, { weight: 30, objects: at(30) }),
  ];
  const canary = { trafficRouting, steps: pausingAt(30) };
  return { name, replicas: 1, services: true, canary, objects, script };
}

const FORMS = [{ exact: 'GET' }, { prefix: 'PO' }, { regex: 'P.*' }];
const PATHS = [{ exact: '/a' }, { prefix: '/b' }, { regex: '/c.*' }];

export const routerSettings: Scenario[] = [
  {
    name: "an unknown key in a plugin's settings is passed over, with a Warning",
    replicas: 1,
    routers: ['gateway'],
    canary: {
      trafficRouting: { plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web', useHeaderRoutes: true } } },
      steps: pausingAt(30),
    },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { weight: 30, events: has(/^Warning UnknownSetting: .*gatewayAPI\.useHeaderRoutes: .*no effect/) }),
    ],
  },
  {
    name: "a misspelling that leaves a plugin's settings with no route starts no update",
    replicas: 1,
    routers: ['gateway'],
    canary: { steps: pausingAt(30) },
    script: [
      {
        editCanary: {
          trafficRouting: { plugins: { 'argoproj-labs/gatewayAPI': { httpRoutes: null, httpRuote: 'web' } } },
        },
      },
      { deploy: 'v2' },
      { expect: { message: /^InvalidSpec: .*names no route/ } },
      {
        stays: { pods: { v1: 1, v2: 0 }, stable: 'v1' },
        for: 20,
        because: 'no route would hold the canary to its weight',
      },
    ],
  },
  weighting(
    'only the HTTP, TLS and TCP routes that a virtualService names are weighted',
    { istio: { virtualService: chosen('one') } },
    [virtualService('one')],
    (weight) => ({ 'VirtualService/one': firstRoutesAt(weight) }),
  ),
  weighting(
    'each of several virtualServices is weighted',
    { istio: { virtualServices: [chosen('one'), chosen('two')] } },
    [virtualService('one'), virtualService('two')],
    (weight) => ({ 'VirtualService/one': firstRoutesAt(weight), 'VirtualService/two': firstRoutesAt(weight) }),
  ),
  weighting(
    'each of several NGINX Ingresses gets a canary Ingress, with the prefix and annotations that the spec gives',
    {
      nginx: {
        stableIngresses: ['one', 'two'],
        annotationPrefix: 'edge.example.com',
        additionalIngressAnnotations: { 'canary-by-cookie': 'tester' },
        canaryIngressAnnotations: { 'example.com/team': 'shop' },
      },
    },
    twoIngresses('nginx'),
    (weight) => {
      const annotations = {
        'edge.example.com/canary': 'true',
        'edge.example.com/canary-weight': String(weight),
        'edge.example.com/canary-by-cookie': 'tester',
        'example.com/team': 'shop',
        'nginx.ingress.kubernetes.io/canary': absent,
      };
      return {
        'Ingress/web-one-canary': { metadata: { annotations } },
        'Ingress/web-two-canary': { metadata: { annotations } },
      };
    },
  ),
  weighting(
    'each of several ALB Ingresses gets a sticky action, under the prefix that the spec gives',
    {
      alb: {
        ingresses: ['one', 'two'],
        servicePort: 80,
        rootService: 'web',
        annotationPrefix: 'edge.example.com',
        stickinessConfig: { enabled: true, durationSeconds: 1 },
      },
    },
    twoIngresses('alb'),
    (weight) => {
      const ingress = { metadata: { annotations: { 'edge.example.com/actions.web': albAction(weight) } } };
      return { 'Ingress/one': ingress, 'Ingress/two': ingress };
    },
  ),
  {
    name: 'an additional subset keeps its weight, and the Rollout shares the rest',
    replicas: 1,
    routers: ['istio-subsets'],
    canary: { steps: pausingAt(50) },
    script: [
      { editCanary: { trafficRouting: { istio: { destinationRule: { additionalSubsetNames: ['other'] } } } } },
      {
        patch: 'VirtualService/web',
        with: {
          spec: {
            http: [
              {
                name: 'primary',
                route: Object.entries({ stable: 80, canary: 0, other: 20 }).map(([subset, weight]) => ({
                  destination: { host: 'web', subset },
                  weight,
                })),
              },
            ],
          },
        },
      },
      { deploy: 'v2' },
      {
        expect: {
          phase: 'Paused',
          objects: {
            'VirtualService/web': { spec: { http: [{ route: [{ weight: 40 }, { weight: 40 }, { weight: 20 }] }] } },
          },
        },
      },
    ],
  },
  {
    name: 'a header route and a mirror match by exact value, prefix and pattern',
    replicas: 1,
    routers: ['istio-hosts'],
    canary: {
      trafficRouting: { managedRoutes: [{ name: 'testers' }, { name: 'shadow' }] },
      steps: [
        { setCanaryScale: { replicas: 1 } },
        {
          setHeaderRoute: {
            name: 'testers',
            match: FORMS.map((headerValue, i) => ({ headerName: `x-${i}`, headerValue })),
          },
        },
        {
          setMirrorRoute: {
            name: 'shadow',
            match: FORMS.map((form, i) => ({ method: form, path: PATHS[i], headers: { 'x-team': form } })),
          },
        },
        pause,
      ],
    },
    script: [
      { deploy: 'v2' },
      pausedAt(3, {
        objects: {
          'VirtualService/web': {
            spec: {
              http: has(
                { name: 'testers', match: FORMS.map((form, i) => ({ headers: { [`x-${i}`]: form } })) },
                {
                  name: 'shadow',
                  match: FORMS.map((form, i) => ({ method: form, uri: PATHS[i], headers: { 'x-team': form } })),
                },
              ),
            },
          },
        },
      }),
    ],
  },
];
