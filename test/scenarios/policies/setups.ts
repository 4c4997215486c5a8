// A scenario's policy comes once its first revision is running, since it would hold that too.
import { ROLLOUT_POLICY } from '../../../src/api/kinds.ts';
import { object, present } from '../vocabulary.ts';

const KEY = 'RolloutPolicy/rules';
const groups = ['system:masters'];

export const FREEZE = { freezes: [{ reason: 'Incident' }], override: { groups } };
export const approvalAbove = (aboveWeight: number) => ({ approval: { groups, aboveWeight } });

export const withPolicy = (spec: object, objects: object[] = []) => ({
  objects: [...objects, object(ROLLOUT_POLICY, 'rules', spec)],
  without: [KEY],
});

export const policyComes = [{ sync: KEY }, { expect: { status: { serin: { policy: present } } } }];
export const policyGoes = { delete: KEY };

export const frozen = { phase: 'Paused', message: /^Frozen: / };
export const awaitingApproval = { phase: 'Paused', message: /^ApprovalRequired: / };
