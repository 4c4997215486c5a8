import { blueGreenOf, canaryOf, isUpdating, limitsOf, type Rollout } from './manifest.ts';

/** What the steps up to and including the current one ask of the canary. */
export interface Stage {
  weight: number;
  /** A `setCanaryScale` that is in force. */
  pin?: { replicas?: number | undefined; weight?: number | undefined } | undefined;
  floor: number;
  /** Names of the header routes and mirrors. */
  routes: Set<string>;
}

/** Undefined when no step governs: in blue-green, with no update, after an abort or a full promotion, and past the last step. */
export function stageOf(rollout: Rollout): Stage | undefined {
  if (blueGreenOf(rollout)) return undefined;
  const status = rollout.status ?? {};
  const { steps = [], minPodsPerReplicaSet = 0 } = canaryOf(rollout);
  const index = status.currentStepIndex ?? 0;
  if (!isUpdating(status) || status.abort || status.promoteFull || index >= steps.length) return undefined;

  const { routed } = limitsOf(rollout);
  const leastFloor = routed ? minPodsPerReplicaSet : 0;
  const stage: Stage = { weight: 0, floor: leastFloor, routes: new Set() };
  for (const { setWeight, setCanaryScale, setHeaderRoute, setMirrorRoute } of steps.slice(0, index + 1)) {
    if (setWeight !== undefined) {
      stage.weight = setWeight;
      if (!routed) stage.pin = undefined;
    }
    if (setCanaryScale) {
      const { replicas, weight, minReplicas = 0 } = setCanaryScale;
      stage.pin = replicas === undefined && weight === undefined ? undefined : { replicas, weight };
      stage.floor = Math.max(leastFloor, minReplicas);
    }
    const route = setHeaderRoute ?? setMirrorRoute;
    if (route?.match?.length) stage.routes.add(route.name);
    else if (route) stage.routes.delete(route.name);
  }
  return stage;
}
