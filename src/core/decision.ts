// What goes into a pass and what comes out. Nothing in between does I/O or reads a clock.
import type { Kind, Ref } from '../api/kinds.ts';
import type { MergePatch } from '../api/merge-patch.ts';
import type { KubeObject, LabelSelector, ReplicaSet } from '../api/objects.ts';
import type { RolloutStatus } from '../api/rollout.ts';
import type { Probe } from '../routers/router.ts';
import type { Installed } from './plugins.ts';

export interface Options {
  /** For Rollouts that name no `trafficRouting.settleSeconds`. */
  settleSeconds: number;
  verifyWeights: boolean;
  /** Default: none. */
  plugins?: Installed | undefined;
}

/** A Rollout and its surroundings, none older than Serin's own last write to it. */
export interface Snapshot {
  now: number;
  options: Options;
  /** As stored, and so not yet known to be valid. */
  rollout: KubeObject;
  /** The ReplicaSets that the Rollout owns. */
  replicaSets: readonly ReplicaSet[];
  /** Reading a kind that cannot be read throws UnusableObject. */
  canRead(kind: Kind): boolean;
  get(ref: Ref): KubeObject | undefined;
  list(kind: Kind, namespace: string): readonly KubeObject[];
  /** In the Rollout's namespace. With no owner, those that have none. */
  ownedBy(kind: Kind, owner: KubeObject | undefined): readonly KubeObject[];
  /** When this controller first saw this stamp on the object. The write that set it landed no later. */
  stampSeenAt(ref: Ref, stamp: { to: string; at: number }): number;
  /** The answer to a probe that an earlier Decision asked about the object as it still stands. */
  answer(ref: Ref): Answer | undefined;
  /** What a step plugin said to the last call. */
  stepReply?: StepReply | undefined;
  /** Why the last write failed, until one succeeds. */
  failure: string | undefined;
  /** Whether that write was to this object, and was turned down rather than lost. */
  isRefused(ref: Ref): boolean;
}

export interface Answer {
  confirmed: boolean;
  message: string;
  /** With an ALB's confirmation: its ARN, and by Service those of its target groups. */
  arns?: { loadBalancer: string; targetGroups: Record<string, string | undefined> };
}

export interface Question {
  ref: Ref;
  probe: Probe;
}

export interface StepCall {
  /** Its reply names it by this. */
  turn: string;
  name: string;
  operation: 'Run' | 'Terminate' | 'Abort';
  index: number;
  attempt: number;
  podHash: string;
  config: unknown;
  state: Record<string, unknown> | undefined;
}

export interface StepReply {
  turn: string;
  at: number;
  phase: 'Running' | 'Successful' | 'Failed' | 'Error';
  message?: string | undefined;
  state?: Record<string, unknown> | undefined;
  requeueAfterMs?: number | undefined;
}

export interface RolloutEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** Any but a creation holds only if the object is still at `resourceVersion`. The event follows its success. */
export type Write = { ref: Ref; event?: RolloutEvent | undefined } & (
  | { verb: 'create'; object: KubeObject }
  | { verb: 'patch'; resourceVersion: string; patch: MergePatch }
  | { verb: 'delete' | 'evict'; resourceVersion: string }
);

export interface Decision {
  /** Saved before any other write, so that no move runs ahead of the record or acts on a Rollout that has changed. */
  status: RolloutStatus;
  /** They follow a saved status. */
  events: RolloutEvent[];
  /** A write may rely on those before it in its chain, and on no other chain. */
  chains: Write[][];
  questions: Question[];
  /** It follows a saved status, which announces it. */
  stepCall?: StepCall | undefined;
  /** When to look again if nothing changes. */
  wakeAt: number | undefined;
  /** The Decision rests on these being as the cache has them, or absent, which a cache that lags cannot vouch for. */
  doubts: Doubt[];
}

/** One object, or all of a kind that a selector matches. */
export type Doubt = Ref | { kind: Kind; namespace: string; selector: LabelSelector };

export const NOTHING: Omit<Decision, 'status'> = {
  events: [],
  chains: [],
  questions: [],
  wakeAt: undefined,
  doubts: [],
};

export function normalEvent(reason: string, message: string): RolloutEvent {
  return { type: 'Normal', reason, message };
}

export function warningEvent(reason: string, message: string): RolloutEvent {
  return { type: 'Warning', reason, message };
}

export function patchWrite(ref: Ref, object: KubeObject, patch: MergePatch, event?: RolloutEvent): Write {
  return { verb: 'patch', ref, resourceVersion: object.metadata.resourceVersion ?? '', patch, event };
}
