// An analysis or a timed pause is evidence only while the canary has its requests.
import { by, TEMPLATES } from '../trials/templates.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { gatewayReports, pause, pausedAt } from '../vocabulary.ts';
import { brisk, neverPromoted, ROUTED } from './setups.ts';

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

export const soaks: Scenario[] = GATES.flatMap(({ gate, step }) =>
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
        { expect: { step: 2 } },
        { stays: { step: 2 }, for: 2, because: 'the gate must have begun' },
        neverPromoted,
        damage,
        { expect: { step: 0 } },
        ...cure,
        { stays: { step: 0 }, for: 45, because: 'that is longer than the gate' },
      ],
    }),
  ),
);
