import type { Kind, Ref } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';

/** The part of a cluster that one controller answers for. */
export interface Share {
  /** What its passes may need of the object. If that becomes nothing, it leaves the cache as if it had been deleted. */
  keeps(kind: Kind, object: KubeObject): KubeObject | undefined;
  /** Whether it is the one that writes for this Rollout, AnalysisRun, Experiment or claimed object. */
  runs(kind: Kind, object: KubeObject): boolean;
  /**
   * Whether a pass is likely to read the object. Of any other, only the metadata is kept until one does. It must be true of the
   * workloads and claimed objects that it `runs`, since their annotations are what gets them a pass.
   */
  expects(kind: Kind, object: KubeObject): boolean;
  /** Hears of each change to a cached Rollout, and is given none for one that has gone. */
  follow(ref: Ref, rollout: KubeObject | undefined): void;
}

export const EVERYTHING: Share = { keeps: (_, object) => object, runs: () => true, expects: () => true, follow() {} };
