import {
  abortedTo,
  absent,
  forBothKinds,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  stays,
} from './vocabulary.ts';

export const missingPolicies: Scenario[] = forBothKinds(
  'without the policies no update goes on, and an abort still works',
  {
    canary: { steps: pausingAt(33, 67) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      releasedAtMost('v2', 1, { conditions: { PoliciesMissing: absent }, created: { v1: 4 } }),
      'delete the policies',
      { expect: { phase: 'Degraded', conditions: { PoliciesMissing: /^True/ } }, within: 61 },
      'promote',
      stays({ pods: { v1: 2, v2: 1 }, unkept: 0 }, 'nothing would hold the update back from a sync'),
      'abort',
      abortedTo('v1', { pods: { v1: 3 } }),
      'apply the policies',
      { expect: { conditions: { PoliciesMissing: absent } } },
      'retry',
      pausedAt(1, { pods: { v1: 2, v2: 1 } }),
    ],
  },
);
