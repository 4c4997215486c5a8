import type { Limits } from '../../api/limits.ts';
import type { Pod } from '../../api/objects.ts';
import type { Problem } from '../../api/problem.ts';
import type { BlueGreenStrategy, CanaryStep, CanaryStrategy, Rollout } from '../../api/rollout.ts';
import type { Lookup } from '../../routers/router.ts';
import { podsOfReferenced, type ReferencedWorkload } from '../../workloads/referenced.ts';
import type { Revision, Workload } from '../../workloads/workload.ts';
import type { CheckObject, Checks } from './checks.ts';
import type { Config, CopyNeeds } from './config.ts';
import type { CrashLoop, Guard, PodReading } from './guard.ts';
import type { Hold } from './holds.ts';
import { fewestAvailable, sum } from './limits.ts';
import type { ObservedPlacement } from './placement.ts';
import type { PolicyState } from './policy.ts';
import type { StableSide } from './routing.ts';
import { allSettled } from './shares.ts';
import { deadlineMsOf, stepOfStage } from './strategy.ts';
import type { Leaving, Traffic } from './traffic.ts';

/** A valid Rollout and all that is observed of it, in the terms that the rules use. */
export interface ObservedState {
  now: number;
  /** With its workload's template and the strategy in force, and with the roles in its status. */
  rollout: Rollout;
  strategy: Strategy;
  limits: Limits;
  workload: Workload;
  /** Oldest first. */
  revisions: readonly Revision[];
  /** The revision with the Rollout's template, unless that may not start. Until it is promoted, it is the candidate. */
  current: Revision;
  stable: Revision;
  restart: Restart | undefined;
  /** Set for a StatefulSet or DaemonSet. */
  placement: ObservedPlacement | undefined;
  /** What `workloadRef` names. */
  referenced: ReferencedWorkload | undefined;
  config: Config;
  copyNeeds: CopyNeeds;
  /** The template or its configuration has changed, and the revision for that has yet to start. */
  isSettling: boolean;
  traffic: Traffic;
  leaving: Leaving | undefined;
  faults: Faults;
  update: UpdateState;
  checks: Checks;
  guard: Guard;
  stableCrashing: CrashLoop | 'as-before' | undefined;
  policy: PolicyState;
  holds: readonly Hold[];
  podsOf(revision: Revision): PodReading;
  get: Lookup;
}

export interface Strategy {
  /** Empty in blue-green. */
  canary: CanaryStrategy;
  blueGreen: BlueGreenStrategy | undefined;
  steps: readonly CanaryStep[];
  /** Routers and selectors say where traffic goes, as in blue-green too. Otherwise it follows the pods. */
  routed: boolean;
  /** It is routed, and the stable shrinks as it loses traffic. */
  dynamic: boolean;
  /** It is bound by maxSurge and maxUnavailable. */
  capped: boolean;
}

export interface Faults {
  /** What is wrong with the spec, its workload, its configuration, its Services and its routes. */
  spec: readonly string[];
  /** Why some of its analyses, experiments or plugin steps could not start. */
  checks: readonly Problem[];
  /** If the status was lost, what the stable has been told by, as the end of a sentence. */
  lostStatus: string | undefined;
}

/** A restart that is under way. */
export interface Restart {
  /** Each revision's pods that were created before `restartAt`, oldest first. */
  outdated: Map<Revision, Pod[]>;
  left: number;
}

/** Where the update stands. */
export type UpdateState = Completed | Updating | Aborted;

/** What an update has in every phase. */
export interface UpdateRecord {
  /** The number of steps once they have all been passed, and 0 after an abort. */
  step: number;
  /** Counts the starts, in a Rollout that has analyses, experiments or plugin steps. */
  attempt: number | undefined;
  /** With `pingPong`, which of the two Services is the stable one. */
  stableSide: StableSide;
  /** The stable has given up pods in this update, and has not got them all back. */
  stableShrunk?: boolean | undefined;
  /** The digest of a template that has been aborted before it could start. */
  abortedTemplate?: string | undefined;
}

/** The current revision is the stable one. */
export interface Completed extends UpdateRecord {
  phase: 'completed';
  /** Set if it has begun, as a fast rollback, in this very pass. */
  start?: 'fast-rollback' | undefined;
}

/** The current revision is on its way to becoming the stable one. */
export interface Updating extends UpdateRecord {
  phase: 'updating';
  /** Set in the pass in which it begins, for a new template, new steps or a retry. */
  start?: 'first-step' | 'fast-rollback' | undefined;
  /** `beginning` lasts for the one pass in which the step's analysis, experiment or plugin is put on record. */
  atStep: { state: 'reaching' | 'beginning' | 'promoted' } | { state: 'paused'; since: number };
  promoteFull?: boolean | undefined;
  /** It is a fast rollback, which runs no analysis either. */
  fastTrack?: boolean | undefined;
  /** The stable cannot take traffic back, so the rest of this update does not wait for it. */
  stableUnhealthy?: boolean | undefined;
}

export interface Aborted extends UpdateRecord {
  phase: 'aborted';
  start?: undefined;
  at: number;
  /** It is new in the pass that records it. The cause is known only then, and is undefined if a person aborts. */
  isNew: boolean;
  cause?: string | undefined;
}

export function updating({ update }: Pick<ObservedState, 'update'>): Updating | undefined {
  return update.phase === 'updating' ? update : undefined;
}

export function abortOf({ update }: Pick<ObservedState, 'update'>): Aborted | undefined {
  return update.phase === 'aborted' ? update : undefined;
}

export function isUpdating({ update }: Pick<ObservedState, 'update'>): boolean {
  return update.phase === 'updating';
}

export function currentStep({ strategy, update }: ObservedState): CanaryStep | undefined {
  return strategy.steps[update.step];
}

/** Whether the steps that protect the stable's traffic are behind, so that the current revision is to have all of it. */
export function isPromoting({ strategy: { blueGreen, steps }, update }: ObservedState): boolean {
  return update.step >= (blueGreen ? stepOfStage(blueGreen, 'switch') : steps.length);
}

/** Those that are neither current nor stable, oldest first. */
export function oldRevisions({ revisions, current, stable }: ObservedState): Revision[] {
  return revisions.filter((revision) => revision !== current && revision !== stable);
}

export function hasEveryPod({ revisions }: ObservedState, revision: Revision): boolean {
  return revisions.every((each) => (each === revision) === each.size > 0);
}

/** Whether a Service without a hash would reach a pod that is not the stable's. */
export function hasOtherPods({ revisions, stable, referenced, checks }: ObservedState): boolean {
  const isReplaced = referenced !== undefined && !referenced.ref.kind.inPlace;
  return (
    revisions.some((revision) => revision !== stable && revision.reported.ready > 0) ||
    checks.owned.some(hasReadyPods) ||
    (isReplaced && podsOfReferenced(referenced).available > 0)
  );
}

/** An Experiment's pods outlive its step by its scale-down delay. */
function hasReadyPods({ status }: CheckObject): boolean {
  const templates = status && 'templateStatuses' in status ? status.templateStatuses : undefined;
  return templates?.some(({ readyReplicas = 0 }) => readyReplicas > 0) === true;
}

/** Whether its object is gone, and cannot be made again. */
export function isLost({ object, blueprint }: Revision): boolean {
  return !object && !blueprint;
}

/** Whether the Rollout is scaled to zero beside a workload that has pods, which is how a migration is undone. */
export function yieldsToWorkload({ limits, referenced }: ObservedState): boolean {
  return limits.replicas === 0 && referenced !== undefined && podsOfReferenced(referenced).size > 0;
}

/** How many of so many pods of the current revision must be available for the update to go on. */
export function requiredOf({ strategy: { canary, blueGreen }, limits }: ObservedState, pods: number): number {
  if (blueGreen) return Math.min(pods, Math.max(1, fewestAvailable(limits)));
  const threshold = canary.replicaProgressThreshold;
  if (!threshold || threshold.value < 0) return pods;
  const required = threshold.type === 'Percent' ? Math.ceil((pods * threshold.value) / 100) : threshold.value;
  return Math.min(pods, Math.max(1, required));
}

/** When an abort stops waiting for the last pods of a stable that had shrunk. */
export function abortOverdueAt(state: ObservedState): number {
  return (abortOf(state)?.at ?? Number.POSITIVE_INFINITY) + deadlineMsOf(state.rollout);
}

/** The Rollout's pods that stand in for its referenced workload's. */
export function servingPods({ strategy, stable, revisions }: ObservedState): number {
  return strategy.routed ? stable.available : sum(revisions, (revision) => revision.available);
}

/** Whether the Rollout serves everything that its referenced workload did. */
export function isMigrated({ current, stable, limits, strategy, traffic }: ObservedState): boolean {
  const isWhole = current === stable && limits.replicas > 0 && stable.available >= limits.replicas;
  return isWhole && (!strategy.routed || allSettled(traffic.selectors));
}
