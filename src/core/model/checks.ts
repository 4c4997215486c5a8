// A check is an AnalysisRun or an Experiment whose outcome an update depends on.
import type { AnalysisRun } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import type { Ref } from '../../api/kinds.ts';
import type { Problem } from '../../api/problem.ts';
import type { ExperimentStep, RolloutAnalysis, RolloutStatus } from '../../api/rollout.ts';
import type { Memory } from '../../api/schema/memory.ts';
import type { ExperimentBackend } from '../../routers/router.ts';

/** Each role has its place in the status. An analysis's role is also its `rollout-type` label. */
export const ROLES = ['Step', 'Background', 'PrePromotion', 'PostPromotion', 'Experiment'] as const;
export type Role = (typeof ROLES)[number];

/** A check that the spec asks for. */
export type CheckRequest = {
  path: Problem['path'];
  /** Undefined for the background analysis. */
  step: number | undefined;
} & (
  | { role: 'Experiment'; experiment: ExperimentStep }
  | { role: Exclude<Role, 'Experiment'>; analysis: RolloutAnalysis }
);

export type CheckObject = AnalysisRun | Experiment;

export interface Check {
  request: CheckRequest;
  ref: Ref;
  /** Undefined until it has been created. Its name is saved first, so that it is created once. */
  object: CheckObject | undefined;
  /** Empty while there is no object. */
  phase: string;
  message: string | undefined;
  /** It was inconclusive, and a person has promoted the update since. */
  overruled: boolean;
}

export interface Checks {
  /** Undefined unless the step is a check that has begun. */
  step: Check | undefined;
  background: Check | undefined;
  /** The backends of the step's Experiment that are to have a share of the requests. */
  backends: readonly WeightedBackend[];
  plugins: PluginSteps;
  /** Every AnalysisRun and Experiment of the Rollout's, of this update or an earlier one. */
  owned: readonly CheckObject[];
}

export interface WeightedBackend extends ExperimentBackend {
  weight: number;
  available: number;
  /** When its Service will have reached every proxy. Infinity while there is none. */
  settlesAt: number;
}

/** What `status.canary.stepPluginStatuses` has for one operation of a step plugin. */
export type PluginEntry = NonNullable<NonNullable<RolloutStatus['canary']>['stepPluginStatuses']>[number];

export interface PluginSteps {
  /** One attempt's entries. They outlast it until its plugins have been told, and no other Run begins before that. */
  ledger: { owner: NonNullable<Memory['stepPlugins']>; entries: PluginEntry[] } | undefined;
  /** The entries that have changed their phase in this pass. */
  news: PluginEntry[];
  /** The current step's Run, once it has begun. */
  run: PluginEntry | undefined;
  /** That Run lets the update go on. */
  passed: boolean;
  /** The entry whose turn it is. */
  next: PluginEntry | undefined;
}

export function activeChecks({ step, background }: Checks): Check[] {
  return [step, background].filter((check) => check !== undefined);
}
