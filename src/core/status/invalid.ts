import type { RolloutStatus } from '../../api/rollout.ts';
import { type Decision, NOTHING, type Snapshot, warningEvent } from '../decision.ts';
import { conditionOf, dated, type Finding } from './conditions.ts';

const MOST_PROBLEMS = 5;
const LONGEST_PROBLEM = 1000;

/** Reports why the Rollout cannot run, and leaves its pods, its traffic and its place in the steps as they are. */
export function invalid({ rollout, now }: Snapshot, problems: string[]): Decision {
  const status = (rollout.status ?? {}) as RolloutStatus;
  const finding = invalidSpec(problems);
  const { message } = finding;
  const others = status.conditions?.filter(({ type }) => type !== 'InvalidSpec') ?? [];
  return {
    ...NOTHING,
    status: {
      ...status,
      phase: 'Degraded',
      message: `InvalidSpec: ${message}`,
      conditions: [...others, ...dated(status.conditions, [finding], now)],
      observedGeneration: String(rollout.metadata.generation),
    },
    events:
      conditionOf(status.conditions, 'InvalidSpec')?.message === message ? [] : [warningEvent('InvalidSpec', message)],
  };
}

export function invalidSpec(problems: string[]): Finding {
  return { type: 'InvalidSpec', status: 'True', reason: 'InvalidSpec', message: listProblems(problems) };
}

export function listProblems(problems: string[]): string {
  const shown = problems.slice(0, MOST_PROBLEMS).map((problem) => problem.slice(0, LONGEST_PROBLEM));
  const more = problems.length > shown.length ? [`${problems.length - shown.length} more follow`] : [];
  return [...shown, ...more].join('. ');
}
