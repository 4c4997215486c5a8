// An analysis or a timed pause is evidence only while the canary has its requests.

import { by, TEMPLATES } from '../checks/templates.ts';
import { claim, type Pattern } from '../runner/patterns.ts';
import {
  abortedTo,
  type Facts,
  gatewayReports,
  healthyOn,
  type Line,
  pause,
  pausedAt,
  type Scenario,
} from '../vocabulary.ts';
import { BASIC, BLUE_GREEN, brisk, neverPromoted, ROUTED } from './setups.ts';

const GATES = [
  { gate: 'an analysis', step: { analysis: by('long') } },
  { gate: 'a timed pause', step: { pause: { duration: '40s' } } },
];

const selecting = (stray: string | null): Line => ({
  patch: 'Service/canary',
  with: { spec: { selector: { stray } } },
});

const CUTS: { cut: string; damage: Line; cure: Line[] }[] = [
  { cut: 'its Service is missing', damage: { delete: 'Service/canary' }, cure: [{ sync: 'Service/canary' }] },
  { cut: 'its Service selects no pods', damage: selecting('yes'), cure: [selecting(null)] },
  { cut: 'its route is rejected', damage: gatewayReports('False', 'NotAllowedByListeners', 'no listener'), cure: [] },
];

const begun = (facts: Pattern<Facts>): Line[] => [
  { expect: facts },
  { stays: facts, for: 2, because: 'the gate must have begun' },
];

const cutOffGates: Scenario[] = GATES.flatMap(({ gate, step }) =>
  CUTS.map(
    ({ cut, damage, cure }): Scenario => ({
      name: `${gate} does not pass a canary while ${cut}`,
      ...ROUTED.setup,
      losesRequests: 'the canary is cut off',
      objects: TEMPLATES,
      canary: { ...brisk, steps: [pause, { setWeight: 50 }, step] },
      script: [
        { deploy: 'v2' },
        pausedAt(0),
        'promote',
        ...begun({ step: 2 }),
        neverPromoted,
        damage,
        { expect: { step: 0 } },
        ...cure,
        { stays: { step: 0 }, for: 45, because: 'that is longer than the gate' },
      ],
    }),
  ),
);

const BLUE_GREEN_GATES = [
  {
    gate: 'autoPromotionSeconds',
    settings: { autoPromotionSeconds: 40 },
    service: 'preview',
    running: { message: 'BlueGreenPause' },
  },
  {
    gate: 'pre-promotion analysis',
    settings: { prePromotionAnalysis: by('long') },
    service: 'preview',
    running: { checks: [/Running/] },
  },
  {
    gate: 'post-promotion analysis',
    settings: { postPromotionAnalysis: by('long') },
    service: 'active',
    running: { checks: [/Running/] },
  },
];

const withExperiment = (duration: string) => ({
  ...ROUTED.setup,
  canary: {
    ...brisk,
    steps: [
      {
        experiment: {
          templates: [{ name: 'candidate', specRef: 'canary', weight: 50, service: { name: 'candidate' } }],
          duration,
          scaleDownDelaySeconds: 0,
        },
      },
    ],
  },
});
const rejectedWithWeight: Line[] = [
  { deploy: 'v2' },
  { expect: { experimentBackends: { candidate: { share: 50 } } } },
  gatewayReports('False', 'BackendNotFound', 'no such Service'),
];
const abortedAsRejected = {
  aborted: true,
  message: /cannot reach Experiment .* HTTPRoute "web" is rejected: .*no such/,
};

export const soaks: Scenario[] = [
  ...cutOffGates,
  ...GATES.map(
    ({ gate, step }): Scenario => ({
      name: `${gate} does not pass a canary whose ReplicaSet is deleted`,
      ...BASIC.setup,
      losesRequests: 'the canary is deleted',
      objects: TEMPLATES,
      canary: { steps: [pause, { setWeight: 50 }, step] },
      script: [{ deploy: 'v2' }, pausedAt(0), 'promote', ...begun({ step: 2 }), { deleteRevision: 'v2' }, pausedAt(0)],
    }),
  ),
  ...BLUE_GREEN_GATES.map(
    ({ gate, settings, service, running }): Scenario => ({
      name: `${gate} does not pass a candidate while the ${service} Service is missing`,
      ...BLUE_GREEN.setup,
      losesRequests: 'a Service is deleted',
      objects: TEMPLATES,
      blueGreen: { ...brisk, ...settings },
      script: [
        { deploy: 'v2' },
        ...begun(running),
        { delete: `Service/${service}` },
        { stays: { stable: 'v1' }, for: 45, because: 'that is longer than the gate' },
        { sync: `Service/${service}` },
        { stays: { stable: 'v1' }, for: 25, because: 'the gate must run again' },
        healthyOn('v2'),
      ],
    }),
  ),
  {
    name: 'an experiment whose route stays rejected aborts the update before it ends',
    ...withExperiment('10m'),
    script: [
      ...rejectedWithWeight,
      { expect: abortedAsRejected, within: 20 },
      { expect: { experimentBackends: { candidate: claim('no share', (each: any) => !each?.share) } } },
      gatewayReports('True', 'Accepted', ''),
      abortedTo('v1'),
    ],
  },
  {
    name: 'a short experiment does not pass while its route is rejected',
    only: { embedded: 'the rejection must come within seconds' },
    ...withExperiment('8s'),
    script: [...rejectedWithWeight, neverPromoted, { expect: abortedAsRejected }],
  },
  {
    name: 'an experiment outlasts a brief rejection of its route',
    only: { embedded: 'the rejection must end within seconds' },
    ...withExperiment('1m'),
    script: [
      ...rejectedWithWeight,
      { never: { aborted: true } },
      { stays: { step: 0 }, for: 3, because: 'Serin must have seen the rejection' },
      { patchStatus: 'HTTPRoute/web', with: { parents: [] } },
      healthyOn('v2'),
    ],
  },
];
