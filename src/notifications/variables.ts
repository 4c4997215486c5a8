// What conditions and templates are given.

import type { RolloutEvent } from '../api/changes.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Standing } from '../status/standing.ts';

export interface Variables {
  rollout: KubeObject;
  /** Where it stands, in the words of `serin why`. */
  standing: Standing;
  /** Those of the current revision, newest first. */
  analysisRuns: KubeObject[];
  /** Null when a condition came true without one. */
  event: RolloutEvent | null;
}
