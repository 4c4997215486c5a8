// What would stop an update that began now, so that a person hears of it before a retry or a rollback and not after.

import { describeApproval, describeFreeze, describePolicy } from '../api/policy-words.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Binding } from '../api/schema/policy-record.ts';
import { sentenceOf } from '../api/words.ts';
import { deploymentHold } from '../status/in-place.ts';
import type { SeenWorkload } from '../status/pod-owner.ts';
import { policyRecordIn } from '../status/policy.ts';
import { isInvalid } from '../status/update.ts';

export function holdsAhead(rollout: Rollout, workload: SeenWorkload | undefined): string[] {
  const { bindings = [], candidate, unreadable } = policyRecordIn(rollout);
  const holds = [
    rollout.spec.paused && 'someone has paused the Rollout, so it goes no further until that is resumed',
    deploymentHold(workload),
    isInvalid(rollout) && 'the Rollout cannot run as it is, so it goes no further until that is corrected',
    unreadable && `it will be held, since ${unreadable}`,
    ...bindings.flatMap((binding) => (candidate === undefined ? holdAtRest(binding) : holdsOf(binding))),
  ];
  return holds.flatMap((hold) => (hold ? sentenceOf(hold) : []));
}

/** At rest the status names a policy, and says nothing of its freezes and approvals. */
function holdAtRest(binding: Binding): string[] {
  const name = describePolicy(binding.name);
  return binding.problem ? holdsOf(binding) : [`any freeze or approval of ${name} will hold it`];
}

function holdsOf({ name, problem, freeze, approval, override }: Binding): string[] {
  const unless = override?.user === undefined ? '' : ', unless it is the revision for which that was overridden';
  return [
    problem && `it will be held, since ${describePolicy(name)} cannot be applied`,
    freeze && `it will be held by ${describeFreeze(name, freeze)}`,
    // An approval is for one attempt, so those that have been given do not count.
    approval && `it will need ${describeApproval(name, { ...approval, approvers: [] })}`,
  ].flatMap((hold) => (hold ? hold + unless : []));
}
