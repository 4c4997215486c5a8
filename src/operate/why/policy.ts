// The answers of `why` for an update that a RolloutPolicy holds, or is going to.

import { describeApproval, describeFreeze, describeGroups, describePolicy } from '../../api/policy-words.ts';
import type { Binding, PolicyRecord } from '../../api/schema/policy-record.ts';
import { sentenceOf } from '../../api/words.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { POLICY_UNUSABLE } from '../../core/model/policy.ts';
import {
  bindingsInForce,
  CONTROLLER_NAMESPACE,
  FREEZE_ALL,
  FREEZE_ONE,
  policyHoldsOf,
  policyRecordIn,
  unapprovedIn,
} from '../../status/policy.ts';
import { ABORT, type Addition, type Advice, type Case, type Finding } from './finding.ts';

const UNVERIFIED =
  "No approval or override counts, since Serin's admission policy that verifies names is not in force in this namespace.";
const PROMOTED_IN_FULL = 'It has been promoted in full, so it will skip its remaining steps once no policy holds it.';

/** `withPolicyRemarks` adds what can be done about it. */
export function heldByPolicy({ rollout, view }: Case): Addition {
  const isPaused = Boolean(rollout.status?.pauseConditions?.length);
  return {
    notes: [
      ...policyHoldsOf(rollout).slice(1).map(sentenceOf),
      ...(isPaused ? ['It is also at a pause, which no approval or override ends.'] : []),
    ],
    advice: view.updating ? [ABORT] : [],
  };
}

/** Adds what the policies ask to any answer, and takes out the advice to promote where they would not let that through. */
export function withPolicyRemarks({ rollout, view }: Case, finding: Finding): Finding {
  // The status is then about to describe another revision.
  if (finding.state === 'unseen' || finding.state === 'settling') return finding;
  const record = policyRecordIn(rollout);
  const holds = policyHoldsOf(rollout);
  const isTold = ['policy-unusable', 'frozen', 'approval-required'].includes(finding.state);
  const unusable = conditionOf(rollout.status?.conditions, POLICY_UNUSABLE)?.message;
  const notes = [
    ...(isTold ? [] : holds.map(sentenceOf)),
    ...(unusable && holds.length === 0 ? [sentenceOf(unusable)] : []),
    ...(record.candidate ? (record.bindings ?? []).flatMap((each) => notesOn(each, view.aborted)) : []),
    ...(holds.length > 0 && rollout.status?.promoteFull ? [PROMOTED_IN_FULL] : []),
    ...(record.unverified ? [UNVERIFIED] : []),
  ];
  const isInVain = ({ action }: Advice): boolean =>
    holds.length > 0
      ? action === 'promote' || action === 'promoteFull'
      : action === 'promoteFull' && unapprovedIn(record).length > 0;
  const added = view.aborted ? [] : [...mending(record, view.namespace), ...grants(record, view.name)];
  const kept = finding.advice.filter((each) => !isInVain(each));
  return {
    ...finding,
    notes: [...(finding.notes ?? []), ...notes],
    advice: isTold ? [...added, ...kept] : [...kept, ...added],
  };
}

function notesOn({ name, freeze, approval, override }: Binding, isAborted: boolean): string[] {
  if (override?.user !== undefined)
    return [`${JSON.stringify(override.user)} has overridden ${describePolicy(name)} for this revision.`];
  const { approvers = [], count = 0, awaited = false } = approval ?? {};
  const names = approvers.map((each) => JSON.stringify(each)).join(' and ');
  return [
    isAborted && freeze && `A retry would be held by ${describeFreeze(name, freeze)}.`,
    names && `Approved by ${names}, under ${describePolicy(name)}.`,
    approval &&
      approvers.length < count &&
      (isAborted || !awaited) &&
      `${isAborted ? 'A retry would' : 'It will'} need ${describeApproval(name, approval)}.`,
  ].flatMap((note) => note || []);
}

/** What whoever may write the policies, or runs the controller, can do. */
function mending(record: PolicyRecord, namespace: string): Advice[] {
  const ofBindings = bindingsInForce(record).flatMap(({ name, problem, freeze }): Advice[] => {
    if (problem) return [{ text: `Have the owner of ${describePolicy(name)} put that right` }];
    if (!freeze) return [];
    const [home = '', own] = name.split('/');
    const text = 'End the freeze, for every Rollout that it holds';
    const elsewhere = home === CONTROLLER_NAMESPACE ? [] : ['--controller-namespace', home];
    if (own === FREEZE_ALL) return [{ text, command: ['serin', 'unfreeze', '-A', ...elsewhere] }];
    if (own === FREEZE_ONE && home === namespace) return [{ text, command: ['serin', 'unfreeze'] }];
    return freeze.until ? [] : [{ text: `The freeze lasts until the owner of ${describePolicy(name)} removes it` }];
  });
  const install =
    'Have an administrator install the admission policies from deploy/policies or the chart; they need Kubernetes 1.30';
  return [
    ...(record.unreadable ? [{ text: 'It goes on by itself once that is put right' }] : []),
    ...(record.unverified ? [{ text: install }] : []),
    ...ofBindings,
  ];
}

/** None is offered that would not count. */
function grants(record: PolicyRecord, rollout: string): Advice[] {
  if (record.unverified || record.unreadable) return [];
  const approving = unapprovedIn(record).flatMap(({ approval }) => approval?.groups ?? []);
  const overriding = bindingsInForce(record).flatMap(({ problem, freeze, approval, override }) =>
    problem || freeze || approval?.awaited ? (override?.groups ?? []) : [],
  );
  const offer = (verb: string, groups: string[], ...command: string[]): Advice[] =>
    groups.length > 0 ? [{ text: `${verb}, as a member of ${describeGroups([...new Set(groups)])}`, command }] : [];
  return [
    ...offer('Approve it', approving, 'serin', 'approve', rollout),
    ...offer('Override the policy', overriding, 'serin', 'override', rollout, '--reason', 'TEXT'),
  ];
}
