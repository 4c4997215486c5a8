import { ROLLOUT_POLICY } from '../../../src/api/kinds.ts';
import { approvalAbove, awaitingApproval, FREEZE, frozen, policyGoes } from '../policies/setups.ts';
import { object } from '../runner/manifests.ts';
import {
  abortedTo,
  forBothKinds,
  healthyOn,
  type Line,
  pausedAt,
  pausingAt,
  present,
  type Scenario,
  stays,
} from './vocabulary.ts';

const comes = (spec: object): Line[] => [
  { create: object(ROLLOUT_POLICY, 'rules', spec) },
  { expect: { status: { serin: { policy: present } } } },
];

export const policies: Scenario[] = [
  ...forBothKinds('a freeze replaces no pod but for an abort', {
    canary: { steps: pausingAt(33) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      ...comes(FREEZE),
      'promote fully',
      stays({ ...frozen, pods: { v1: 2, v2: 1 } }, 'the freeze holds it'),
      'abort',
      abortedTo('v1', { pods: { v1: 3 } }),
      'retry',
      { rests: { ...frozen, pods: { v1: 3 } } },
      policyGoes,
      pausedAt(1, { message: 'CanaryPauseStep', pods: { v2: 1 } }),
    ],
  }),
  ...forBothKinds('the pods above aboveWeight wait for an approval', {
    canary: { steps: [{ setWeight: 33 }, { setWeight: 67 }] },
    script: [
      ...comes(approvalAbove(50)),
      { deploy: 'v2' },
      { rests: { ...awaitingApproval, pods: { v1: 2, v2: 1 } } },
      'approve',
      healthyOn('v2'),
    ],
  }),
];
