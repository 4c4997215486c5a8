// What goes into a pass. Nothing between this and the Decision does I/O or reads a clock.

import type { Kind, Ref } from '../../api/kinds.ts';
import type { KubeObject, LabelSelector } from '../../api/objects.ts';
import type { StatusFormat } from '../../api/status-format.ts';
import type { Probe } from '../../routers/router.ts';
import type { Revision, Workload } from '../../workloads/workload.ts';
import type { OriginalReading } from './config.ts';
import type { PodReading } from './guard.ts';
import type { Installed } from './plugins.ts';
import type { PolicyReading } from './policy.ts';

export interface Options {
  /** For Rollouts that name no `trafficRouting.settleSeconds`. */
  settleSeconds: number;
  verifyWeights: boolean;
  /** For Rollouts whose annotation names none. Default: `argo`. */
  statusFormat?: StatusFormat | undefined;
  /** Default: none. */
  plugins?: Installed | undefined;
}

/** A Rollout and its surroundings, none older than Serin's own last write to it. */
export interface Snapshot {
  now: number;
  options: Options;
  /** As stored, and so not yet known to be valid. */
  rollout: KubeObject;
  /** What runs its pods. */
  workload: Workload;
  /** The objects of the workload's kind that are the Rollout's revisions. */
  children: readonly KubeObject[];
  /** Reading a kind that cannot be read throws UnusableObject. */
  canRead(kind: Kind): boolean;
  /** Why the kind cannot be read, and the fix. */
  obstacle(kind: Kind): string | undefined;
  get(ref: Ref): KubeObject | undefined;
  /** Given `isOwn`, only those that pass it, and no other brings a pass. It is called after the pass too, and must not throw. */
  list(kind: Kind, namespace: string, isOwn?: (object: KubeObject) => boolean): readonly KubeObject[];
  /** In the Rollout's namespace. With no owner, those that have none. */
  ownedBy(kind: Kind, owner: KubeObject | undefined): readonly KubeObject[];
  /** A ConfigMap or Secret, which is watched for as long as passes go on reading it. */
  original(ref: Ref): OriginalReading;
  /** As far as an earlier Decision has asked for them. */
  podsOf(revision: Revision): PodReading;
  /** When this controller first saw this stamp on the object. The write that set it landed no later. */
  stampSeenAt(ref: Ref, stamp: { to: string; at: number }): number;
  /** The answer to a probe that an earlier Decision asked about the object as it still stands. */
  answer(ref: Ref): Answer | undefined;
  /** As far as an earlier Decision has asked about them. Default: not known. */
  admission?: Admission | undefined;
  /** The same for the one that verifies the names in the Rollout's status as it stands. Default: not asked. */
  names?: Admission | undefined;
  /** Default: none. */
  policies?: PolicyReading | undefined;
  /** What a step plugin said to the last call. */
  stepReply?: StepReply | undefined;
  /** Why a write failed, until one to its object succeeds. */
  failure: string | undefined;
  /** Whether the last write to this object was turned down rather than lost. */
  isRefused(ref: Ref): boolean;
}

/** Whether Serin's admission policies are in force, or else why that is not known. */
export type Admission = 'in-force' | 'missing' | { cause?: string };

export interface WriteFailure {
  message: string;
  /** The write was turned down, and not lost. */
  isRefused: boolean;
  /** The API server found the object invalid, so another try is pointless. */
  isFinal: boolean;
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

/** One object, or all of a kind that a selector matches, which must be read past the cache before a Decision is acted on. */
export type ToConfirm = Ref | { kind: Kind; namespace: string; selector: LabelSelector };
