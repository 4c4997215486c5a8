// The form of a scenario about a StatefulSet or DaemonSet. Either is named `web`, and so is its Rollout.

import type { Version } from '../../runner/facts.ts';
import type * as usual from '../../runner/scenario.ts';
import type { Facts } from './facts.ts';

type Shared = 'name' | 'only' | 'essential' | 'canary' | 'blueGreen' | 'routers' | 'spec' | 'objects' | 'podsStartIn';

export interface Scenario extends Pick<usual.Scenario, Shared> {
  kind: 'StatefulSet' | 'DaemonSet';
  /** A StatefulSet's. */
  replicas?: number;
  /** The names of a DaemonSet's nodes. The first letter is the zone, so `a1` and `a2` share one. */
  nodes?: string[];
  /** More labels for these nodes. */
  nodeLabels?: Record<string, Record<string, string>>;
  /** A merge patch of the workload's spec. */
  workload?: object;
  onAbort?: 'Restore' | 'Hold';
  /** The value of `serin.dev/canary`, in place of a Rollout. */
  annotation?: string;
  /** The script begins with v1 running, and neither an annotation nor a Rollout. Otherwise Serin has adopted it. */
  unadopted?: true;
  /** The script begins with no workload. */
  fresh?: true;
  script: Line[];
}

export type Line = Action | usual.Expectation<Facts> | usual.Invariant<Facts>;

/** An ordinal, or the name of a node. */
export type Place = number | string;

type SharedKey =
  | 'metrics'
  | 'undoTo'
  | 'edit'
  | 'editCanary'
  | 'create'
  | 'patch'
  | 'delete'
  | 'break'
  | 'crash'
  | 'crashLoop'
  | 'mend';

type With<Key> = Key extends string ? Extract<usual.Action, Record<Key, unknown>> : never;

export type Action =
  | Exclude<Extract<usual.Action, string>, 'restore'>
  | With<SharedKey>
  /** One write to the workload, which a `deploy` creates if there is none. `workload` is a merge patch of its spec. */
  | WorkloadChange
  /** Creates the scenario's Rollout. */
  | 'create the Rollout'
  /** As `kubectl delete --cascade=orphan` does. A later `deploy` creates it again. */
  | 'delete the workload leaving orphans'
  | { deletePod: Place }
  /** It fails its probes until a `mend` of its revision. */
  | { failPod: Place }
  | { deleteRevision: Version }
  | { addNode: string }
  | { deleteNode: string }
  | { labelNode: string; with: Record<string, string> }
  /** Gives it the taint `dedicated:NoSchedule`. */
  | { taintNode: string }
  /** The node is reported as not ready, and so is its pod. */
  | { loseNode: string }
  /** With SIGKILL, on the real cluster. */
  | 'kill the controller'
  | 'start the controller'
  /** On the real cluster no other scenario may run meanwhile. */
  | 'delete the policies'
  | 'apply the policies';

export interface WorkloadChange {
  deploy?: Version;
  scale?: number;
  annotate?: string | null;
  workload?: object;
}
