import { brisk, NGINX, ROUTED } from '../evidence/setups.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { absent, claim, pause, pausedAt } from '../vocabulary.ts';

const unstamped = {
  annotations: claim<object | undefined>("none of Serin's", (annotations = {}) =>
    Object.keys(annotations).every((key) => !key.startsWith('serin.dev/')),
  ),
};

/** With its one rule, so with no header route. */
const asWritten = {
  'HTTPRoute/web': { metadata: unstamped, spec: { rules: [{ backendRefs: [{ weight: 100 }, { weight: 0 }] }] } },
};

const setHeaderRoute = { name: 'testers', match: [{ headerName: 'x-tester', headerValue: { exact: 'yes' } }] };
const unroute: Line = {
  editCanary: { trafficRouting: null, scaleDownDelaySeconds: null, abortScaleDownDelaySeconds: null },
};
const blueGreen = { ...brisk, activeService: 'stable', previewService: 'canary', autoPromotionEnabled: false };

export const formerRoutes: Scenario[] = [
  {
    name: 'a route that leaves the spec in mid-update gives all its weight back, and loses its header route',
    essential: true,
    ...ROUTED.setup,
    routers: ['gateway', 'istio-hosts'],
    canary: {
      ...brisk,
      trafficRouting: { managedRoutes: [{ name: 'testers' }] },
      steps: [{ setWeight: 50 }, { setHeaderRoute }, pause],
    },
    script: [
      { deploy: 'v2' },
      pausedAt(2, { weights: { 'HTTPRoute/web': 50 }, objects: { 'HTTPRoute/web': { spec: { rules: [{}, {}] } } } }),
      { always: { stable: 'v1', pods: { v1: 2 } } },
      { editCanary: { trafficRouting: { plugins: null } } },
      pausedAt(2, { weights: { 'VirtualService/web': 50 }, objects: asWritten }),
    ],
  },
  {
    name: 'a canary that stops routing in mid-update first takes its weight back',
    ...ROUTED.setup,
    script: [
      { deploy: 'v2' },
      ROUTED.waiting(),
      {
        always: { pods: { v1: 2, v2: 1 } },
        until: { objects: { 'HTTPRoute/web': { spec: asWritten['HTTPRoute/web'].spec } } },
      },
      unroute,
      pausedAt(1, { pods: { v1: 1, v2: 1 }, objects: asWritten }),
    ],
  },
  {
    name: "NGINX's canary Ingress is deleted when the router leaves the spec in mid-update",
    ...NGINX.setup,
    script: [
      { deploy: 'v2' },
      NGINX.waiting(),
      unroute,
      pausedAt(1, { objects: { 'Ingress/web-nginx-canary': absent, 'Ingress/nginx': { metadata: unstamped } } }),
    ],
  },
  {
    name: 'a canary that becomes blue-green in mid-update leaves no weight on what is now the preview Service',
    ...ROUTED.setup,
    script: [
      { deploy: 'v2' },
      ROUTED.waiting(),
      { edit: { strategy: { canary: null, blueGreen } } },
      { rests: { message: 'BlueGreenPause', stable: 'v1', objects: asWritten } },
    ],
  },
];
