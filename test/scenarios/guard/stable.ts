import { absent, has, healthyOn, pausingAt, type Scenario, times } from '../vocabulary.ts';

const WARNING = /^Warning StableCrashing: container "web" of the stable revision 1 keeps crashing \(exit code 1\)/;

export const crashingStable: Scenario[] = [
  {
    name: 'a stable that keeps crashing at rest gets one Warning, and a condition until it stays up',
    replicas: 4,
    podsStartIn: 2,
    spec: { guard: { upSeconds: 60 } },
    script: [
      { crashLoop: 'v1', after: 12 },
      { expect: { conditions: { StableCrashing: /^True/ }, events: has(WARNING) }, within: 30 },
      { stays: { conditions: { StableCrashing: /^True/ } }, for: 60, because: 'it is ready only between crashes' },
      { mend: 'v1' },
      healthyOn('v1', { conditions: { StableCrashing: absent }, events: times(1, WARNING) }),
    ],
  },
  {
    name: 'one crash of every stable pod is no crash loop',
    replicas: 4,
    podsStartIn: 2,
    script: [
      { always: { conditions: { StableCrashing: absent } } },
      { crash: 'v1', pods: 4 },
      { expect: { phase: 'Progressing' } },
      healthyOn('v1'),
    ],
  },
  {
    name: 'a crashing stable does not hold up the update that mends it',
    replicas: 4,
    podsStartIn: 2,
    canary: { steps: pausingAt(25) },
    script: [
      { crashLoop: 'v1', after: 12 },
      { expect: { conditions: { StableCrashing: /^True/ } } },
      { deploy: 'v2' },
      { expect: { phase: 'Paused', conditions: { StableCrashing: /^True/, Crashing: absent } } },
      'promote',
      healthyOn('v2', { conditions: { StableCrashing: absent } }),
    ],
  },
];
