// The form of an answer to `why`.

import type { ConfigName } from '../../api/config.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { State } from '../../status/standing.ts';
import type { RolloutObjects } from '../state/objects.ts';
import type { AnalysisRunView } from '../view/analysis.ts';
import type { RolloutView } from '../view/rollout.ts';
import type { Action } from '../view/summary.ts';
import type { Cause } from './causes.ts';

export interface Explanation {
  state: State;
  /** It begins with the standing's sentence. */
  summary: string;
  /** The controller's own words, where they add to it. */
  detail?: string | undefined;
  needsPerson: boolean;
  urgent?: true | undefined;
  since?: string | undefined;
  /** When the wait ends by itself. */
  until?: string | undefined;
  /** When the progress deadline runs out, unless there is progress. */
  deadline?: string | undefined;
  /** If the current revision's configuration differs from the stable's. */
  config?: ConfigDifference | undefined;
  /** Whole sentences about the configuration, the policies or single pods, which hold whatever the state. */
  notes?: string[] | undefined;
  causes: Cause[];
  advice: Advice[];
}

export interface ConfigDifference {
  changed: ConfigName[];
  /** The templates are the same, but for those objects' generated names. */
  alone: boolean;
}

export interface Advice {
  text: string;
  action?: Action;
  /** The words of a command that is none of the actions, but for the namespace. */
  command?: string[];
  /** For an undo. The revision before an aborted one may have been aborted too. */
  toRevision?: number | undefined;
  /** For an undo that skips the steps. */
  full?: boolean | undefined;
}

export type Finding = Omit<Explanation, 'causes'> & { runs?: AnalysisRunView[] | undefined };

/** What a state adds to the standing, or changes in it. */
export type Addition = Partial<Finding> & Pick<Finding, 'advice'>;

export interface Case {
  objects: RolloutObjects;
  rollout: Rollout;
  view: RolloutView;
  /** The current revision's, and its Experiments'. */
  runs: AnalysisRunView[];
  config: ConfigDifference | undefined;
}

export const ABORT: Advice = { text: 'Return to the stable revision', action: 'abort' };
