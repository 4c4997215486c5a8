// Why a Rollout waits, as data. Decisions rest on these, and `report/blockers.ts` words them.

import type { Ref } from '../../api/kinds.ts';
import type { Labels } from '../../api/objects.ts';
import type { Slot } from '../../workloads/pod-owner/placement.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Check, PluginEntry } from './checks.ts';
import type { Hold } from './holds.ts';

/** Why the gate refuses a move. */
export type Refusal =
  | { reason: 'surge'; most: number }
  | { reason: 'availability'; fewest: number }
  | { reason: 'pods'; available: number; needed: number; why: Need['why'] }
  | { reason: 'needed'; pods: number; why: Need['why'] }
  /** `slot` has no available pod, which keeps another from being replaced. */
  | { reason: 'unavailable' | 'ordinal' | 'zone'; slot: Slot }
  | { reason: 'budget'; name: string }
  | { reason: PlainRefusal };

export type PlainRefusal =
  | 'terminating'
  | 'uncounted'
  | 'unheld'
  | 'unannounced'
  | 'unhashed'
  | 'unselected'
  | 'settling'
  | 'in-use'
  | 'aborted'
  | 'irreplaceable'
  | 'unearned'
  | 'unapproved'
  | 'retreat'
  | 'policy'
  | 'unkept'
  | 'other-revision'
  | 'downgrade';

/** The pods that a revision needs. */
export interface Need {
  normal: number;
  /** Enough only when maxSurge leaves no other way. */
  least: number;
  /**
   * - `share`: they are what its share of the traffic needs.
   * - `manifest`: a pin, `replicaProgressThreshold` or blue-green's `maxUnavailable` says that they are enough.
   * - `stable`: it is the stable, and any other revision would serve the requests worse.
   * - `unsettled`: proxies may not agree on its share yet, so it may have any.
   * - `endpoint`: a Service still selects it.
   */
  why: 'share' | 'manifest' | 'stable' | 'unsettled' | 'endpoint';
}

/** The first thing that stands between a Rollout and its intent. A `refusal` is the gate's answer to the move that is due. */
export type Blocker =
  | { kind: 'pods'; revision: Revision; needed: number }
  | { kind: 'size'; revision: Revision; size: number; refusal: Refusal | undefined }
  | { kind: 'stopping'; revision: Revision }
  /** What keeps the slot empty: its last pod has not gone, or its node takes no other. */
  | { kind: 'terminating' | 'node'; slot: Slot; cause: Blocker }
  | { kind: 'replacement'; slot: Slot; refusal: Refusal | undefined; cause: Blocker | undefined }
  /** No node has the step's labels or, without a selector, fits the template. */
  | { kind: 'no-nodes'; selector: Labels | undefined }
  | { kind: 'template'; revision: Revision }
  | { kind: 'weight'; ref: Ref; from: number; to: number; refusal: Refusal | undefined }
  | { kind: 'selector'; ref: Ref; revision: Revision; refusal: Refusal | undefined }
  | { kind: 'return'; from: number; to: number; cause: Blocker | undefined }
  | { kind: 'experiment-weights' | 'hash' | 'settling' | 'route-deleted'; ref: Ref }
  | { kind: 'unconfirmed'; ref: Ref; detail: string | undefined }
  | { kind: 'route-leaving'; refs: Ref[]; cause: Blocker | undefined }
  | { kind: 'route-unknown'; detail: string }
  | { kind: 'uncreated-check'; ref: Ref; detail: string | undefined }
  | { kind: 'check'; check: Check }
  | { kind: 'plugin'; entry: PluginEntry }
  | { kind: 'hold'; hold: Hold }
  | { kind: 'unwritten' | 'labels' };
