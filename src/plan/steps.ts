// A blue-green update has no steps, so a plan shows its stages as if it had.
import { hashLabelOf } from '../api/in-place/rollout.ts';
import type { Service } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Store } from '../cluster/embedded/store.ts';
import { serviceRef } from '../core/model/routing.ts';
import { stepsOf as controllerSteps, recordedStep, stepOfStage } from '../core/model/strategy.ts';
import type { Step } from './report.ts';

/** A canary's steps, or the stages of a blue-green update. */
export function stepsOf(rollout: Rollout): Step[] {
  const { canary, blueGreen } = rollout.spec.strategy ?? {};
  if (!blueGreen) return canary?.steps ?? [];
  const { activeService, previewService, postPromotionAnalysis } = blueGreen;
  return [
    { preview: { service: previewService || null } },
    ...controllerSteps(rollout).slice(1, stepOfStage(blueGreen, 'switch')),
    { switch: { service: activeService } },
    ...(postPromotionAnalysis ? [{ analysis: postPromotionAnalysis }] : []),
    { scaleDown: {} },
  ];
}

/** How many steps or stages of the update away from the old revision are complete. */
export function stepsCompleted(rollout: Rollout, oldSize: () => number, store: Store): number {
  const { spec, status = {} } = rollout;
  const blueGreen = spec.strategy?.blueGreen;
  if (!blueGreen) return recordedStep(rollout);
  if (status.stableRS === status.currentPodHash) return stepsOf(rollout).length - (oldSize() === 0 ? 0 : 1);
  const active = store.get<Service>(serviceRef(rollout, blueGreen.activeService));
  const switched = active?.spec?.selector?.[hashLabelOf(rollout)] === status.currentPodHash;
  return switched ? stepOfStage(blueGreen, 'switch') + 1 : recordedStep(rollout);
}

/** The percentage of requests that the steps up to each one ask for, or null where they ask for a number of pods or for nodes. */
export function askedWeights(rollout: Rollout): (number | null)[] {
  const trafficRouting = rollout.spec.strategy?.canary?.trafficRouting;
  let setWeight = 0;
  let asked: number | null = 0;
  return stepsOf(rollout).map((step) => {
    if (step.switch) asked = 100;
    if (step.nodeSelector) asked = null;
    if (step.setWeight !== undefined) {
      setWeight = (100 * step.setWeight) / (trafficRouting?.maxTrafficWeight ?? 100);
      asked = setWeight;
    }
    // Without a router, pods are the traffic.
    if (step.setCanaryScale && !trafficRouting) {
      asked = step.setCanaryScale.matchTrafficWeight ? setWeight : (step.setCanaryScale.weight ?? null);
    }
    return asked;
  });
}

export function isManual({ pause, experiment }: Step): boolean {
  if (experiment) return !experiment.duration && !experiment.analyses?.some((each) => each.requiredForCompletion);
  return pause !== undefined && pause.duration === undefined;
}

export function isAnalysed({ analysis, experiment }: Step): boolean {
  return analysis !== undefined || (experiment?.analyses?.length ?? 0) > 0;
}
