// The status as kstatus reads it. Helm 4 and Flux wait while a Rollout is Reconciling, and fail once it is Stalled.

import { warningEvent } from '../../api/changes.ts';
import { statusFormatProblem } from '../../api/checks/status-format.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { isObserved, statusFormatOf } from '../../api/status-format.ts';
import { nextOf, parseTime } from '../../api/time.ts';
import { conditionOf, dated, type Finding, truth } from '../model/conditions.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Decision } from './decision.ts';

const TYPES = ['Ready', 'Reconciling', 'Stalled'] as const;

/** The one condition that is true. */
type Outcome = Pick<Finding, 'reason' | 'message'> & { type: (typeof TYPES)[number] };

/** A reason to go on Reconciling for a while. Its message must not change, since the wait counts from the last change. */
type Grace = Pick<Finding, 'reason' | 'message'> & { ms: number };

/** A tool applies its objects one by one, and a route or template may come after the Rollout that names it. */
const MAY_BE_MENDED: Grace = {
  reason: 'AwaitingObjects',
  message: 'waiting for the other objects that are being applied with the Rollout',
  ms: 10_000,
};

/**
 * What follows the wait is a rollback or the next upgrade, whose apply would meet a conflict or, if forced, send requests to
 * those pods. The default scale-down delays fit within the limit, and a longer one must not make the tool time out.
 */
const HAS_OLD_PODS: Grace = {
  reason: 'AwaitingScaleDown',
  message: "waiting for the other revisions' pods to go, so that Services and routes can be applied again",
  ms: 60_000,
};

/** Completes any decision about a Rollout, whether or not that could be run. */
export function inStatusFormat({ rollout: object, options, now }: Snapshot, decision: Decision): Decision {
  const rollout = object as Rollout;
  const { observedGeneration, conditions } = decision.status;
  // The CRD's default stands until there is something to report.
  if (observedGeneration === undefined) return decision;
  const others = conditions?.filter(({ type }) => !TYPES.some((own) => own === type));
  const problem = !isObserved(rollout) && statusFormatProblem(rollout);
  const events = [
    ...decision.events,
    ...(problem ? [warningEvent('UnknownStatusFormat', describeProblem(problem))] : []),
  ];
  if ((statusFormatOf(rollout) ?? options.statusFormat) !== 'kstatus') {
    const status = { ...decision.status, observedGeneration: String(observedGeneration), conditions: others };
    return { ...decision, status, events };
  }

  const { type, reason, message, until } = withGrace(rollout, decision, now);
  const findings = TYPES.map((each) => ({ type: each, status: truth(each === type), reason, message }));
  const status = {
    ...decision.status,
    observedGeneration: Number(observedGeneration),
    conditions: [...(others ?? []), ...dated(rollout.status?.conditions, findings, now)],
  };
  return { ...decision, status, events, wakeAt: nextOf(0, [decision.wakeAt, until]) };
}

function outcomeOf({ phase = 'Progressing', message = '', conditions }: RolloutStatus): Outcome {
  // The message of a Degraded Rollout begins with its reason.
  if (phase === 'Degraded') return { type: 'Stalled', reason: /^\w+(?=:)/.exec(message)?.[0] ?? phase, message };
  // `spec.paused` holds nothing back while there is no update.
  const isIdle =
    phase === 'Paused' &&
    ['Completed', 'Available'].every((type) => conditionOf(conditions, type)?.status === 'True') &&
    conditionOf(conditions, 'Progressing')?.status === 'True';
  return { type: phase === 'Healthy' || isIdle ? 'Ready' : 'Reconciling', reason: phase, message };
}

function withGrace(rollout: Rollout, decision: Decision, now: number): Outcome & { until?: number } {
  const outcome = outcomeOf(decision.status);
  const isOver =
    outcome.type === 'Ready' || (decision.status.abort === true && !decision.status.serin?.config?.settling);
  const grace = isOver ? decision.blocksApply && HAS_OLD_PODS : outcome.reason === 'InvalidSpec' && MAY_BE_MENDED;
  const before = isObserved(rollout) ? rollout.status?.conditions : undefined;
  if (!grace || conditionOf(before, outcome.type)?.status === 'True') return outcome;
  const last = conditionOf(rollout.status?.conditions, 'Reconciling');
  const until = ((last?.reason === grace.reason && parseTime(last.lastUpdateTime)) || now) + grace.ms;
  return now < until ? { type: 'Reconciling', reason: grace.reason, message: grace.message, until } : outcome;
}
