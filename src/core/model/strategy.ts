// What the two strategies have in common, so that the rest of the decision need not ask which one it runs.

import { parseAnnotation } from '../../api/annotation.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { BlueGreenStrategy, CanaryStep, CanaryStrategy, Rollout, RolloutStatus } from '../../api/rollout.ts';
import { opaque } from '../../api/schema/fields.ts';
import { stepHash } from '../../api/step-hash.ts';
import { GUARD_PAUSE } from './guard.ts';

type StrategySpec = NonNullable<Rollout['spec']['strategy']>;

export type CommonSettings = Pick<
  CanaryStrategy & BlueGreenStrategy,
  'antiAffinity' | 'scaleDownDelaySeconds' | 'scaleDownDelayRevisionLimit' | 'abortScaleDownDelaySeconds'
>;

export function commonSettings({ spec }: Rollout): CommonSettings {
  return spec.strategy?.blueGreen ?? spec.strategy?.canary ?? {};
}

const STAGES = ['preview', 'prePromotionAnalysis', 'pause', 'switch', 'postPromotionAnalysis'] as const;
type Stage = (typeof STAGES)[number];

/** Blue-green is an update of a few fixed steps. The traffic moves at the switch, which without analysis after it is the end. */
function stagesOf(blueGreen: BlueGreenStrategy): Record<Stage, CanaryStep | undefined> {
  const {
    autoPromotionEnabled = true,
    autoPromotionSeconds = 0,
    prePromotionAnalysis,
    postPromotionAnalysis,
  } = blueGreen;
  const timed = autoPromotionSeconds > 0 ? { pause: { duration: autoPromotionSeconds } } : undefined;
  return {
    preview: { setCanaryScale: {} },
    prePromotionAnalysis: prePromotionAnalysis && { analysis: prePromotionAnalysis },
    pause: autoPromotionEnabled ? timed : { pause: {} },
    switch: postPromotionAnalysis && { setWeight: 100 },
    postPromotionAnalysis: postPromotionAnalysis && { analysis: postPromotionAnalysis },
  };
}

export function stepsOf({ spec }: Rollout): readonly CanaryStep[] {
  const blueGreen = spec.strategy?.blueGreen;
  if (!blueGreen) return spec.strategy?.canary?.steps ?? [];
  return Object.values(stagesOf(blueGreen)).filter((step) => step !== undefined);
}

/** The stage's step or, if the Rollout has no such stage, the next. */
export function stepOfStage(blueGreen: BlueGreenStrategy, stage: Stage): number {
  const stages = stagesOf(blueGreen);
  return STAGES.slice(0, STAGES.indexOf(stage)).filter((earlier) => stages[earlier]).length;
}

export function pauseReason({ spec }: Rollout): string {
  return spec.strategy?.blueGreen ? 'BlueGreenPause' : 'CanaryPauseStep';
}

const hashOfSteps = memoise((canary: CanaryStrategy) => stepHash(canary.steps));

/** Blue-green has none, so a change of strategy restarts an update as a change of steps does. */
export function currentStepHash({ spec }: Rollout): string | undefined {
  return spec.strategy?.canary && hashOfSteps(spec.strategy.canary);
}

/** As `status.serin.strategy` has it. */
export const formatStrategy: (strategy: StrategySpec) => string = memoise((strategy) => JSON.stringify(strategy));

/** The last strategy that could be run, unless it is the spec's. It is checked again before use, as a spec would be. */
export function recordedStrategy({ spec, status }: Rollout): StrategySpec | undefined {
  const text = status?.serin?.strategy;
  return isRecord(spec?.strategy) && formatStrategy(spec.strategy) === text ? undefined : parseAnnotation(opaque, text);
}

/** The Rollout as its spec has it, and as it would be under the recorded strategy. Either may be the one in force. */
export function underEachStrategy(rollout: Rollout): Rollout[] {
  return [rollout.spec?.strategy, recordedStrategy(rollout)].map((strategy) => ({ ...rollout, spec: { strategy } }));
}

export function recordedStep({ spec, status = {} }: Rollout): number {
  const blueGreen = spec.strategy?.blueGreen;
  if (!blueGreen) return status.currentStepIndex ?? 0;
  const stage = recordedStage(status);
  // A gate that has been taken out of the spec has not been passed, so the way to the switch begins again.
  const isGone = (stage === 'prePromotionAnalysis' || stage === 'pause') && !stagesOf(blueGreen)[stage];
  return isGone ? 0 : stepOfStage(blueGreen, stage);
}

/** Blue-green has no step index. Its place is told by its analyses, its pause, and the checkpoint that follows the pause. */
function recordedStage({ blueGreen = {}, controllerPause, pauseConditions }: RolloutStatus): Stage {
  if (blueGreen.postPromotionAnalysisRunStatus) return 'postPromotionAnalysis';
  if (blueGreen.scaleUpPreviewCheckPoint) return 'switch';
  const before = blueGreen.prePromotionAnalysisRunStatus;
  if (before && before.status !== 'Successful') return 'prePromotionAnalysis';
  // The crash guard can pause an update at any stage.
  const isPaused = controllerPause || pauseConditions?.some(({ reason }) => reason !== GUARD_PAUSE);
  return before || isPaused ? 'pause' : 'preview';
}

export function deadlineMsOf({ spec }: Rollout): number {
  return (spec.progressDeadlineSeconds ?? 600) * 1000;
}
