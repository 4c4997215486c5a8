// The one way to a write. The promises themselves are in promises.ts.
//
// The gate trusts the observed state and the intent, and nothing about the choice of moves. It does not decide when a step
// has been reached: planner/blockers.ts and progress/advance.ts do.

import type { Change } from '../../api/changes.ts';
import { isGenerated } from '../../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  CONTROLLER_REVISION,
  DEPLOYMENT_REPLICA_SET,
  describeRef,
  EXPERIMENT,
  type Kind,
  ROLLOUT,
} from '../../api/kinds.ts';
import { AWAITED_NODES, COPY, HAND_BACK, IN_TRAFFIC, RESTORED_FROM } from '../../api/labels.ts';
import { isRecord, type MergePatch } from '../../api/merge-patch.ts';
import type { Deployment, ObjectMeta } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { deploymentChanges } from '../../workloads/deployment/marks.ts';
import { holdChanges, ownershipChanges, podLabelChanges } from '../../workloads/pod-owner/changes.ts';
import type { Placement } from '../../workloads/pod-owner/placement.ts';
import { ABOVE_EVERY_ORDINAL } from '../../workloads/pod-owner/stateful-set.ts';
import { JOB } from '../analysis/jobs.ts';
import type { Refusal } from '../model/blockers.ts';
import { hasPlacement } from '../model/replacement.ts';
import type { ObservedState } from '../model/state.ts';
import { changesOf, type SingleMove } from './changes.ts';
import type { GateState, Move } from './moves.ts';
import { PROMISES } from './promises.ts';
import { replacementChanges } from './replacement-changes.ts';
import { podMetadataChanges, revisionChanges, rolloutChanges } from './revision-changes.ts';
import { trafficChanges } from './traffic-changes.ts';

/** A private member cannot be written in a literal, and is lost in a copy. So only this file can make or alter a Write. */
declare class Admitted {
  private readonly admitted: true;
}

/** A change that may be sent. */
export type Write = Readonly<Change> & Admitted;

/** Admits the moves of one pass, each in the light of those before it. */
export class Gate {
  readonly #moves: Move[] = [];

  get moves(): readonly Move[] {
    return this.#moves;
  }

  /** Why the move would break a promise now. Asking changes nothing. */
  refusalOf(move: Move): Refusal | undefined {
    for (const promise of PROMISES) {
      const refusal = promise(move, this.#moves);
      if (refusal) return refusal;
    }
    return undefined;
  }

  /** False if the move is refused. */
  admit(move: Move): boolean {
    if (this.refusalOf(move)) return false;
    this.#moves.push(move);
    return true;
  }

  /** Why one of the moves would break a promise, each after those before it. */
  refusalOfAll(moves: readonly Move[]): Refusal | undefined {
    const trial = new Gate();
    trial.#moves.push(...this.#moves);
    const refused = moves.find((move) => !trial.admit(move));
    return refused && trial.refusalOf(refused);
  }

  /** Admits all of the moves or none. */
  admitAll(moves: readonly Move[]): boolean {
    return !this.refusalOfAll(moves) && moves.every((move) => this.admit(move));
  }

  /** Admits a move that shares its objects with no other, and gives its writes. There are none if it is refused. */
  writesFor(move: SingleMove): Write[] {
    return this.admit(move) ? (changesOf(move) as Write[]) : [];
  }

  /**
   * The chains of writes for the Rollout's sizes, weights, selectors and evictions that have been admitted. Each object gets
   * one write at most, which also brings its stamps and annotations up to date.
   */
  rolloutWrites(state: GateState, stored: Rollout): Write[][] {
    return [
      rolloutChanges(state, stored),
      ...trafficChanges(state, this.#moves).map((change) => [change]),
      ...revisionChanges(state, this.#moves),
      ...(hasPlacement(state) ? replacementChanges(state, this.#moves) : []),
    ] as Write[][];
  }
}

/** The labels that pods have in their role follow from the state alone, so there is no move to judge. */
export function podMetadataWrites(state: ObservedState): Write[] {
  return podMetadataChanges(state) as Write[];
}

/** So do the mark and the status of a Deployment in place. Without a status, it keeps the one that it has. */
export function deploymentWrites(deployment: Deployment, releasedBy: string, status?: object): Write[] {
  return deploymentChanges(deployment, releasedBy, status) as Write[];
}

/**
 * What keeps the pods of a StatefulSet or DaemonSet where they are while no Rollout can run it, as one chain. It gives no slot a
 * revision that the slot has not had.
 */
export function stillWrites(placement: Placement, releasedBy: string, updatedFrom: number | undefined): Write[] {
  const { owner } = placement;
  const restoredFrom = owner.metadata.annotations?.[RESTORED_FROM];
  const held = holdChanges(owner, {
    releasedBy,
    partition: updatedFrom ?? ABOVE_EVERY_ORDINAL,
    updatedFrom,
    restoredFrom,
    awaitedNodes: owner.metadata.annotations?.[AWAITED_NODES],
  });
  return (held.length > 0 ? held : [...ownershipChanges(owner), ...podLabelChanges(placement)]) as Write[];
}

/** For a change that moves neither pods nor traffic. It throws on any other, since that is a fault in the caller. */
export function bookkeeping(change: Change): Write {
  if (!isBookkeeping(change))
    throw new Error(`A ${change.verb} of ${describeRef(change.ref)} must be proposed to the gate as a move`);
  return change as Write;
}

function isBookkeeping(change: Change): boolean {
  const is = ({ kind }: Kind): boolean => change.ref.kind.kind === kind;
  if (is(ANALYSIS_RUN) || is(JOB)) return true;
  // No pod gets a copy of a ConfigMap or Secret until a revision names it.
  if (change.verb === 'create' && change.ref.kind.hasLabel === COPY) return true;
  // An Experiment only asks for pods, and so does a generated Rollout. The moves that follow pass the gate in their own passes.
  if (change.verb !== 'patch')
    return change.verb === 'create' && (is(EXPERIMENT) || (is(ROLLOUT) && isGenerated(change.object)));
  if (is(ROLLOUT) && isUpkeep(change.patch)) return true;
  if (change.ref.kind === DEPLOYMENT_REPLICA_SET || change.ref.kind === CONTROLLER_REVISION)
    return hasOnly(change.patch, { metadata: ['annotations', 'labels'] });
  const { metadata = {}, ...rest } = change.patch as { metadata?: Partial<ObjectMeta> };
  const { annotations = {}, finalizers = [HAND_BACK], ownerReferences = [{}] } = metadata;
  if (is(EXPERIMENT)) return annotations !== null && annotations[IN_TRAFFIC] !== null;
  const allowed = is(ROLLOUT) ? ['annotations', 'finalizers'] : ['ownerReferences'];
  const isOnlyMetadata =
    Object.keys(rest).length === 0 && Object.keys(metadata).every((field) => allowed.includes(field));
  return isOnlyMetadata && finalizers?.includes(HAND_BACK) && ownerReferences?.length > 0;
}

function isUpkeep(patch: MergePatch): boolean {
  return hasOnly(patch, { metadata: ['labels', 'annotations', 'ownerReferences'], spec: ['strategy'] });
}

function hasOnly(patch: MergePatch, allowed: Record<string, string[]>): boolean {
  return Object.entries(patch).every(
    ([part, fields]) => isRecord(fields) && Object.keys(fields).every((field) => allowed[part]?.includes(field)),
  );
}
