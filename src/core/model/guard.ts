// The crash guard's terms. `core/guard` has its rules.

import type { Labels } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { GuardRecord } from '../../api/schema/guard.ts';

/** The reason in `pauseConditions` while the guard has paused an update. */
export const GUARD_PAUSE = 'CrashGuard';
/** The condition of an update whose pods have crashed. Its reason says whether that holds the update. */
export const CRASHING = 'Crashing';
export const CANDIDATE_CRASHING = 'CandidateCrashing';
export const BOTH_CRASHING = 'BothCrashing';
export const STABLE_CRASHING = 'StableCrashing';

export interface GuardSettings {
  action: 'Abort' | 'Pause';
  restarts: number;
  upMs: number;
}

/** Undefined if the guard is off. */
export function guardSettingsOf({ spec }: Rollout): GuardSettings | undefined {
  const { action, restarts = 3, upSeconds = 60 } = spec.guard ?? {};
  if (action === 'Off' || action === false) return undefined;
  return { action: action === 'Pause' ? action : 'Abort', restarts, upMs: upSeconds * 1000 };
}

/** Why a pod is not ready, or does not exist. */
export interface Trouble {
  kind: 'image-pull' | 'crash-loop' | 'config' | 'unschedulable' | 'readiness' | 'evicted' | 'quota' | 'rejected';
  /** Follows "2 pods": `cannot pull web:2`. */
  text: string;
  /** Kubernetes' own words. */
  detail: string | undefined;
  container?: string;
}

/** All that the controller keeps of a pod. */
export interface PodHealth {
  /** The end of its uid. */
  id: string;
  /** It has been ready at some time. */
  hasServed: boolean;
  isReady: boolean;
  /** When that last changed. */
  readyChange: Moment;
  /** Of all its containers, with those that the kubelet is putting off. */
  restarts: number;
  /** The exits that it was seen to have had before it was first ready. */
  startupExits: number;
  /** Any restart beyond this many came after it had served. */
  baseline: number;
  lastExit: Exit | undefined;
  trouble: Trouble | undefined;
}

/** A node's clock may be minutes off. So what a watch has seen happen is timed by the controller's, and the rest by the node's. */
export interface Moment {
  at: number;
  onNode: number;
}

export interface Exit {
  container: string;
  /** `exit code 1`, `out of memory` */
  reason: string;
  end: Moment;
  ranMs: number;
  /** How long the container had been running again when the pod's readiness last changed. Not positive if it was down then. */
  sinceRestartMs: number;
  /** The container went with its node, or the kubelet lost track of it. */
  isLost: boolean;
  /** The kubelet has yet to say that it will restart the container. It will not if it is evicting the pod. */
  isPending: boolean;
}

/** A revision's pods. While they are not known, `cause` says why, unless they are merely on their way. */
export type PodReading = { pods: readonly PodHealth[] } | { pods: undefined; cause?: string | undefined };

/** The stable's pods keep crashing. */
export interface CrashLoop {
  exit: Exit;
  /** When the first of them will have stayed up for long enough. */
  changesAt: number;
}

/** Which pods the next passes need to see. */
export type PodInterest =
  | ({ mode: 'watch' } & PodSelection)
  /** With no update under way, the stable's pods are only listed, and only on a sign of trouble. */
  | ({ mode: 'list'; size: number; ready: number; isInTrouble: boolean } & PodSelection);

export interface PodSelection {
  hashLabel: string;
  hashes: readonly string[];
  /** All of their pods have these. A hash alone may be that of other Rollouts' revisions too. */
  labels: Labels;
}

/** What the guard makes of an update. */
export interface Guard {
  record: GuardRecord | undefined;
  /** Set while it cannot see the pods. */
  unread?: { cause: string | undefined } | undefined;
  /** Set while crashed pods hold the update. `until` is Infinity while one of them is down. */
  recovering?: { until: number } | undefined;
  /** The candidate's latest crash. */
  last?: Pick<Exit, 'container' | 'reason'> | undefined;
  /** Both sides have crashed, the candidate lately. That counts only while it is not held. */
  isAlike?: boolean | undefined;
  /** When it takes its action, unless the stable's pods crash too before that. */
  actsAt?: number | undefined;
  aborts?: boolean | undefined;
  /** When a pod will next have recovered. */
  changesAt?: number | undefined;
}
