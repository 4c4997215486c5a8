// What the blue-green scenarios share.
import { claim, type Facts, type Line } from '../vocabulary.ts';

/** Short delays, for scenarios that are not about them. */
export const brisk = { scaleDownDelaySeconds: 5, abortScaleDownDelaySeconds: 5 };
export const manual = { ...brisk, autoPromotionEnabled: false };

export const activeHasAllPods: Line = {
  always: claim<Facts>(
    'the active Service has N ready pods',
    ({ endpoints, replicas }) => (endpoints.active ?? 0) >= replicas,
  ),
};
