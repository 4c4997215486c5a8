import {
  abortedTo,
  downAtMost,
  forBothKinds,
  healthyOn,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  stays,
} from './vocabulary.ts';

const canary = { steps: pausingAt(33, 67) };

export const commands: Scenario[] = [
  ...forBothKinds('a retry runs the steps from the first', {
    canary,
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1),
      'promote',
      pausedAt(3, { pods: { v2: 2 } }),
      'abort',
      abortedTo('v1', { pods: { v1: 3 } }),
      'retry',
      pausedAt(1, { pods: { v1: 2, v2: 1 }, created: { v2: 3 }, template: 'v2' }),
    ],
  }),
  ...forBothKinds('a full promotion skips the steps, and still replaces one pod at a time', {
    canary,
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1),
      'promote fully',
      healthyOn('v2', { created: { v1: 3, v2: 3 } }),
    ],
  }),
  ...forBothKinds('an abort at 100% returns every pod, though no history is kept', {
    workload: { revisionHistoryLimit: 0 },
    canary: { steps: pausingAt(100) },
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1, { pods: { v2: 3 }, stable: 'v1' }),
      stays({ revisions: ['v1', 'v2'] }, 'an abort needs the stable'),
      'abort',
      abortedTo('v1', { pods: { v1: 3, v2: 0 } }),
      'retry',
      pausedAt(1, { pods: { v2: 3 } }),
      'promote',
      healthyOn('v2', { revisions: ['v2'] }),
    ],
  }),
  ...forBothKinds("the stable's template in mid-update returns the pods with no steps", {
    canary,
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1),
      { deploy: 'v1' },
      healthyOn('v1', { created: { v1: 4, v2: 1 } }),
    ],
  }),
  ...forBothKinds('an undo to an earlier revision runs the steps', {
    canary: { steps: pausingAt(33) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'promote',
      healthyOn('v2'),
      { undoTo: 1 },
      pausedAt(1, { pods: { v1: 1, v2: 2 }, stable: 'v2' }),
    ],
  }),
  ...forBothKinds('a paused Rollout holds a new template', {
    canary,
    script: [
      'pause',
      { deploy: 'v2' },
      { expect: { phase: 'Paused' } },
      stays({ removed: [] }, 'it is paused'),
      'resume',
      pausedAt(1, { pods: { v2: 1 } }),
    ],
  }),
  ...forBothKinds('a restart replaces each pod once, one at a time, and makes no revision', {
    canary,
    script: [
      downAtMost(1),
      'restart',
      healthyOn('v1', { created: { v1: 6 }, revisions: ['v1'], status: { restartedAt: /./ } }),
    ],
  }),
  ...forBothKinds('a restart waits for the update to end', {
    canary: { steps: pausingAt(33) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      releasedAtMost('v1', 3),
      'restart',
      stays({ created: { total: 4 }, pods: { total: 3 } }, 'an update is open'),
      'promote',
      healthyOn('v2', { created: { v2: 4 }, status: { restartedAt: /./ } }),
    ],
  }),
];
