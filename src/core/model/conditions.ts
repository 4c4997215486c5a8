import type { RolloutCondition } from '../../api/rollout.ts';
import { timestampInSeconds } from '../../api/time.ts';

export type Finding = Pick<RolloutCondition, 'type' | 'status' | 'reason' | 'message'> & { lastUpdateTime?: string };

export function conditionOf(
  conditions: readonly RolloutCondition[] | undefined,
  type: string,
): RolloutCondition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** Dates each finding. One that says what it said before keeps its times, so that it costs no write. */
export function dated(
  previous: readonly RolloutCondition[] | undefined,
  findings: Finding[],
  now: number,
): RolloutCondition[] {
  return findings.map((finding) => {
    const last = conditionOf(previous, finding.type);
    const holds = last?.status === finding.status;
    const same = holds && last.reason === finding.reason && last.message === finding.message;
    if (same && (finding.lastUpdateTime ?? last.lastUpdateTime) === last.lastUpdateTime) return last;
    return {
      ...finding,
      lastTransitionTime: holds ? last.lastTransitionTime : timestampInSeconds(now),
      lastUpdateTime: finding.lastUpdateTime ?? timestampInSeconds(now),
    };
  });
}

export function truth(holds: boolean): string {
  return holds ? 'True' : 'False';
}
