// What a plan says. RolloutPlan is printed as JSON as it stands, so fields may be added but never changed.
import type { CanaryStep } from '../api/rollout.ts';
import type { Place } from './input/source.ts';

export type RolloutPlan = Identity & (Refusal | Forecast);

export interface Identity {
  name: string;
  namespace: string | null;
  source: Place;
}

/** A Rollout that the controller would not run. */
export interface Refusal {
  outcome: 'invalid';
  problems: PlacedProblem[];
  peakPods: null;
  minAvailable: null;
  steps: [];
}

export interface PlacedProblem extends Place {
  /** The field, the cause and the fix. */
  message: string;
}

export interface Forecast extends Course {
  strategy: 'canary' | 'blueGreen';
  replicas: number;
  /** Empty for a basic canary and for blue-green. */
  routers: string[];
  podStartupSeconds: number;
  /** What else the plan assumed or noticed, for people. */
  notes: string[];
}

/** How an update went. */
export interface Course {
  outcome: 'promoted' | 'aborted' | 'stalled' | 'unfinished';
  /** Why it was not promoted. */
  message: string | null;
  peakPods: number;
  minAvailable: number;
  /** The steps that were completed. */
  steps: StepPlan[];
  /** Where it came to rest. */
  end: Standing;
}

export interface Standing {
  /** Since the update began. Waits for a person count as none. */
  seconds: number;
  /** The size of the new revision. */
  canary: number;
  /** The size of the old one. */
  stable: number;
  /** The percentage of requests that really reach the canary. */
  weight: number;
}

/** A canary's step as written, or a stage of a blue-green update, whose pause has the form of a canary's. */
export interface Step extends CanaryStep {
  /** The first new pods become available, behind the preview Service if there is one. */
  preview?: { service: string | null };
  /** The new revision grows to its full size, and the active Service moves to it. */
  switch?: { service: string };
  /** The old pods wait out their delay, and go. */
  scaleDown?: Record<string, never>;
}

export interface StepPlan extends Standing {
  index: number;
  step: Step;
  /** The percentage that the steps so far ask for. Null while they ask for a number of pods instead. */
  askedWeight: number | null;
  /** Whether it waits for a person, whose part the plan played. */
  manual: boolean;
}

/** A moment of an update. */
export interface Frame extends Standing {
  /** The number of steps completed. */
  stepIndex: number;
  available: { canary: number; stable: number };
  phase: string;
  message: string;
}
