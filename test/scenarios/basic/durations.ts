import type { Scenario } from '../vocabulary.ts';
import { abortedTo, absent, atLeast, healthyOn, inPreview, pausedAt, pausingAt, present } from '../vocabulary.ts';

const waiting = {
  status: {
    duration: { rolloutStartedAt: present, manualPauseStartedAt: present, finishedAt: absent },
  },
};
const ended = (completionStatus: string, more = {}) => ({
  status: { duration: { completionStatus, finishedAt: present, manualPauseStartedAt: absent, ...more } },
});
/** The wait of 15 s lasts 3 on the real cluster. */
const waited = { totalManualPauseDurationSeconds: atLeast(2) };

export const durations: Scenario[] = [
  {
    name: 'a promotion and a rollback by the steps are timed, with their waits for a person',
    replicas: 1,
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, waiting),
      { stays: waiting, for: 15, because: 'nobody has promoted it' },
      'promote',
      healthyOn('v2', ended('Promoted', waited)),
      { deploy: 'v1' },
      pausedAt(1, waiting),
      'promote',
      healthyOn('v1', ended('RolledBack')),
    ],
  },
  {
    name: 'an abort ends an attempt, a retry starts another, and a full promotion ends that',
    replicas: 1,
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'abort',
      abortedTo('v1', ended('Aborted')),
      'retry',
      pausedAt(1, { status: { duration: { ...waiting.status.duration, completionStatus: absent } } }),
      'promote fully',
      healthyOn('v2', ended('FastPromoted')),
    ],
  },
  {
    name: "blue-green's pause counts as a wait for a person",
    replicas: 1,
    blueGreen: { autoPromotionEnabled: false, scaleDownDelaySeconds: 0 },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2', waiting),
      { stays: waiting, for: 15, because: 'nobody has promoted it' },
      'promote',
      healthyOn('v2', ended('Promoted', waited)),
    ],
  },
];
