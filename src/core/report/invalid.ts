import { warningEvent } from '../../api/changes.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { conditionOf, dated, type Finding } from '../model/conditions.ts';
import { HELD_WITHOUT_POLICIES, POLICIES_MISSING } from '../model/in-place.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isUnread, LIST_FAILED, NOT_ACTED_ON } from '../model/unread.ts';
import { type Decision, NOTHING } from './decision.ts';

const MOST_PROBLEMS = 5;
const LONGEST_PROBLEM = 1000;

/** Reports why a Rollout cannot run at all, and leaves the rest of its status as it is. */
export function invalid(snapshot: Snapshot, problems: readonly string[]): Decision {
  return unable(snapshot, invalidSpec(problems));
}

export function unable({ rollout, now }: Snapshot, finding: Finding): Decision {
  const status = (rollout.status ?? {}) as RolloutStatus;
  const { type, message } = finding;
  const others = status.conditions?.filter((other) => !NOT_ACTED_ON.includes(other.type)) ?? [];
  return {
    ...NOTHING,
    status: {
      ...status,
      phase: type === LIST_FAILED && !status.abort ? 'Progressing' : 'Degraded',
      message: `${type}: ${message}`,
      conditions: [...others, ...dated(status.conditions, [finding], now)],
      observedGeneration: String(rollout.metadata.generation),
    },
    events: conditionOf(status.conditions, type)?.message === message ? [] : [warningEvent(type, message)],
  };
}

/** Reports what a Rollout that is not at fault waits for before it can run. */
export function waiting({ rollout }: Snapshot, awaited: string): Decision {
  const { status = {}, metadata } = rollout as Rollout;
  return {
    ...NOTHING,
    status: {
      ...status,
      phase: status.abort ? 'Degraded' : 'Progressing',
      message: `waiting for ${awaited}`,
      conditions: status.conditions?.filter(({ type }) => type !== 'InvalidSpec'),
      observedGeneration: String(metadata.generation),
    },
  };
}

export function invalidSpec(problems: readonly string[]): Finding {
  const usual = problems.every(isUnread) ? LIST_FAILED : 'InvalidSpec';
  const type = problems.includes(HELD_WITHOUT_POLICIES) ? POLICIES_MISSING : usual;
  return { type, status: 'True', reason: type, message: listProblems(problems) };
}

function listProblems(problems: readonly string[]): string {
  const shown = problems.slice(0, MOST_PROBLEMS).map((problem) => problem.slice(0, LONGEST_PROBLEM));
  const more = problems.length > shown.length ? [`${problems.length - shown.length} more follow`] : [];
  return [...shown, ...more].join('. ');
}
