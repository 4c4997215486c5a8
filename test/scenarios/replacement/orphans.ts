// Deleting a workload with --cascade=orphan and creating it again is how its immutable fields are changed.
import {
  abortedTo,
  downAtMost,
  forBothKinds,
  healthyOn,
  type Line,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  stays,
} from './vocabulary.ts';

const WAYS: [string, Partial<Scenario>][] = [
  ['the annotation', { annotation: '33% manual' }],
  ['a Rollout', { canary: { steps: pausingAt(33) } }],
];

const recreatedWith = (deploy: 'v1' | 'v2'): Line[] => ['delete the workload leaving orphans', { deploy }];

export const orphans: Scenario[] = WAYS.flatMap(([way, setup]) => [
  ...forBothKinds(`with ${way}, creating it again replaces no pod, and with a new image runs the steps`, {
    ...setup,
    script: [
      { always: { removed: [] }, until: { template: 'v2' } },
      downAtMost(1),
      releasedAtMost('v2', 1),
      ...recreatedWith('v1'),
      healthyOn('v1', { marked: true }),
      ...recreatedWith('v2'),
      pausedAt(1, { stable: 'v1', created: { v1: 3, v2: 1 } }),
    ],
  }),
  ...forBothKinds(`with ${way}, creating it again in mid-update promotes nothing, and an abort still works`, {
    ...setup,
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1),
      releasedAtMost('v2', 1),
      ...recreatedWith('v2'),
      pausedAt(1, { stable: 'v1' }),
      stays({ pods: { v1: 2, v2: 1 } }, 'the step waits for a person'),
      'abort',
      abortedTo('v1', { pods: { v1: 3 } }),
    ],
  }),
]);
