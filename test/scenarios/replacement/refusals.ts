import {
  forBothKinds,
  healthyOn,
  noPodIsRemoved,
  pausedAt,
  pausingAt,
  type Scenario,
  statefulSet,
  stays,
} from './vocabulary.ts';

const canary = { steps: pausingAt(33) };
const experiment = { templates: [{ name: 'trial', specRef: 'canary' }] };

const REFUSED: [what: string, strategy: object, reason: RegExp, mend: object][] = [
  [
    'a router',
    { canary: { stableService: 'stable', canaryService: 'canary', trafficRouting: { smi: {} } } },
    /trafficRouting.*requests cannot be split by revision/,
    { canary: { stableService: null, canaryService: null, trafficRouting: null } },
  ],
  [
    'blue-green',
    { canary: null, blueGreen: { activeService: 'active' } },
    /blueGreen.*no place for another/,
    { canary, blueGreen: null },
  ],
  ['an experiment', { canary: { steps: [{ experiment }] } }, /experiment.*no place for another/, { canary }],
];

export const refusals: Scenario[] = [
  ...REFUSED.flatMap(([what, strategy, reason, mend]) =>
    forBothKinds(`${what} is refused with the reason, and the template is held until that is mended`, {
      canary,
      script: [
        { edit: { strategy } },
        { expect: { phase: 'Degraded', message: reason, conditions: { InvalidSpec: /^True/ } } },
        { deploy: 'v2' },
        stays({ removed: [] }, 'the Rollout is invalid'),
        { edit: { strategy: mend } },
        pausedAt(1, { pods: { v2: 1 } }),
      ],
    }),
  ),
  {
    name: 'a StatefulSet under OnDelete is refused and left as it is, until it has RollingUpdate',
    ...statefulSet(2),
    unadopted: true,
    workload: { updateStrategy: { type: 'OnDelete' } },
    canary,
    script: [
      noPodIsRemoved,
      'create the Rollout',
      {
        expect: {
          phase: 'Degraded',
          message: /OnDelete/,
          marked: false,
          updateStrategy: { type: 'OnDelete' },
        },
      },
      { workload: { updateStrategy: { type: 'RollingUpdate' } } },
      healthyOn('v1'),
    ],
  },
];
