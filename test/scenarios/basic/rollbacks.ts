import type { Line, Scenario } from '../vocabulary.ts';
import { atLeast, has, healthyOn, inPreview, pausedAt, pausingAt, times } from '../vocabulary.ts';

const SKIP = /^Normal SkipSteps: /;
const spec = { rollbackWindow: { revisions: 1 } };

/** Leaves v3 stable, with no revision between it and v2, and one between it and v1. */
const threeRevisions: Line[] = [{ deploy: 'v2' }, healthyOn('v2'), { deploy: 'v3' }, healthyOn('v3')];

export const rollbacks: Scenario[] = [
  {
    name: 'a return to a revision inside the window skips the steps, but not the wait for pods',
    replicas: 1,
    spec,
    routers: ['gateway'],
    canary: { scaleDownDelaySeconds: 0 },
    script: [
      { deploy: 'v2' },
      healthyOn('v2'),
      { editCanary: { steps: pausingAt(50) } },
      { never: { phase: 'Paused' } },
      { always: { available: { v1: 1 } }, when: { share: { v1: atLeast(1) } } },
      { deploy: 'v1' },
      healthyOn('v1', { events: has(SKIP), status: { duration: { completionStatus: 'FastRolledBack' } } }),
    ],
  },
  {
    name: 'a return to a revision outside the window runs the steps, and a wider window reaches further',
    replicas: 1,
    spec,
    script: [
      ...threeRevisions,
      { editCanary: { steps: pausingAt(50) } },
      { deploy: 'v1' },
      pausedAt(1, { stable: 'v3', events: times(0, SKIP) }),
      { deploy: 'v3' },
      healthyOn('v3'),
      { edit: { rollbackWindow: { revisions: 5 } } },
      { never: { phase: 'Paused' } },
      { deploy: 'v2' },
      healthyOn('v2'),
    ],
  },
  {
    name: 'a revision that is newer than the stable is not inside the window',
    replicas: 1,
    spec: { rollbackWindow: { revisions: 5 } },
    canary: { steps: pausingAt(50) },
    script: [
      { always: { stable: 'v1' } },
      { deploy: 'v2' },
      pausedAt(1),
      { deploy: 'v1' },
      healthyOn('v1'),
      { deploy: 'v2' },
      pausedAt(1, { pods: { v2: 1 } }),
    ],
  },
  {
    name: "after blue-green's scale-down delay, only the window skips the pause",
    replicas: 1,
    spec,
    blueGreen: { autoPromotionEnabled: false, scaleDownDelaySeconds: 0 },
    script: [
      { always: { endpoints: { active: atLeast(1) } } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      'promote',
      healthyOn('v2', { pods: { v1: 0 } }),
      { never: { phase: 'Paused' }, until: { stable: 'v1' } },
      { deploy: 'v1' },
      healthyOn('v1', { selects: { active: 'v1' }, pods: { v2: 0 } }),
      { edit: { rollbackWindow: null } },
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
    ],
  },
];
