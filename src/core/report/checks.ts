// What the status and the events say of analyses and experiments.

import { isOutcome } from '../../api/analysis.ts';
import { normalEvent, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { describeCheck, kindOf, reportOf } from '../checks/checks.ts';
import { type CheckEntry, entryOf } from '../checks/roles.ts';
import { activeChecks, ROLES, type Role } from '../model/checks.ts';
import { abortOf, type ObservedState } from '../model/state.ts';

/** An abort keeps the checks that it ended on show, and blue-green those that it passed, until the next attempt. */
export function nextEntry(state: ObservedState, role: Role): CheckEntry | undefined {
  const {
    update,
    checks,
    rollout,
    current,
    strategy: { blueGreen },
  } = state;
  const check = activeChecks(checks).find(({ request }) => request.role === role);
  if (check) return { name: check.ref.name, status: check.phase, message: check.message };
  if (update.start || rollout.status?.currentPodHash !== current.hash) return undefined;
  const entry = refreshed(state, role);
  const passed = blueGreen && role.endsWith('Promotion') && entry?.status === 'Successful';
  return abortOf(state) || passed ? entry : undefined;
}

function refreshed({ rollout, checks: { owned } }: ObservedState, role: Role): CheckEntry | undefined {
  const entry = entryOf(rollout.status, role);
  const object = owned.find(({ kind, metadata }) => kind === kindOf(role).kind && metadata.name === entry?.name);
  return entry && object && !isOutcome(entry.status) ? { name: entry.name, ...reportOf(object) } : entry;
}

export function checkEvents(state: ObservedState): RolloutEvent[] {
  return ROLES.flatMap((role) => {
    const entry = refreshed(state, role);
    if (!entry || entry.status === 'Pending' || entry.status === entryOf(state.rollout.status, role)?.status) return [];
    const ref = { kind: kindOf(role), namespace: '', name: entry.name };
    const event = entry.status === 'Running' || entry.status === 'Successful' ? normalEvent : warningEvent;
    return [event(ref.kind.kind + entry.status, describeCheck({ ref, phase: entry.status, message: entry.message }))];
  });
}
