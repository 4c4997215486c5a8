// A first revision takes all the traffic with no step, and deleting a Rollout makes any revision a first one. So policies hold it too.

import { warningEvent } from '../../api/changes.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { nextOf, timestamp } from '../../api/time.ts';
import { generationOf } from '../../workloads/referenced.ts';
import { dated, type Finding } from '../model/conditions.ts';
import type { PolicyHold } from '../model/holds.ts';
import { lacksApproval, type PolicyState } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Observation } from '../observe/observe.ts';
import { isFirstDeploy } from '../observe/revisions.ts';
import { candidateOf, holdsOfPolicies } from '../progress/policies.ts';
import { type Decision, NOTHING } from '../report/decision.ts';
import { troubleEvents } from '../report/events.ts';
import { describePolicyHold, policyEvents, policyFindings, recordOf } from '../report/policies.ts';

const ABORTED = 'Rollout aborted its first revision, which had not started';

type Report = Pick<RolloutStatus, 'phase' | 'message'> & { findings: Finding[] };

/**
 * Undefined unless a policy holds it, or it was aborted while one did. It then gets no ReplicaSet and no role, since a stable may
 * always be scaled up.
 */
export function whileFirstDeployIsHeld(
  { now }: Snapshot,
  observation: Observation,
  asked: PolicyState,
): Decision | undefined {
  const { rollout, revisions, referenced } = observation;
  if (!isFirstDeploy(revisions, rollout)) return undefined;
  const policy = fromFirstPod(asked);
  const before = rollout.status ?? {};
  const [stored, candidate] = [before.serin?.policy, candidateOf(observation)];
  const holds = holdsOfPolicies(policy, policy.applied.filter(lacksApproval), false);
  const isForThis = before.abortedAt === undefined || stored?.candidate === candidate;
  const isAborted = before.abort === true && isForThis && (stored?.firstDeploy === true || holds.length > 0);
  const report = isAborted ? aborted(policy) : holds[0] && held(holds[0], policy);
  if (!report) return undefined;

  const grants = policy.grants.filter(({ command }) => !isAborted || command === 'override');
  const status: RolloutStatus = {
    ...before,
    phase: report.phase,
    message: report.message,
    conditions: dated(before.conditions, report.findings, now),
    abort: isAborted || undefined,
    abortedAt: isAborted ? (before.abortedAt ?? timestamp(now)) : undefined,
    observedGeneration: String(rollout.metadata.generation),
    workloadObservedGeneration: generationOf(referenced),
    serin: {
      ...before.serin,
      policy: { ...recordOf({ ...policy, grants }, holds, stored), candidate, firstDeploy: true },
    },
  };
  return {
    ...NOTHING,
    status,
    events: [
      ...(isAborted && !before.abortedAt ? [warningEvent('RolloutAborted', ABORTED)] : []),
      ...policyEvents(before, status, revisions.current.number),
      ...troubleEvents(before, status),
    ],
    wakeAt: nextOf(
      now,
      policy.applied.map(({ changesAt }) => changesAt),
    ),
  };
}

/** It has no steps, so `aboveWeight` gives it nothing, and no message should say that it does. */
function fromFirstPod(policy: PolicyState): PolicyState {
  const applied = policy.applied.map(({ spec, ...rest }) => ({
    ...rest,
    spec: { ...spec, approval: spec.approval && { ...spec.approval, aboveWeight: 0 } },
  }));
  return { ...policy, applied };
}

function held(hold: PolicyHold, policy: PolicyState): Report {
  const { summary, detail } = describePolicyHold(hold);
  const findings = [
    { type: 'Progressing', status: 'Unknown', reason: 'RolloutPaused', message: `Rollout is paused ${detail}` },
    { type: 'Paused', status: 'True', reason: 'RolloutPaused', message: 'Rollout is paused' },
    ...policyFindings(policy, true),
  ];
  return { phase: 'Paused', message: summary, findings };
}

function aborted(policy: PolicyState): Report {
  const findings = [
    { type: 'Progressing', status: 'False', reason: 'RolloutAborted', message: ABORTED },
    ...policyFindings(policy, false),
  ];
  return { phase: 'Degraded', message: `RolloutAborted: ${ABORTED}`, findings };
}
