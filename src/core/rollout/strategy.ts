// What the two strategies have in common, so that the rest of the decision need not ask which one it runs.
import type { BlueGreenStrategy, CanaryStep, CanaryStrategy, Rollout } from '../../api/rollout.ts';
import { stepHash } from '../../api/step-hash.ts';
import { memoise } from '../memoise.ts';

export type CommonSettings = Pick<
  CanaryStrategy & BlueGreenStrategy,
  'antiAffinity' | 'scaleDownDelaySeconds' | 'scaleDownDelayRevisionLimit' | 'abortScaleDownDelaySeconds'
>;

export function commonSettings({ spec }: Rollout): CommonSettings {
  return spec.strategy?.blueGreen ?? spec.strategy?.canary ?? {};
}

/** Blue-green is an update of one step, the preview, and perhaps a pause. Passing them is what moves the traffic. */
export function stepsOf({ spec }: Rollout): readonly CanaryStep[] {
  const blueGreen = spec.strategy?.blueGreen;
  if (!blueGreen) return spec.strategy?.canary?.steps ?? [];
  const preview: CanaryStep = { setCanaryScale: {} };
  const { autoPromotionEnabled = true, autoPromotionSeconds = 0 } = blueGreen;
  if (!autoPromotionEnabled) return [preview, { pause: {} }];
  return autoPromotionSeconds > 0 ? [preview, { pause: { duration: autoPromotionSeconds } }] : [preview];
}

export function pauseReason({ spec }: Rollout): string {
  return spec.strategy?.blueGreen ? 'BlueGreenPause' : 'CanaryPauseStep';
}

const hashOfSteps = memoise((canary: CanaryStrategy) => stepHash(canary.steps));

/** Blue-green has none, so a change of strategy restarts an update as a change of steps does. */
export function currentStepHash({ spec }: Rollout): string | undefined {
  return spec.strategy?.canary && hashOfSteps(spec.strategy.canary);
}

/** Blue-green has no step index. Its place is told by its pause, and by the checkpoint that follows the last gate. */
export function recordedStep({ spec, status = {} }: Rollout): number {
  if (!spec.strategy?.blueGreen) return status.currentStepIndex ?? 0;
  if (status.blueGreen?.scaleUpPreviewCheckPoint) return Number.POSITIVE_INFINITY;
  return status.controllerPause || status.pauseConditions?.length ? 1 : 0;
}
