import { brisk } from '../blue-green/settings.ts';
import type { Scenario } from '../vocabulary.ts';
import { abortedTo, atMost, has, healthyOn, pause, pausedAt, pausingAt, service } from '../vocabulary.ts';
import { approvalAbove, awaitingApproval, policyComes, withPolicy } from './setups.ts';

const base = { ...withPolicy(approvalAbove(25)), replicas: 4, podsStartIn: 5 };
const header = { setHeaderRoute: { name: 'all', match: [{ headerName: 'host', headerValue: { regex: '.*' } }] } };

export const approvals: Scenario[] = [
  {
    name: 'an update waits at aboveWeight for an approval, which ends with its attempt',
    ...base,
    essential: true,
    routers: ['gateway'],
    canary: { steps: [{ setWeight: 25 }, ...pausingAt(50)], abortScaleDownDelaySeconds: 5 },
    script: [
      ...policyComes,
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, weight: 25, events: has(/ApprovalRequired: Revision 2 needs 1 approval/) } },
      'approve',
      pausedAt(2, { message: 'CanaryPauseStep', weight: 50 }),
      'abort',
      abortedTo('v1'),
      { always: { weight: atMost(25) } },
      'retry',
      { rests: { ...awaitingApproval, weight: 25 } },
    ],
  },
  {
    name: 'an approval can come early, and passes no pause',
    ...base,
    canary: { steps: pausingAt(25) },
    script: [
      ...policyComes,
      { deploy: 'v2' },
      pausedAt(1),
      'approve',
      { stays: { message: 'CanaryPauseStep' }, for: 10, because: 'nobody has promoted it' },
      'promote',
      healthyOn('v2'),
    ],
  },
  {
    name: 'without a router it is the share of the pods that needs approval',
    ...base,
    replicas: 2,
    canary: { steps: pausingAt(10) },
    script: [...policyComes, { deploy: 'v2' }, { rests: { ...awaitingApproval, pods: { v1: 2, v2: 0 } } }],
  },
  {
    name: 'scaling down or to zero gives an unapproved revision no greater share',
    ...base,
    canary: { steps: [{ setWeight: 25 }] },
    script: [
      ...policyComes,
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, pods: { v1: 3, v2: 1 } } },
      { scale: 2 },
      { rests: { ...awaitingApproval, pods: { v1: 2, v2: 0 } } },
      { scale: 0 },
      { rests: { ...awaitingApproval, pods: { total: 0 } } },
      { scale: 4 },
      { rests: { ...awaitingApproval, stable: 'v1', pods: { v1: 4, v2: 0 } } },
    ],
  },
  {
    name: 'a header route needs approval',
    ...base,
    routers: ['gateway'],
    canary: { trafficRouting: { managedRoutes: [{ name: 'all' }] }, steps: [{ setWeight: 25 }, header, pause] },
    script: [
      ...policyComes,
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, routes: { v2: 0 } } },
      'approve',
      pausedAt(2, { routes: { v2: 1 } }),
    ],
  },
  {
    name: "an experiment's pods need approval",
    ...base,
    canary: {
      steps: [{ experiment: { duration: '10s', templates: [{ name: 'try', specRef: 'canary', replicas: 2 }] } }],
    },
    script: [
      ...policyComes,
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, checks: [] } },
      'approve',
      healthyOn('v2'),
    ],
  },
  {
    name: 'in blue-green the preview runs, and the switch waits for approval',
    ...base,
    replicas: 2,
    blueGreen: brisk,
    script: [
      ...policyComes,
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, pods: { v2: 2 }, selects: { active: 'v1', preview: 'v2' } } },
      'approve',
      healthyOn('v2'),
    ],
  },
  ...[
    { edit: { strategy: { blueGreen: null, canary: { maxSurge: 0, maxUnavailable: 1 } } } },
    { editBlueGreen: { activeService: 'preview', previewService: null } },
  ].map(
    (change): Scenario => ({
      name: `an unapproved preview gets no requests by ${'edit' in change ? 'a change to a canary' : 'a change of Services'}`,
      ...base,
      replicas: 2,
      blueGreen: brisk,
      script: [
        ...policyComes,
        { deploy: 'v2' },
        { rests: { ...awaitingApproval, pods: { v2: 2 } } },
        { always: { selects: { active: 'v1' }, pods: { v1: 2 } }, until: { pods: { v2: 0 } } },
        change,
        { editStatus: { conditions: null } },
        { stays: { pods: { v2: 2 } }, for: 30, because: 'the former strategy is in force' },
        { expect: awaitingApproval },
        'abort',
        { expect: { aborted: true, pods: { v1: 2, v2: 0 } } },
      ],
    }),
  ),
  {
    name: 'a Service that the strategy has not named before gets no pod without approval',
    ...base,
    ...withPolicy(approvalAbove(25), [service('public')]),
    canary: { steps: pausingAt(25) },
    script: [
      ...policyComes,
      { editCanary: { canaryService: 'public' } },
      healthyOn('v1'),
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, pods: { v2: 0 } } },
      'approve',
      'promote fully',
      healthyOn('v2'),
      { deploy: 'v3' },
      pausedAt(1, { message: 'CanaryPauseStep', pods: { v3: 1 } }),
    ],
  },
];
