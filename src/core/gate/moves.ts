// A move is one change of pods or traffic that a planner proposes. It carries the state that it was decided in, and says what
// is to change but not how. Only the gate turns a move into a write.

import { isDeepStrictEqual } from 'node:util';
import type { RolloutEvent } from '../../api/changes.ts';
import type { Experiment, ExperimentTemplate } from '../../api/experiment.ts';
import type { InPlaceWorkload } from '../../api/in-place/objects.ts';
import type { Ref } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject, Pod, Service } from '../../api/objects.ts';
import type { BackendName, Split } from '../../routers/router.ts';
import type { Placement, Slot } from '../../workloads/pod-owner/placement.ts';
import type { ReferencedWorkload } from '../../workloads/referenced.ts';
import type { PodGroup, Revision, Scale, Workload } from '../../workloads/workload.ts';
import type { Claim, HandBackState } from '../model/deletion.ts';
import type { Intent } from '../model/intent.ts';
import type { WithPlacement } from '../model/replacement.ts';
import type { ObservedState } from '../model/state.ts';
import type { LiveSelector, LiveSplitter } from '../model/traffic.ts';

/** What was observed, and where the strategy wants to be. */
export type GateState = ObservedState & { intent: Intent };

/** Which of a Need's two numbers a move relies on. */
export type Level = 'normal' | 'least';

type RolloutMove = { state: GateState } & (
  | { kind: 'resize'; revision: Revision; size: number }
  | { kind: 'evict'; revision: Revision; pod: Pod }
  | { kind: 'delete-revision'; revision: Revision }
  | { kind: 'delete-copy'; ref: Ref; copy: KubeObject }
  /** Sets the weights and managed routes of one router's object. */
  | { kind: 'split'; splitter: LiveSplitter; split: Split; level: Level }
  /** Points a backend's Service or subset at a revision. */
  | { kind: 'select'; selector: LiveSelector; backend: BackendName; revision: Revision; level: Level }
  /** Takes the hashes off, so that the selector reaches the referenced workload's pods again. */
  | { kind: 'deselect'; selector: LiveSelector }
  | { kind: 'add-subset' | 'remove-subset'; selector: LiveSelector; service: string }
  /** Takes Serin's marks off a route that has left the spec. */
  | { kind: 'release-route'; splitter: LiveSplitter }
  | { kind: 'scale-referenced'; referenced: ReferencedWorkload; size: number; replaced: number }
  /** An Experiment that is released may take its pods and Services away. */
  | { kind: 'release-experiment' | 'delete-experiment'; experiment: Experiment }
);

/** With a template, the pods or the Service are created if they are missing. */
type ExperimentMove = { experiment: Experiment } & (
  | { kind: 'resize-experiment-pods'; pods: PodGroup; scale: Scale; template?: ExperimentTemplate }
  | {
      kind: 'select-experiment-pods';
      pods: PodGroup;
      ref: Ref;
      service: Service | undefined;
      template: ExperimentTemplate;
    }
  | { kind: 'delete-experiment-service'; service: KubeObject }
);

/** In a StatefulSet or DaemonSet. */
type ReplacementMove = {
  state: WithPlacement<GateState>;
} /** Removes the pod, so that Kubernetes creates one of this revision in its slot. */ & (
  | { kind: 'replace'; slot: Slot; pod: Pod; revision: Revision }
  | { kind: 'set-partition'; partition: number }
  /** Gives a DaemonSet the template of one of its revisions. */
  | { kind: 'set-template'; revision: Revision }
);

/** A StatefulSet or DaemonSet gives its placement. */
type InPlace = { workload: InPlaceWorkload; revisions: readonly Revision[]; placement?: Placement | undefined };

export type Move =
  | RolloutMove
  | ReplacementMove
  | ExperimentMove
  /** For a Rollout whose strategy has never been run, so that nothing is known of its traffic. */
  | {
      kind: 'scale-stable-alone';
      workload: Workload;
      stable: Revision;
      otherPods: number;
      replicas: number;
      size: number;
    }
  /** A Rollout in place that can be run gives its state. */
  | { kind: 'remove-finalizer'; rollout: KubeObject; state?: GateState }
  /** Takes Serin's marks off a workload, its revisions and its pods, so that the policies hold nothing back. */
  | ({ kind: 'release-workload'; lacksPolicies?: boolean; event?: RolloutEvent } & InPlace)
  /** Deletes the Rollout that an annotation stood for, perhaps in favour of one that somebody has written. */
  | ({ kind: 'delete-generated'; rollout: KubeObject; written: KubeObject | undefined } & InPlace)
  | {
      kind: 'hand-back';
      state: HandBackState;
      stage: 'scale-up' | 'selectors' | 'routes' | 'finalizer';
      event?: RolloutEvent;
    }
  | { kind: 'release-claim'; claim: Claim; part: 'routes' | 'hash' | 'all' };

export type MoveOf<K extends Move['kind']> = Move & { kind: K };

export function movesOf<K extends Move['kind']>(moves: readonly Move[], kind: K): MoveOf<K>[] {
  return moves.filter((move): move is MoveOf<K> => move.kind === kind);
}

/** False when the object has this split already, though other fields that the router owns may need repair. */
export const changesSplit: (move: MoveOf<'split'>) => boolean = memoise(({ splitter, split }) => {
  const { onlyRoute, weights, routes, arms = {}, object } = splitter;
  const names = split.routes.map(({ name }) => name);
  if (onlyRoute !== undefined) return names.includes(onlyRoute) !== routes.length > 0;
  if (!object) return false;
  if (weights.some((live) => live !== split.weight)) return true;
  const isSame = isDeepStrictEqual(split.arms ?? {}, arms) && isDeepStrictEqual(names.sort(), routes.toSorted());
  // Some objects, such as a TCP route beside an HTTP one, never take managed routes.
  return !isSame && !isDeepStrictEqual(splitter.withSplit(split), object);
});

export type TrafficChange = 'weights' | BackendName | 'subsets' | 'hashes';

/** The part of a Rollout's traffic that the move changes, if it changes any. */
export function trafficChangeOf(move: Move): TrafficChange | undefined {
  if (move.kind === 'split') return changesSplit(move) ? 'weights' : undefined;
  if (move.kind === 'select') return move.backend;
  if (move.kind === 'deselect') return 'hashes';
  return move.kind === 'add-subset' || move.kind === 'remove-subset' ? 'subsets' : undefined;
}
