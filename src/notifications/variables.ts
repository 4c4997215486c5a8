// What conditions and templates are given.

import type { RolloutEvent } from '../api/changes.ts';
import type { KubeObject } from '../api/objects.ts';

export interface Variables {
  rollout: KubeObject;
  /** Those of the current revision, newest first. */
  analysisRuns: KubeObject[];
  /** Null when a condition came true without one. */
  event: RolloutEvent | null;
}
