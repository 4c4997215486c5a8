import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, healthyOn, pause, pausedAt } from '../vocabulary.ts';
import { BASIC, BLUE_GREEN, brisk, neverPromoted, ROUTED, small, unseen } from './setups.ts';

const steps = [{ setWeight: 50 }, { pause: { duration: '1h' } }, pause];

/** The patch is that of Argo CD's skip-current-step. */
const skipOnePause: Line[] = [
  { deploy: 'v2' },
  { expect: { phase: 'Paused', step: 1 } },
  { editStatus: { pauseConditions: null, currentStepIndex: 2 } },
  pausedAt(2),
  { stays: { step: 2, stable: 'v1' }, for: 10, because: 'one command passes one gate' },
  'promote',
  healthyOn('v2'),
];

export const commands: Scenario[] = [
  {
    name: 'skipping a timed pause does not pass the pause after it',
    essential: true,
    ...small,
    canary: { steps },
    script: skipOnePause,
  },
  {
    name: 'skipping a timed pause behind a router does not pass the pause after it',
    ...ROUTED.setup,
    canary: { ...brisk, steps },
    script: skipOnePause,
  },
  ...[BASIC, ROUTED, BLUE_GREEN].map(
    ({ kind, setup, waiting }): Scenario => ({
      name: `an abort that arrives with a new template of ${kind} applies to that template`,
      ...setup,
      script: [
        neverPromoted,
        { always: { pods: { v1: 2, v2: 0 } }, until: { phase: 'Degraded' } },
        ...unseen({ deploy: 'v2' }, 'abort'),
        abortedTo('v1', { pods: { v1: 2, v2: 0 } }),
        'retry',
        waiting(),
      ],
    }),
  ),
];
