// Pods can crash only as objects, and the controller looks at all of them after each change to one.

import type { Rollout } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';

export const MOST_CRASHING_PODS = 500;

/** Throws if the size is past the limit. */
export function checkCrashingSize({ metadata }: Rollout, replicas: number): void {
  if (replicas <= MOST_CRASHING_PODS) return;
  throw new Error(
    `Rollout ${quoted(metadata.name)} would have ${replicas} replicas, and --crashes-after plays each pod, ` +
      `so it takes ${MOST_CRASHING_PODS} at most; pass --replicas ${MOST_CRASHING_PODS}`,
  );
}
