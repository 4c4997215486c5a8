// A first revision takes all the traffic with no step, and deleting a Rollout makes any revision a first one. So policies hold it too.

import type { RolloutStatus } from '../../api/rollout.ts';
import { nextOf } from '../../api/time.ts';
import { dated, type Finding } from '../model/conditions.ts';
import { lacksApproval, type PolicyState } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Observation } from '../observe/observe.ts';
import { isFirstDeploy } from '../observe/revisions.ts';
import { holdsOfPolicies } from '../progress/policies.ts';
import { type Decision, NOTHING } from '../report/decision.ts';
import { troubleEvents } from '../report/events.ts';
import { describePolicyHold, policyEvents, policyFindings, recordOf } from '../report/policies.ts';

/** Undefined unless a policy holds it. It then gets no ReplicaSet and no role, since a stable may always be scaled up. */
export function whileFirstDeployIsHeld(
  { now }: Snapshot,
  observation: Observation,
  policy: PolicyState,
): Decision | undefined {
  const { rollout, revisions } = observation;
  if (!isFirstDeploy(revisions, rollout)) return undefined;
  const holds = holdsOfPolicies(policy, policy.applied.filter(lacksApproval), false);
  if (!holds[0]) return undefined;

  const before = rollout.status ?? {};
  const { summary, detail } = describePolicyHold(holds[0]);
  const findings: Finding[] = [
    { type: 'Progressing', status: 'Unknown', reason: 'RolloutPaused', message: `Rollout is paused ${detail}` },
    { type: 'Paused', status: 'True', reason: 'RolloutPaused', message: 'Rollout is paused' },
    ...policyFindings(policy, true),
  ];
  const status: RolloutStatus = {
    ...before,
    phase: 'Paused',
    message: summary,
    conditions: dated(before.conditions, findings, now),
    observedGeneration: String(rollout.metadata.generation),
    serin: { ...before.serin, policy: { ...recordOf(policy, holds, before.serin?.policy), firstDeploy: true } },
  };
  return {
    ...NOTHING,
    status,
    events: [...policyEvents(before, status, revisions.current.number), ...troubleEvents(before, status)],
    wakeAt: nextOf(
      now,
      policy.applied.map(({ changesAt }) => changesAt),
    ),
  };
}
