import { by, TEMPLATES } from '../checks/templates.ts';
import { templateOf } from '../runner/manifests.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, atLeast, healthyOn, pausedAt, pausingAt } from '../vocabulary.ts';
import { BLUE_GREEN, brisk, NGINX, PING_PONG, ROUTED, small, warned } from './setups.ts';

const tiered: Line = { edit: { template: templateOf('v2', { app: 'web', tier: 'web' }) } };
const selecting = (service: string, tier: string | null): Line => ({
  patch: `Service/${service}`,
  with: { spec: { selector: { tier } } },
});
const UNSELECTED = 'a Service that has traffic selects no pod';

const backend = (name: string, weight: number) => ({ name, port: 80, weight });
const path = (value: string) => [{ path: { type: 'PathPrefix', value } }];
const destination = (host: string, weight: number) => ({ destination: { host }, weight });

const STABLE_ONLY_RULES = {
  gateway: {
    patch: 'HTTPRoute/web',
    with: {
      spec: {
        rules: [
          { matches: path('/'), backendRefs: [backend('stable', 100), backend('canary', 0)] },
          { matches: path('/admin'), backendRefs: [backend('stable', 1)] },
        ],
      },
    },
  },
  'istio-hosts': {
    patch: 'VirtualService/web',
    with: {
      spec: {
        http: [
          { name: 'admin', match: [{ uri: { prefix: '/admin' } }], route: [destination('stable', 100)] },
          { name: 'primary', route: [destination('stable', 100), destination('canary', 0)] },
        ],
      },
    },
  },
};

export const selectedPods: Scenario[] = [
  ...[ROUTED, NGINX].map(
    (strategy): Scenario => ({
      name: `an abort of ${strategy.kind} sends nothing to a stable Service whose new label no stable pod has`,
      ...strategy.setup,
      ...(strategy === ROUTED && { essential: true }),
      losesRequests: UNSELECTED,
      script: [
        tiered,
        selecting('stable', 'web'),
        selecting('canary', 'web'),
        { expect: { message: /"stable".*tier/ } },
        { expect: { weight: 50, ...warned('ServiceSelectsNoPods', '"stable".*tier') } },
        'abort',
        { expect: { aborted: true, message: /"stable".*tier/ } },
        {
          stays: { weight: atLeast(50), selects: { canary: 'v2' }, pods: { v2: atLeast(1) } },
          for: 20,
          because: 'only v2 can serve',
        },
        selecting('stable', null),
        selecting('canary', null),
        abortedTo('v1', { weight: 0, pods: { v2: 0 } }),
      ],
    }),
  ),
  {
    name: 'an abort does not point the active Service at a revision that it would not select',
    ...small,
    objects: TEMPLATES,
    blueGreen: { ...brisk, postPromotionAnalysis: by('endless') },
    script: [
      tiered,
      { expect: { selects: { active: 'v2' }, checks: [/Running/] } },
      selecting('active', 'web'),
      { stays: { selects: { active: 'v2' } }, for: 5, because: 'Serin must have seen the selector' },
      'abort',
      { expect: { message: /"active".*tier/, ...warned('ServiceSelectsNoPods', '"active".*tier') } },
      { stays: { selects: { active: 'v2' }, pods: { v2: 2 } }, for: 20, because: 'only v2 can serve' },
      selecting('active', null),
      abortedTo('v1', { selects: { active: 'v1' } }),
    ],
  },

  {
    name: 'with pingPong the idle Service selects each new revision before its first pod is made',
    essential: true,
    ...PING_PONG.setup,
    script: [
      { always: { selects: { canary: 'v2' } }, when: { pods: { v2: atLeast(1) } }, until: { phase: 'Paused' } },
      { deploy: 'v2' },
      PING_PONG.waiting(),
      'promote',
      healthyOn('v2', { pods: { v1: 0 } }),
      { always: { selects: { canary: 'v3' } }, when: { pods: { v3: atLeast(1) } } },
      { deploy: 'v3' },
      pausedAt(1, { share: { v2: 50, v3: 50 } }),
    ],
  },
  {
    name: 'the preview Service selects a new revision before its first pod is made',
    essential: true,
    ...BLUE_GREEN.setup,
    script: [
      { always: { selects: { preview: 'v2' } }, when: { pods: { v2: atLeast(1) } } },
      { deploy: 'v2' },
      BLUE_GREEN.waiting(),
    ],
  },

  ...(['gateway', 'istio-hosts'] as const).map(
    (router): Scenario => ({
      name: `through ${router}, a dynamic stable keeps its pods while a rule leads only to it`,
      ...small,
      ...(router === 'gateway' && { essential: true }),
      routers: [router],
      canary: { dynamicStableScale: true, steps: pausingAt(100) },
      script: [
        STABLE_ONLY_RULES[router],
        { stays: {}, for: 5, because: 'Serin must have seen the rule' },
        { always: { pods: { v1: 2 } }, until: { stable: 'v2' } },
        { deploy: 'v2' },
        pausedAt(1, { pods: { v2: 2 }, ...warned('StableKept') }),
        { stays: { pods: { v1: 2 } }, for: 15, because: 'the rule still leads to it' },
        'promote',
        healthyOn('v2', { pods: { v1: 0 } }),
      ],
    }),
  ),
];
