// Each way back to the stable, under each fault that holds an update.

import { by, TEMPLATES } from '../checks/templates.ts';
import {
  BASIC,
  BLUE_GREEN,
  brisk,
  NGINX,
  neverPromoted,
  PING_PONG,
  ROUTED,
  type Setup,
  type Strategy,
  small,
  unseen,
} from '../evidence/setups.ts';
import { templateOf } from '../runner/manifests.ts';
import type { Pattern } from '../runner/patterns.ts';
import type { Facts, Line, Scenario } from '../vocabulary.ts';
import { abortedTo, absent, healthyOn, pausedAt, pausingAt, podTemplate } from '../vocabulary.ts';

interface Fault {
  what: string;
  strategy: Strategy;
  setup?: Partial<Setup>;
  damage: Line;
  /** Without one, applying the stable's template is the cure, so no return to the stable can happen under the fault. */
  cure?: Line;
  /** Where the traffic is once the stable has taken all that it can. */
  traffic: Pattern<Facts>;
}

const invalid = { phase: 'Degraded', conditions: { InvalidSpec: 'True InvalidSpec' } };
const held: Line = { expect: { ...invalid, message: /^InvalidSpec:/ } };
const aborted = { ...invalid, aborted: true, message: /^RolloutAborted:/ };
const onStable = (v1: number) => ({ stable: 'v1', pods: { v1, total: v1 }, available: { v1 } });

const returned = { weight: 0, share: { v1: 100 } };
const repointed = { selects: { canary: 'v1' } };
const LOSSY = { losesRequests: 'something on their way is missing' };
const badStep = { damage: { editCanary: { steps: pausingAt(120) } }, cure: { editCanary: { steps: pausingAt(50) } } };
const unselectedTemplate: Line = { edit: { template: templateOf('v3', { app: 'other' }) } };
const missing = (key: string) => ({ damage: { delete: key }, cure: { sync: key } });
const { apiVersion, kind } = podTemplate;

const MISSING_WORKLOAD: Fault = {
  what: 'a missing workload',
  strategy: ROUTED,
  setup: { objects: [podTemplate], spec: { workloadRef: { apiVersion, kind, name: 'legacy' } } },
  damage: { delete: 'PodTemplate/legacy' },
  traffic: returned,
};

const FAULTS: Fault[] = [
  { what: 'an invalid step', strategy: BASIC, ...badStep, traffic: {} },
  { what: 'an invalid step', strategy: ROUTED, ...badStep, traffic: returned },
  { what: 'an invalid template', strategy: ROUTED, damage: unselectedTemplate, traffic: returned },
  MISSING_WORKLOAD,
  { what: 'a missing route', strategy: ROUTED, setup: LOSSY, ...missing('HTTPRoute/web'), traffic: {} },
  {
    what: 'a malformed route',
    strategy: ROUTED,
    setup: LOSSY,
    damage: { patch: 'HTTPRoute/web', with: { spec: { rules: [{ backendRefs: [{ name: 'canary', port: 80 }] }] } } },
    cure: { sync: 'HTTPRoute/web' },
    traffic: repointed,
  },
  {
    what: 'the loss of one of two routes',
    strategy: ROUTED,
    setup: { ...LOSSY, routers: ['gateway', 'traefik'] },
    ...missing('TraefikService/web'),
    traffic: { weights: { 'HTTPRoute/web': 0 } },
  },
  {
    what: 'a missing stable Service',
    strategy: ROUTED,
    setup: LOSSY,
    ...missing('Service/stable'),
    traffic: repointed,
  },
  { what: 'a missing canary Service', strategy: NGINX, setup: LOSSY, ...missing('Service/canary'), traffic: returned },
  { what: 'an invalid step', strategy: PING_PONG, ...badStep, traffic: returned },
  {
    what: 'a missing preview Service',
    strategy: BLUE_GREEN,
    setup: LOSSY,
    ...missing('Service/preview'),
    traffic: { selects: { active: 'v1' } },
  },
];

function retreatsUnder(fault: Fault): Scenario[] {
  const { what, strategy, damage, cure, traffic } = fault;
  const setup = { ...strategy.setup, ...fault.setup };
  const begin: Line[] = [{ deploy: 'v2' }, strategy.waiting(), neverPromoted, damage, held];
  const reapply: Line = fault === MISSING_WORKLOAD ? { sync: 'PodTemplate/legacy' } : { deploy: 'v1' };
  const cured = { conditions: { InvalidSpec: absent } };
  const end: Line[] = cure ? [cure, abortedTo('v1', cured)] : [reapply, healthyOn('v1', cured)];

  const abort: Scenario = {
    name: `${strategy.kind} is aborted and scaled despite ${what}`,
    ...setup,
    script: [
      ...begin,
      'abort',
      { expect: { ...aborted, ...onStable(2), ...traffic } },
      { scale: 3 },
      { expect: onStable(3) },
      ...end,
    ],
  };
  const failure: Scenario | undefined = setup.canary && {
    name: `the stable of ${strategy.kind} is scaled, and a failed analysis aborts, despite ${what}`,
    ...setup,
    objects: [...TEMPLATES, ...(setup.objects ?? [])],
    canary: { ...setup.canary, analysis: by('endless') },
    script: [
      ...begin,
      { scale: 3 },
      { expect: { ...invalid, step: 1, pods: { v1: strategy === BASIC ? 2 : 3 } } },
      { metrics: 'bad' },
      { expect: { ...aborted, ...onStable(3), ...traffic } },
      ...end,
    ],
  };
  const rollback: Scenario | undefined = cure && {
    name: `${strategy.kind} returns to its stable template despite ${what}`,
    ...setup,
    script: [
      ...begin,
      { deploy: 'v1' },
      { expect: { ...invalid, ...onStable(2), ...traffic, status: { currentPodHash: 'v1' } } },
      cure,
      healthyOn('v1'),
    ],
  };
  return [abort, failure, rollback].filter((scenario) => scenario !== undefined);
}

export const retreats: Scenario[] = [
  {
    name: 'with the canary Service gone, an abort and a rise in replicas put all traffic on that many stable pods',
    essential: true,
    ...ROUTED.setup,
    ...LOSSY,
    replicas: 4,
    canary: { ...brisk, steps: pausingAt(25) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { weight: 25 }),
      { delete: 'Service/canary' },
      'abort',
      { scale: 8 },
      { expect: { ...aborted, ...onStable(8), ...returned } },
    ],
  },
  {
    name: 'the weight of a missing canary Service returns to the stable with no abort, and comes back with the Service',
    ...ROUTED.setup,
    ...LOSSY,
    script: [
      { deploy: 'v2' },
      ROUTED.waiting(),
      { always: { step: 1, aborted: false } },
      { delete: 'Service/canary' },
      { expect: { ...invalid, ...returned, message: /^InvalidSpec: .*Service "canary"/ } },
      { sync: 'Service/canary' },
      ROUTED.waiting(),
    ],
  },
  ...FAULTS.flatMap(retreatsUnder),
  {
    name: 'a failed post-promotion analysis returns the active Service despite a missing preview Service',
    ...small,
    ...LOSSY,
    objects: TEMPLATES,
    blueGreen: { ...brisk, postPromotionAnalysis: by('endless') },
    script: [
      { deploy: 'v2' },
      { expect: { selects: { active: 'v2' }, checks: [/Running/] } },
      { delete: 'Service/preview' },
      held,
      { metrics: 'bad' },
      { expect: { ...aborted, ...onStable(2), selects: { active: 'v1' } } },
    ],
  },
  {
    name: 'an abort that arrives with an invalid template takes the running canary back',
    ...ROUTED.setup,
    script: [
      { deploy: 'v2' },
      ROUTED.waiting(),
      { always: { revisions: { v3: absent } } },
      ...unseen(unselectedTemplate, 'abort'),
      { expect: { ...invalid, aborted: true, ...onStable(2), ...returned } },
    ],
  },
  {
    name: 'an abort beside a new template that cannot start yet still holds once the spec is mended',
    ...ROUTED.setup,
    script: [
      { deploy: 'v2' },
      ROUTED.waiting(),
      { always: { pods: { v3: 0 } } },
      badStep.damage,
      { deploy: 'v3' },
      held,
      'abort',
      { expect: { ...invalid, aborted: true, ...onStable(2), ...returned } },
      badStep.cure,
      abortedTo('v1', { conditions: { InvalidSpec: absent } }),
    ],
  },
];
