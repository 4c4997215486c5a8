import type { KubeObject } from '../../src/api/objects.ts';

/** The resourceVersion up to which a controller knew each kind (`Service`), or an object that it read (`Service/web`). */
export type Delivered = Readonly<Record<string, number>>;

/** In `Delivered`, 1 for as long as no list of RolloutPolicies has reached the controller. */
export const POLICIES_UNLISTED = 'policies unlisted';

/** One object created, changed or deleted. */
export interface Change {
  /** Milliseconds. Never less than that of an earlier change. */
  at: number;
  /** When the write was sent, if that was earlier. A pause or a deadline that it records counts from here. */
  sentAt?: number | undefined;
  /** When the pass that decided on it may have begun, if that was earlier still. */
  passBeganAt?: number | undefined;
  before?: KubeObject | undefined;
  after?: KubeObject | undefined;
  /** The resourceVersion of a deletion. Default: one more than the last, which is too low if other namespaces write. */
  version?: number | undefined;
  bySerin: boolean;
  /** The key in `Delivered` of the watch that brings it. Default: its kind. */
  watch?: string | undefined;
  /** It was decided on a cluster that a restore of etcd has undone. It stands on record, and is not judged. */
  isUnaware?: boolean | undefined;
  /** What the writer knew at each moment at which its pass may have begun. Without it, `staleMs` applies. */
  delivered?: readonly Delivered[] | undefined;
}

/** One way in which a write, or the state at rest, breaks a promise. */
export interface Breach {
  promise: 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 10 | 11 | 13;
  /** A constant name, by which failures are grouped. */
  rule: string;
  detail: string;
}

export interface Violation extends Breach {
  at: number;
}

export function describeViolation({ promise, rule, detail }: Breach): string {
  return `promise ${promise} (${rule}): ${detail}`;
}
