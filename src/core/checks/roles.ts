// The checks that a spec asks for, and where the status has each.

import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import type { CheckRequest, Role } from '../model/checks.ts';
import { stepOfStage } from '../model/strategy.ts';

/** What the status says of a check. Its `status` is the phase, which is empty until the object has been seen. */
export interface CheckEntry {
  name: string;
  status: string;
  message?: string | undefined;
}

export function requestsOf({ spec }: Rollout): CheckRequest[] {
  const { canary, blueGreen } = spec.strategy ?? {};
  if (blueGreen) {
    return (['PrePromotion', 'PostPromotion'] as const).flatMap((role) => {
      const field = role === 'PrePromotion' ? 'prePromotionAnalysis' : 'postPromotionAnalysis';
      const analysis = blueGreen[field];
      const path = ['spec', 'strategy', 'blueGreen', field];
      return analysis ? [{ role, analysis, path, step: stepOfStage(blueGreen, field) }] : [];
    });
  }
  const root = ['spec', 'strategy', 'canary'];
  const ofSteps = (canary?.steps ?? []).flatMap(({ analysis, experiment }, step): CheckRequest[] => {
    if (analysis) return [{ role: 'Step', analysis, path: [...root, 'steps', step, 'analysis'], step }];
    return experiment ? [{ role: 'Experiment', experiment, path: [...root, 'steps', step, 'experiment'], step }] : [];
  });
  if (!canary?.analysis) return ofSteps;
  return [{ role: 'Background', analysis: canary.analysis, path: [...root, 'analysis'], step: undefined }, ...ofSteps];
}

/** Also once they have left the spec, since some may still be running. */
export function hasChecks(rollout: Rollout): boolean {
  return rollout.status?.serin?.attempt !== undefined || requestsOf(rollout).length > 0;
}

export function entryOf({ canary, blueGreen, serin }: RolloutStatus = {}, role: Role): CheckEntry | undefined {
  const experiment = canary?.currentExperiment;
  return {
    Step: canary?.currentStepAnalysisRunStatus,
    Background: canary?.currentBackgroundAnalysisRunStatus,
    PrePromotion: blueGreen?.prePromotionAnalysisRunStatus,
    PostPromotion: blueGreen?.postPromotionAnalysisRunStatus,
    Experiment: experiment ? { name: experiment, status: serin?.experimentPhase ?? '' } : undefined,
  }[role];
}

/** Why the update pauses when a check in this role is inconclusive. */
export function inconclusiveReason(role: Role): string {
  return role === 'Experiment' ? 'InconclusiveExperiment' : 'InconclusiveAnalysisRun';
}
