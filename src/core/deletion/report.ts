// What the status and events say while a deletion waits for the workload to serve again.

import { type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { HAND_BACK } from '../../api/labels.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { nextOf, parseTime } from '../../api/time.ts';
import { generationOf, type ReferencedWorkload } from '../../workloads/referenced.ts';
import type { Write } from '../gate/gate.ts';
import { dated, type Finding } from '../model/conditions.ts';
import { deadlineMsOf } from '../model/strategy.ts';
import { type Decision, NOTHING } from '../report/decision.ts';

export interface Deletion {
  now: number;
  /** It need not be valid. */
  rollout: Rollout;
  referenced: ReferencedWorkload | undefined;
  /** Why the last write failed, until one succeeds. */
  failure: string | undefined;
}

/** What to do next, and what the status says meanwhile. */
export interface Step {
  awaited: string;
  chains?: Write[][];
  until?: number;
  /** Only a person can end the wait. */
  held?: boolean;
  retreats?: boolean;
}

export interface HandBackDecision extends Decision {
  /** The Rollout is to be run as an aborted one meanwhile, which returns its traffic to the stable and follows N. */
  retreats?: boolean | undefined;
}

/** A condition of the status: the workload has had its size back, and from then on that is its autoscaler's to change. */
export const RESTORED = 'WorkloadRestored';
const OVERDUE = 'ProgressDeadlineExceeded';
const HELD = 'HandBackHeld';
const LONGEST_CAUSE = 500;

export function decisionOf(
  deletion: Deletion,
  step: Step,
  events: RolloutEvent[],
  findings: Finding[] = [],
): HandBackDecision {
  const { now, rollout, referenced, failure } = deletion;
  const before: RolloutStatus = rollout.status ?? {};
  const dueAt = (parseTime(rollout.metadata.deletionTimestamp) ?? now) + deadlineMsOf(rollout);
  const isWaiting = !step.until && (!step.chains?.length || failure !== undefined);
  const alarm = step.held ? HELD : now >= dueAt && isWaiting ? OVERDUE : undefined;
  const waiting = `the deletion is waiting for ${step.awaited}${failure ? `; ${failure}` : ''}`;
  const wayOut = `To delete the Rollout and its pods without waiting: ${freeingCommand(rollout)}`;
  // An event is cut short at its end, and a failure can be long.
  const warning = `The deletion is waiting for ${step.awaited.slice(0, LONGEST_CAUSE)}. ${wayOut}`;
  const isAlarmNew = alarm !== undefined && !before.message?.startsWith(`${alarm}:`);
  const status: RolloutStatus = {
    ...before,
    phase: alarm ? 'Degraded' : 'Progressing',
    message: alarm ? `${alarm}: ${waiting}. ${wayOut}` : waiting,
    conditions: [...(before.conditions ?? []), ...dated(before.conditions, findings, now)],
    observedGeneration: String(rollout.metadata.generation),
    workloadObservedGeneration: generationOf(referenced),
  };
  return {
    ...NOTHING,
    status,
    events: isAlarmNew ? [...events, warningEvent(alarm, warning)] : events,
    chains: step.chains?.filter((chain) => chain.length > 0) ?? [],
    wakeAt: nextOf(now, [step.until, dueAt]),
    retreats: step.retreats,
  };
}

/** The retreat's writes, with a status that goes on saying what the deletion waits for. */
export function whileRetreating(departure: Decision, retreat: Decision): Decision {
  const { phase, message, conditions } = departure.status;
  const restored = conditions?.filter(({ type }) => type === RESTORED) ?? [];
  const others = retreat.status.conditions?.filter(({ type }) => type !== RESTORED) ?? [];
  return {
    ...retreat,
    status: { ...retreat.status, phase, message, conditions: [...others, ...restored] },
    events: [...retreat.events, ...departure.events],
    wakeAt: nextOf(0, [retreat.wakeAt, departure.wakeAt]),
  };
}

function freeingCommand({ metadata: { name, namespace, finalizers = [] } }: Rollout): string {
  const patch = JSON.stringify({ metadata: { finalizers: finalizers.filter((each) => each !== HAND_BACK) } });
  return `kubectl patch rollout ${name} -n ${namespace} --type merge -p '${patch}'`;
}
