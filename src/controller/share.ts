import type { Kind } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';

/** The part of a cluster that one controller answers for. */
export interface Share {
  /** Whether its passes may need the object. One that stops qualifying leaves the cache as if it had been deleted. */
  caches(kind: Kind, object: KubeObject): boolean;
  /** Whether it is the one that writes for this Rollout, AnalysisRun, Experiment or claimed object. */
  runs(kind: Kind, object: KubeObject): boolean;
}

export const EVERYTHING: Share = { caches: () => true, runs: () => true };
