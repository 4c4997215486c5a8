import { manual } from '../blue-green/settings.ts';
import { by, TEMPLATES } from '../checks/templates.ts';
import type { Scenario } from '../vocabulary.ts';
import { abortedTo, has, healthyOn, inPreview, pausedAt, pausingAt } from '../vocabulary.ts';
import { FREEZE, frozen, policyComes, policyGoes, withPolicy } from './setups.ts';

const base = { ...withPolicy(FREEZE), podsStartIn: 5 };
const because = 'the freeze holds it';

export const freezes: Scenario[] = [
  {
    name: 'a freeze is passed by no promote and no edit of the steps, and stops the progress deadline',
    ...base,
    essential: true,
    replicas: 4,
    spec: { progressDeadlineSeconds: 60, progressDeadlineAbort: true },
    canary: { steps: pausingAt(25, 50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      ...policyComes,
      'promote',
      'promote fully',
      { editCanary: { steps: [] } },
      { stays: { ...frozen, pods: { v1: 3, v2: 1 } }, for: 70, because },
      policyGoes,
      healthyOn('v2', { events: has(/RolloutFrozen: Revision 2 is held by the freeze "Incident"/) }),
    ],
  },
  {
    name: 'in a freeze the stable scales, an abort and a return go through, and a retry waits',
    ...base,
    replicas: 4,
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      ...policyComes,
      { scale: 6 },
      { rests: { ...frozen, pods: { v1: 4, v2: 2 } } },
      { scale: 2 },
      { rests: { ...frozen, pods: { v1: 1, v2: 1 } } },
      'abort',
      abortedTo('v1', { pods: { v1: 2, v2: 0 } }),
      'retry',
      { rests: { ...frozen, pods: { v1: 2, v2: 0 } } },
      { deploy: 'v1' },
      healthyOn('v1'),
    ],
  },
  {
    name: 'behind a router a frozen canary keeps its weight, and has the pods for it when N rises',
    ...base,
    replicas: 4,
    routers: ['gateway'],
    canary: { steps: pausingAt(25, 75) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      ...policyComes,
      'promote',
      { scale: 8 },
      { rests: { ...frozen, weight: 25, pods: { v1: 8, v2: 2 } } },
      'override',
      pausedAt(3, { message: 'CanaryPauseStep', weight: 75 }),
    ],
  },
  {
    name: 'a frozen preview is not switched to',
    ...base,
    replicas: 2,
    blueGreen: manual,
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      ...policyComes,
      'promote fully',
      { stays: { ...frozen, selects: { active: 'v1' } }, for: 20, because },
      policyGoes,
      healthyOn('v2'),
    ],
  },
  {
    name: 'analysis goes on in a freeze and aborts, and starts for no canary that has no pods',
    ...base,
    ...withPolicy(FREEZE, TEMPLATES),
    replicas: 2,
    canary: { analysis: by('endless'), steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      ...policyComes,
      { metrics: 'bad' },
      abortedTo('v1'),
      { deploy: 'v3' },
      { rests: { ...frozen, checks: ['web-v2-2 Failed'], pods: { v3: 0 } } },
    ],
  },
  {
    name: 'a freeze holds a first deploy before it has a ReplicaSet',
    ...base,
    without: [],
    fresh: true,
    replicas: 2,
    canary: {},
    script: [
      { deploy: 'v1' },
      { expect: frozen },
      { deploy: 'v2' },
      { stays: { ...frozen, pods: { total: 0 } }, for: 10, because },
      policyGoes,
      healthyOn('v2', { revisions: { v1: undefined, v2: 1 } }),
    ],
  },
];
