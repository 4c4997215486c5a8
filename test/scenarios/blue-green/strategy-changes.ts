import type { Line, Scenario } from '../vocabulary.ts';
import { absent, atLeast, healthyOn, inPreview, not, pausedAt, pausingAt, present, service } from '../vocabulary.ts';
import { manual } from './settings.ts';

const canary = { stableService: 'active', canaryService: 'preview', steps: pausingAt(50) };
const blueGreen = { activeService: 'active', previewService: 'preview', ...manual };
const toCanary: Line = { edit: { strategy: { canary, blueGreen: null } } };
const toBlueGreen: Line = { edit: { strategy: { blueGreen, canary: null } } };

const asCanary = { replicas: 2, canary, objects: [service('active'), service('preview')] };
const asBlueGreen = { replicas: 2, blueGreen: manual };

const served: Line = { always: { endpoints: { active: atLeast(1) }, available: { total: atLeast(2) } } };
const untouched: Line = {
  stays: { phase: 'Healthy', pods: { total: 2 }, available: { v1: 2 }, selects: { active: 'v1', preview: 'v1' } },
  for: 10,
  because: 'the template is the same',
};

export const strategyChanges: Scenario[] = [
  {
    name: 'blue-green becomes a canary at rest with no change of pods, and a preview again at a step',
    ...asBlueGreen,
    script: [
      served,
      toCanary,
      untouched,
      { deploy: 'v2' },
      pausedAt(1),
      toBlueGreen,
      inPreview('v1', 'v2', {
        pods: { v1: 2, v2: 2 },
        step: absent,
        status: { pauseConditions: [{ reason: 'BlueGreenPause' }] },
      }),
      'promote',
      healthyOn('v2', { selects: { active: 'v2' } }),
    ],
  },
  {
    name: 'a canary becomes blue-green at rest with no change of pods, and from preview runs its steps from the first',
    ...asCanary,
    script: [
      served,
      toBlueGreen,
      untouched,
      { deploy: 'v2' },
      inPreview('v1', 'v2'),
      toCanary,
      pausedAt(1, {
        stable: 'v1',
        pods: { v1: 1, v2: 1 },
        status: { pauseConditions: [{ reason: 'CanaryPauseStep' }] },
      }),
      'promote',
      healthyOn('v2', { selects: { active: 'v2' }, status: { blueGreen: not({ activeSelector: present }) } }),
    ],
  },
];
