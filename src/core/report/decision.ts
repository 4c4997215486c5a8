// What comes out of a pass.

import type { RolloutEvent } from '../../api/changes.ts';
import type { Ref } from '../../api/kinds.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import type { CommandRequest } from '../../api/schema/policy-record.ts';
import type { Gate, Write } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import type { Blocker } from '../model/blockers.ts';
import type { PodInterest } from '../model/guard.ts';
import type { Question, StepCall, ToConfirm } from '../model/snapshot.ts';
import type { Progress } from '../progress/deadline.ts';

/** Where a Rollout stands once it has gone as far as it can in this pass. */
export interface Evaluation {
  state: GateState;
  /** It holds the moves that have been admitted. */
  gate: Gate;
  /** What it waits for, pauses aside. */
  blocker: Blocker | undefined;
  progress: Progress | undefined;
}

/** What one pass over an object of any kind has to commit. */
export interface Commit<Status> {
  /** Saved before any other write, so that no move runs ahead of the record or acts on an object that has changed. */
  status: Status;
  /** They follow a saved status. */
  events: RolloutEvent[];
  /** A write may rely on those before it in its chain, and on no other chain. */
  chains: Write[][];
}

export interface Decision extends Commit<RolloutStatus> {
  /** The Rollout could be run, so its pods and traffic have been looked at. */
  isEvaluated?: boolean;
  /** The number of the current revision, and the approvals and overrides that counted for it, if the pass got that far. */
  revision?: { number: number; grants: readonly CommandRequest[] };
  /** Serin owns fields of its Services or routes, so a server-side apply of those would meet a conflict. */
  blocksApply?: boolean;
  questions: Question[];
  /** It follows a saved status, which announces it. */
  stepCall?: StepCall | undefined;
  pods?: PodInterest | undefined;
  /** The revision, by its hash, of which the Decision rests on knowing every crash. */
  confirmPodsOf?: string | undefined;
  /** It rests on the ConfigMaps and Secrets that it has read being as their watches have them. */
  confirmsOriginals?: boolean;
  /** The objects by which to find out whether the admission policies are in force. */
  admissionProbes?: Ref[] | undefined;
  /** When to look again if nothing changes. */
  wakeAt: number | undefined;
  /** The Decision rests on these being as the cache has them, or absent, which a cache that lags cannot vouch for. */
  toConfirm: ToConfirm[];
}

export const NOTHING: Omit<Decision, 'status'> = {
  events: [],
  chains: [],
  questions: [],
  wakeAt: undefined,
  toConfirm: [],
};

/** For writes of which none relies on another. */
export function separately(writes: readonly Write[]): Write[][] {
  return writes.map((write) => [write]);
}
