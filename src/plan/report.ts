// What a plan says. `serin plan -o json` prints `{"rollouts": RolloutPlan[]}`, so fields may be added but never changed.
// Every index of a step counts from 0. Times are in seconds, and weights are percentages that need not be whole.
import type { ConfigName } from '../api/config.ts';
import type { CanaryStep } from '../api/rollout.ts';
import type { Binding } from '../api/schema/policy-record.ts';
import type { Place } from '../manifests/source.ts';
import type { KeyChange } from '../workloads/config/difference.ts';

export type RolloutPlan = Identity & (Refusal | Forecast);

/** The `file` of what is read from a cluster. */
export const IN_CLUSTER = '<cluster>';

export interface Identity {
  name: string;
  /** Null if the manifest names none. */
  namespace: string | null;
  /** The `file`, `line` and `column` of its `kind`, or of the annotation or Deployment that stands for it. */
  source: Place;
}

/** The controller would not run the Rollout: it, an object that it names or a policy that binds it is wrong or unsupported. */
export interface Refusal {
  outcome: 'invalid';
  /** Each has a `file`, `line`, `column` and `message`. */
  problems: PlacedProblem[];
  peakPods: null;
  minAvailable: null;
  steps: [];
}

export interface PlacedProblem extends Place {
  /** The field, the cause and the fix. */
  message: string;
}

export interface Forecast extends PlannedUpdate {
  strategy: 'canary' | 'blueGreen';
  /** Only in place: the name of the Deployment whose pods these are. */
  deployment?: string;
  /** Only for a StatefulSet or DaemonSet. */
  workload?: Replacing;
  /** What was planned with. For a DaemonSet, the number of its nodes. */
  replicas: number;
  /** The routers' names. Empty for a basic canary and for blue-green. */
  routers: string[];
  /** The plugins among them, for each of which a router that can do anything stood in. */
  routersAssumed: string[];
  /** How long a pod was assumed to take to become ready. */
  podStartupSeconds: number;
  /** Whether the update has any analysis, whose measurements the plan made up. */
  analysisAssumed: boolean;
  /** The same update at other sizes. Null without an autoscaler or `--replicas MIN..MAX`. */
  range: Range | null;
  /** Only for a Rollout from a cluster. */
  live?: Live;
  /** Only with crashes, where a person waited at a pause: how the update ends if that person promotes at once. */
  promptly?: Prompt;
  /** Only for a Rollout that takes snapshots of configuration. */
  config?: ConfigPlan;
  /** Only for a Rollout that a RolloutPolicy binds. */
  policies?: PolicyPlan[];
  /** What else the plan assumed or noticed, for people. */
  notes: string[];
}

/**
 * A policy as it bears on the update, in the fields of `status.serin.policy.bindings`. Its `name` has its namespace if that is
 * known. The others are there where they apply:
 * - `freeze`: the `reason` of the one in force, and `until` if it has an end.
 * - `approval`: `groups`, `count`, `aboveWeight`, and any `approvers` so far.
 * - `override`: `groups`, and the `user` who has overridden the policy, if any.
 */
export interface PolicyPlan extends Pick<Binding, 'name' | 'freeze' | 'approval' | 'override'> {
  /** Only while no freeze is in force. */
  nextFreeze?: { reason: string; from: string } | undefined;
  /** The Rollout is the one that its `strategy` gives a Deployment. */
  givesStrategy?: true;
  /** The files do not show whether it binds the Rollout's namespace. */
  assumed?: true;
  /** Only if it may not be read: what the Rollout's status does not tell of it. */
  unknown?: 'everything' | 'laterFreezes';
}

/** The update has come to wait for the approval that a policy asks for. */
export interface ApprovalWait extends Mark {
  /** Its name. */
  policy: string;
  /** The step that needs it, or null for the promotion. */
  index: number | null;
}

/** A workload whose pods are replaced, and not added beside the others. */
export interface Replacing {
  /** `StatefulSet` or `DaemonSet`. */
  kind: string;
  name: string;
  /** How many pods may be replaced at a time. */
  maxUnavailable: number;
  /** Whether an abort returns the updated pods to the stable revision, or leaves them. */
  onAbort: 'Restore' | 'Hold';
  /** The names of the PodDisruptionBudgets that the plan keeps to. */
  budgets: string[];
  /** Only for a DaemonSet: where its nodes are from. */
  nodes?: 'assumed' | 'files' | 'cluster';
}

/** Where the pods of a StatefulSet or DaemonSet are, and what has happened since the step before. */
export interface Placement {
  /** The fewest available pods since then. */
  minAvailable: number;
  /** A StatefulSet's that run the new revision. */
  ordinals?: number[];
  /** A DaemonSet's, by name, unless its `topologyKey` is empty. */
  zones?: Zone[];
  /** The zones in which pods have been replaced since then, in the order of each one's first. */
  zoneOrder?: string[];
}

export interface Zone {
  /** Empty for the nodes that lack the label. */
  name: string;
  /** How many nodes it has, and how many of them run each revision. */
  nodes: number;
  canary: number;
  stable: number;
}

/** What comes of an abort at some point. */
export interface AbortPlan {
  /** How long it takes to get all traffic off the canary, or to replace its pods. Null if it is too late for one, it never does, or it is past the plan's limit of writes. */
  abortSeconds: number | null;
  /** Only under `onAbort: Hold`: how many pods then stay on the new revision. */
  abortKeeps?: number;
}

export interface ConfigPlan {
  /** The snapshotted objects that the template names, each as its `kind` and `name`. */
  snapshots: ConfigName[];
  /** The wait before the update starts, which is in its times. It is 0 for an update that has started. */
  settleSeconds: number;
  /** How they differ from the stable's. Null if there is nothing to compare with. */
  changes: ConfigChange[] | null;
}

export interface ConfigChange extends ConfigName {
  /** The object whose place in the template it takes, if that had another name. */
  formerName?: string;
  /** `added` and `removed` are said of the template, which names it now or no longer. `unknown` lacks a content. */
  change: 'added' | 'changed' | 'removed' | 'unknown';
  /** Each has a `key`, a `change` and, for a ConfigMap's `data` alone, `before` and `after`. Null if a content is not at hand. */
  keys: KeyChange[] | null;
}

/** How an update with crashes ends if a person promotes at once. */
export interface Prompt {
  outcome: PlannedUpdate['outcome'];
  /** When it is promoted, aborted or paused. */
  seconds: number;
  /** The step that it stops in, if any. */
  stepIndex: number | null;
}

export interface Range {
  /** The least and the most replicas. */
  min: number;
  max: number;
  /** The autoscaler that these bounds are from, or null if they were asked for. */
  autoscaler: { kind: string; name: string } | null;
  /** A few sizes from `min` to `max`. */
  sizes: (PlannedUpdate & { replicas: number })[];
}

export interface Live {
  /** What is planned is the rest of the update, its retry, or the next one. */
  state: 'updating' | 'aborted' | 'resting';
  /** Where the Rollout stands now. */
  start: Standing & AbortPlan;
}

/** Something that befalls the update. */
export type WhatIf =
  /** At the end of the step. */
  | { type: 'abort' | 'secondUpdate'; step: number }
  /** From the start of the step, every measurement fails. */
  | { type: 'failedAnalysis'; step: number }
  /** As the step starts. */
  | { type: 'scale'; step: number; replicas: number }
  | { type: 'neverStarts' }
  /** Each of the new revision's pods crashes this long after it becomes ready. */
  | { type: 'crashes'; afterSeconds: number };

/** What came of a release that crashes. A mark is null if that never happened. */
export interface Crashes {
  /** The guard's settings. `upSeconds` is null when it is off. */
  action: 'Abort' | 'Pause' | 'Off';
  upSeconds: number | null;
  first: Mark | null;
  /** When crashes first held the update. */
  held: Mark | null;
  /** When the guard took its action. */
  stopped: Mark | null;
  /** When the new revision became the stable one, which is past the guard's reach. */
  promoted: Mark | null;
  /** `status.serin.cause` at the end. */
  cause: string | null;
}

/** A time in an update. */
export interface Mark {
  seconds: number;
  /** How many entries of `steps` come before it. */
  afterSteps: number;
}

/** CPU in cores and memory in bytes. Null where no pod requests any. */
export interface Requests {
  cpu: number | null;
  memory: number | null;
}

/** How an update went. */
export interface PlannedUpdate {
  /**
   * - `promoted`: the update completes, and the old pods are gone.
   * - `aborted`: at its progress deadline, or by a what-if.
   * - `paused`: by the crash guard. A person's part is played at any other pause.
   * - `stalled`: it stops short, and nothing changes any more.
   * - `unfinished`: the plan reached its limit of writes.
   */
  outcome: 'promoted' | 'aborted' | 'paused' | 'stalled' | 'unfinished';
  /** Why it was not promoted. */
  message: string | null;
  /** The most pods at any moment, an experiment's included. */
  peakPods: number;
  /** The most that all pods request together. */
  peakRequests: Requests;
  /** What they request once the update has come to rest. */
  endRequests: Requests;
  /** The fewest available pods at any moment, not counting an experiment's. */
  minAvailable: number;
  /** The steps that were completed. After a second update, `index` starts again. */
  steps: StepPlan[];
  /** The step that was begun and never completed. */
  stoppedIn: Pick<StepPlan, 'index' | 'step'> | null;
  /** Where it came to rest. */
  end: Standing;
  /** What was asked, with `step` as an index, and when it happened. `at` is null if the update never came to that step. */
  whatIf: (WhatIf & { at: Mark | null }) | null;
  /** When the update was aborted, and how long after that the canary had no traffic left. */
  abort: (Mark & { abortSeconds: number | null }) | null;
  /** When it first passed its progress deadline. */
  missedDeadline: Mark | null;
  /** Only with the what-if of that name. */
  crashes?: Crashes;
  /** Only if it waited for any. The plan gave each at once. */
  approvals?: ApprovalWait[];
}

/** The pods and the traffic at some moment. In blue-green, `canary` is the new pods and `stable` the old. */
export interface Standing {
  /** Since the update began. Waits for a person count as none, unless the pods crash meanwhile. */
  seconds: number;
  /** The size of the new revision. */
  canary: number;
  /** The size of the old one. */
  stable: number;
  /**
   * The percentage of requests that really reach the canary, whatever `maxTrafficWeight` is. With several routes it is their
   * mean, and header routes and mirrors do not count. For a StatefulSet or DaemonSet, the canary's share of the available pods.
   */
  weight: number;
  /** What is left of canaries that a later update has replaced, if anything. */
  superseded?: Group;
  /** The groups of pods of an experiment, while they run. */
  experiment?: (Group & { name: string })[];
  /** Only for a StatefulSet or DaemonSet, and not in a frame. */
  placement?: Placement;
}

/** Some pods, and the percentage of requests that reach them. */
export interface Group {
  pods: number;
  weight: number;
}

/**
 * A canary's step as written, or a stage of a blue-green update. Those come in this order: `preview`, `analysis` for
 * `prePromotionAnalysis`, `pause` with a `duration` in seconds or none, `switch`, `analysis` for `postPromotionAnalysis`, `scaleDown`.
 */
export interface Step extends CanaryStep {
  /** The first new pods become available, behind the preview Service if there is one. */
  preview?: { service: string | null };
  /** The new revision grows to its full size, and the active Service moves to it. */
  switch?: { service: string };
  /** The old pods wait out their delay, and go. */
  scaleDown?: Record<string, never>;
}

/** A step, and how things stand at its end. An experiment's is taken just before its pods lose their traffic. */
export interface StepPlan extends Standing, AbortPlan {
  /** From 0, so one less than the number that people see. */
  index: number;
  step: Step;
  /** The percentage that the steps so far ask for. Null while they ask for a number of pods instead. */
  askedWeight: number | null;
  /** Whether it lasts until a person promotes, whose part the plan played. */
  manual: boolean;
  /** Whether it is passed by an analysis, whose measurements the plan made up. */
  analysisAssumed: boolean;
}

/** A moment of an update, for `--play` and the chart. It is not in the JSON. */
export interface Frame extends Standing {
  /** The number of steps completed. */
  stepIndex: number;
  available: { canary: number; stable: number };
  /** What crashes have done to the update, under the what-if of that name. */
  crashes?: 'held' | 'paused' | 'aborted' | undefined;
  phase: string;
  message: string;
}
