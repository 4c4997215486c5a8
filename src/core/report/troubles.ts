// What a person must mend. Each is a condition for as long as it lasts, and a Warning when it begins or changes.

import { describeRef } from '../../api/kinds.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Finding } from '../model/conditions.ts';
import { CONFIG_UNDONE, COPY_LOST } from '../model/config.ts';
import { NAMES_UNVERIFIED, POLICY_UNUSABLE } from '../model/policy.ts';
import { describeUnselected } from '../model/selection.ts';
import { isUpdating, type ObservedState } from '../model/state.ts';
import { NOT_ACTED_ON } from '../model/unread.ts';
import { configUndone, copyLost } from './config.ts';
import { invalidSpec } from './invalid.ts';
import { policyFindings } from './policies.ts';

export const TROUBLES: readonly string[] = [
  ...NOT_ACTED_ON,
  'StableLost',
  'ServiceSelectsNoPods',
  'PodsUnreadable',
  CONFIG_UNDONE,
  COPY_LOST,
  POLICY_UNUSABLE,
  NAMES_UNVERIFIED,
];

export function troublesOf(state: ObservedState): Finding[] {
  return [
    stableLost(state),
    specFault(state),
    unselected(state),
    unreadPods(state),
    configUndone(state),
    copyLost(state),
    ...policyFindings(state.policy, isUpdating(state)),
  ].filter((finding) => finding !== undefined);
}

export function specFault({ faults }: ObservedState): Finding | undefined {
  const all = [...faults.spec, ...faults.checks.map(describeProblem)];
  return all.length > 0 ? invalidSpec(all) : undefined;
}

export function stableLost({ stable, current, holds, get }: ObservedState): Finding | undefined {
  if (stable === current || !holds.some(({ reason }) => reason === 'stable-lost')) return undefined;
  const cause = get(stable.ref)
    ? `another ${stable.ref.kind.kind} has its name; delete that one`
    : 'no record has its pod template; apply that template again';
  return trouble(
    'StableLost',
    `the stable ${describeRef(stable.ref)} is gone and ${cause}, ` +
      `or accept revision ${current.number} with \`serin promote --full\``,
  );
}

/** A selector that does not fit the template either is a fault in the spec, and is reported as that. */
export function unselected(state: ObservedState): Finding | undefined {
  const message = state.faults.spec.length === 0 ? describeUnselected(state) : undefined;
  return message === undefined ? undefined : trouble('ServiceSelectsNoPods', message);
}

function unreadPods(state: ObservedState): Finding | undefined {
  const cause = isUpdating(state) ? state.guard.unread?.cause : undefined;
  if (!cause) return undefined;
  return trouble(
    'PodsUnreadable',
    `the crash guard cannot see the pods, so no step is passed: ${cause}. \`serin promote --full\` goes on without it`,
  );
}

function trouble(type: string, message: string): Finding {
  return { type, status: 'True', reason: type, message };
}
