// Every hold there is, but for those in `policies.ts`. The rest of the core asks only whether an activity is held, so a new hold is one more entry here,
// and its words in `report`.

import { durationMs } from '../../api/duration.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Revision } from '../../workloads/workload.ts';
import { whyUnmeasured, whyUnstarted } from '../checks/progress.ts';
import { activeChecks } from '../model/checks.ts';
import { hasLostCopy } from '../model/config.ts';
import type { Activity, Hold } from '../model/holds.ts';
import { currentStep, isLost, type ObservedState, type UpdateState, updating } from '../model/state.ts';
import { stepsOf } from '../model/strategy.ts';
import type { Observation } from '../observe/observe.ts';
import { isCutOff } from './cut-off.ts';

/** A watch that has been interrupted says nothing when it is well again. */
const LOOK_AGAIN_MS = 2000;

/** These hold with or without an update. They are known before the checks are, so only they can block `start`. */
export function holdsOfSpec(observation: Observation, update: UpdateState, stable: Revision): Hold[] {
  const { rollout, faults, leaving, revisions, config } = observation;
  // Taking traffic off a route is work of Serin's own, so only a person's pause stops the progress deadline meanwhile.
  const deadline: Activity[] = leaving ? [] : ['deadline'];
  const everything: Activity[] = ['steps', 'start', 'growth', 'discard', ...deadline];
  const further: Activity[] = ['steps', 'start', ...growthUnlessPaused(rollout, update)];
  return holdsAmong([
    faults.spec.length > 0 && { reason: 'invalid-spec', blocks: everything },
    leaving && { reason: 'route-leaving', blocks: everything },
    isLost(stable) && !updating({ update })?.promoteFull && { reason: 'stable-lost', blocks: everything },
    // A candidate that is about to be superseded goes no further.
    revisions.isSettling && {
      reason: 'config-settling',
      until: config.settlesAt,
      blocks: ['steps', 'start', 'growth', 'discard'],
    },
    rollout.spec.paused && { reason: 'paused', blocks: [...further, 'deadline'] },
    faults.checks.length > 0 && { reason: 'invalid-check', blocks: [...further, ...deadline] },
  ]);
}

/** These hold only while an update is under way, and can depend on its checks. */
export function holdsOfUpdate(state: ObservedState): Hold[] {
  const { rollout, update, checks, current, limits, now } = state;
  if (update.phase !== 'updating') return [];
  const { background } = checks;
  const [unstarted, unmeasured] = [whyUnstarted(state), whyUnmeasured(state)];
  // A canary that has no pods yet has nothing to measure, so it may start them.
  const hasPods = current.size > 0 || limits.replicas === 0;
  const until = pauseEndsAt(state);
  const inconclusive = activeChecks(checks).filter(({ phase, overruled }) => phase === 'Inconclusive' && !overruled);
  const crashes = holdsOfGuard(state);
  // A pause that is over would hide what the update really waits for, and keep its deadline from running.
  const isOutlasted = now >= until && crashes.some(isLastingHold);
  return holdsAmong([
    ...crashes,
    // The stable gives up nothing for a revision that the API server may yet refuse.
    !current.object && { reason: 'uncreated', blocks: ['growth'] },
    // Its next pod would not start, or would start without an optional object.
    hasLostCopy(state.copyNeeds, current) && {
      reason: 'copy-lost',
      blocks: ['steps', 'growth'],
    },
    ...inconclusive.map(
      (check): Hold => ({
        reason: 'inconclusive',
        check,
        blocks: ['steps', 'deadline', ...growthUnlessPaused(rollout, update)],
      }),
    ),
    update.atStep.state === 'paused' &&
      !isOutlasted && {
        reason: 'pause-step',
        until,
        blocks: now < until ? ['steps', 'deadline'] : ['deadline'],
      },
    background && unstarted && { reason: 'unwatched', background, cause: unstarted, blocks: ['steps'] },
    background &&
      unmeasured && {
        reason: 'unwatched',
        background,
        cause: unmeasured,
        blocks: hasPods ? ['steps', 'growth'] : ['steps'],
      },
    isCutOff(state) && { reason: 'cut-off', blocks: ['steps'] },
  ]);
}

function holdsOfGuard({ rollout, update, guard, now }: ObservedState): Hold[] {
  const { record, recovering, unread } = guard;
  const further: Activity[] = ['steps', ...growthUnlessPaused(rollout, update)];
  // A crash that follows a person's promote holds the update at the next step.
  const isPassed = updating({ update })?.atStep.state === 'promoted';
  return holdsAmong([
    record?.paused && { reason: 'guard-pause', blocks: [...further, 'deadline'] },
    recovering && { reason: 'crashed', until: recovering.until, blocks: isPassed ? [] : further },
    unread && {
      reason: 'pods-unread',
      cause: unread.cause,
      until: now + LOOK_AGAIN_MS,
      blocks: unread.cause ? further : ['steps'],
    },
  ]);
}

/** Pods that are merely being listed are there in a moment, which is not worth a change of the status. */
export function isLastingHold(hold: Hold): boolean {
  return hold.reason === 'crashed' || (hold.reason === 'pods-unread' && hold.cause !== undefined);
}

/** At a pause step the candidate has all that it has earned, and goes on following N. */
function growthUnlessPaused(rollout: Rollout, { step }: UpdateState): Activity[] {
  return stepsOf(rollout)[step]?.pause ? [] : ['growth'];
}

/** Infinity unless a timed pause is running. */
export function pauseEndsAt(state: ObservedState): number {
  const [atStep, duration] = [updating(state)?.atStep, currentStep(state)?.pause?.duration];
  if (atStep?.state !== 'paused' || duration === undefined) return Number.POSITIVE_INFINITY;
  return atStep.since + (durationMs(duration) ?? Number.POSITIVE_INFINITY);
}

function holdsAmong(candidates: (Hold | false | '' | undefined)[]): Hold[] {
  return candidates.filter((each) => typeof each === 'object');
}
