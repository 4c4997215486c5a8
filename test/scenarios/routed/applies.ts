// A server-side apply takes the hashes off Services and resets routes. Serin puts them back with no wait.
import { brisk, unseen } from '../evidence/setups.ts';
import type { Scenario } from '../vocabulary.ts';
import { atLeast, has, healthyOn, inPreview, not, pausedAt, pausingAt } from '../vocabulary.ts';

const SERVICES = ['Service/stable', 'Service/canary'];
const ALL = [...SERVICES, 'HTTPRoute/web'];
const PREVIEWED = ['Service/active', 'Service/preview'];
const intact = { share: { v1: 25, v2: 75 }, selects: { stable: 'v1', canary: 'v2' } };
const small = { replicas: 4, podsStartIn: 5 };

const APPLIES = [
  { router: 'gateway', what: 'Services and an HTTPRoute', apply: ALL },
  { router: 'traefik', what: 'a TraefikService and Services', apply: ['TraefikService/web', ...SERVICES] },
  { router: 'istio-subsets', what: 'subsets and their route', apply: ['DestinationRule/web', 'VirtualService/web'] },
  { router: 'contour', what: 'an HTTPProxy and Services', apply: ['HTTPProxy/web', ...SERVICES] },
  {
    router: 'consul',
    what: "Consul's subsets and their splitter",
    apply: ['ServiceResolver/web', 'ServiceSplitter/web'],
  },
] as const;

export const applies: Scenario[] = [
  ...APPLIES.flatMap(({ router, what, apply }) =>
    [false, true].map(
      (dynamicStableScale): Scenario => ({
        name: `a forced apply of ${what} is repaired with no wait${dynamicStableScale ? ', beside a shrunken stable' : ''}`,
        ...small,
        routers: [router],
        canary: { dynamicStableScale, steps: pausingAt(75) },
        script: [
          { deploy: 'v2' },
          pausedAt(1, intact),
          { always: { step: 1, pods: { v1: atLeast(1), v2: 3 } } },
          { apply: [...apply] },
          { expect: intact, within: 1 },
          pausedAt(1, intact),
          ...unseen({ apply: [...apply] }, { expect: not(intact) }),
          { expect: intact, within: 1 },
          pausedAt(1, intact),
        ],
      }),
    ),
  ),

  {
    name: 'a weight that an apply raises for a moment starts no pod, which would have to go again under traffic',
    ...small,
    routers: ['traefik'],
    canary: { steps: pausingAt(25) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { weight: 25 }),
      { always: { pods: { v1: 4, v2: 1 } } },
      {
        patch: 'TraefikService/web',
        with: {
          spec: {
            weighted: {
              services: [
                { name: 'stable', port: 80 },
                { name: 'canary', port: 80 },
              ],
            },
          },
        },
      },
      { expect: { weight: 25 }, within: 1 },
      pausedAt(1, { weight: 25 }),
    ],
  },

  {
    name: 'a rollback that applies everything returns the traffic to the stable with no wait',
    ...small,
    routers: ['gateway'],
    canary: { ...brisk, steps: pausingAt(75) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, intact),
      { apply: ALL },
      { deploy: 'v1' },
      { expect: { weight: 0, selects: { stable: 'v1' } }, within: 1 },
      healthyOn('v1'),
    ],
  },

  {
    name: 'an apply beside a new template gives the new revision no pod until the Services have their hashes',
    ...small,
    routers: ['gateway'],
    canary: { steps: pausingAt(75) },
    script: [
      { never: { pods: { v2: atLeast(1) }, selects: { stable: 'all' } } },
      ...unseen({ apply: ALL }, { expect: { selects: { stable: 'all' } } }, { deploy: 'v2' }),
      pausedAt(1, intact),
    ],
  },

  {
    name: 'a new revision gets no pod while the hash of the stable Service cannot be put back',
    only: { embedded: 'it refuses writes' },
    ...small,
    routers: ['gateway'],
    canary: { steps: pausingAt(75) },
    script: [
      { refuseWritesTo: ['Service'] },
      { apply: SERVICES },
      { deploy: 'v2' },
      { stays: { pods: { v1: 4, v2: 0 } }, for: 60, because: 'the stable Service would send it requests' },
      { expect: { message: /Service "stable"/ } },
      { refuseWritesTo: [] },
      pausedAt(1, intact),
    ],
  },

  {
    name: 'the active Service gets its hash back at once though the stable is short of pods',
    ...small,
    blueGreen: { ...brisk, autoPromotionEnabled: false },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { fail: 'v1', pods: 2 },
      { expect: { available: { v1: 2 } } },
      { apply: PREVIEWED },
      { expect: { selects: { active: 'v1', preview: 'v2' } }, within: 1 },
    ],
  },

  {
    name: 'beside a stable with no working pod, a Service that has lost its hash goes on serving, with a Warning',
    ...small,
    blueGreen: { ...brisk, autoPromotionEnabled: false },
    losesRequests: 'no pod of the stable works',
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      { fail: 'v1', pods: 4 },
      { expect: { available: { v1: 0 } } },
      { apply: PREVIEWED },
      { expect: { selects: { active: 'all' }, events: has(/^Warning HashRemoved: Service "active"/) } },
      { mend: 'v1' },
      { expect: { selects: { active: 'v1', preview: 'v2' } } },
    ],
  },

  {
    name: "a basic canary's Services get their hashes back at once though both sides are short of pods",
    ...small,
    services: true,
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { selects: { stable: 'v1', canary: 'v2' } }),
      { fail: 'v1', pods: 1 },
      { fail: 'v2', pods: 1 },
      { expect: { available: { v1: 1, v2: 1 } } },
      { apply: SERVICES },
      { expect: { selects: { stable: 'v1', canary: 'v2' } }, within: 1 },
    ],
  },

  {
    name: 'the apply that brings the fix for a stable with no working pod does not send that requests early',
    ...small,
    blueGreen: { ...brisk, autoPromotionEnabled: false },
    losesRequests: 'no pod of the stable works',
    script: [
      { fail: 'v1', pods: 4 },
      { expect: { available: { v1: 0 } } },
      { never: { pods: { v2: atLeast(1) }, selects: { active: 'all' } } },
      { apply: PREVIEWED },
      { deploy: 'v2' },
      { expect: { message: 'BlueGreenPause', selects: { active: 'v1', preview: 'v2' } } },
    ],
  },
];
