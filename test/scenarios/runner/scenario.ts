// The form of a scenario. All times are in seconds, as the embedded cluster plays them.

import type { BlueGreenStrategy, CanaryStrategy, RolloutSpec } from '../../../src/api/rollout.ts';
import type { ExitReason } from '../../rig/crashes.ts';
import type { RouterName } from '../../simulation/case.ts';
import type { Facts, Version } from './facts.ts';
import type { Health } from './metrics.ts';
import type { Pattern } from './patterns.ts';

export interface Scenario {
  name: string;
  /** The one cluster that can play it, and why. */
  only?: { embedded: string } | { real: string };
  /** `npm test` plays it on the real cluster too, where it otherwise plays only a few. */
  essential?: true;

  /**
   * The pods are those of the Deployment `web`, with these more fields. With an `annotation` the script makes no Rollout, and
   * with `unadopted` only the Deployment, which `{ create }` or `{ annotate }` can follow.
   */
  inPlace?: { annotation?: string; unadopted?: true; helm?: true; spec?: object };

  replicas: number | undefined;
  canary?: CanaryStrategy;
  /** In place of a canary, with the Services `active` and `preview`. */
  blueGreen?: Partial<BlueGreenStrategy>;
  /** The Rollout's own. */
  labels?: Record<string, string>;
  /** The rest of the Rollout's spec. With a `workloadRef`, `deploy` changes the workload's template. */
  spec?: RolloutSpec;
  /** Adds each one's settings to `trafficRouting`, and creates its objects and Services. */
  routers?: RouterName[];
  /** Gives a basic canary the Services `stable` and `canary`. */
  services?: true;
  /** Other objects to create first. The script waits for their pods. */
  objects?: object[];
  /** Objects, as `Kind/name`, that are not created until a `sync`. */
  without?: string[];
  /** The script begins with no Rollout. Otherwise it begins with v1 at rest. */
  fresh?: true;

  /** The template names the ConfigMap `settings`, which begins at v1. A revision goes by the later of its image and its copy's content. */
  readsConfig?: true;
  /** Follows each Pod, for the facts that need them. */
  watchPods?: true;
  /** The controller's `--instance-id`. On the real cluster it runs beside the shared one. */
  instanceId?: string;

  /** Default: 60. On the real cluster, a second at most. */
  podsStartIn?: number;
  /** How late the embedded data plane follows a change, by kind. Default: 2. */
  lag?: Record<string, number>;
  /** How long a Service has no healthy target after its selector changes. */
  blackout?: number;
  /** The controller asks the load balancer to confirm weights. */
  verifyWeights?: true;
  /** What autoscalers read, by resource or metric name. */
  metrics?: Record<string, number>;
  /** Why requests fail here. Otherwise none may, behind a router or in blue-green, on the embedded cluster. */
  losesRequests?: string;

  script: Line[];
}

/** A failure prints the line, what differed, and a timeline. `unseen` in evidence/setups.ts has Serin meet several at once. */
export type Line = Action | Expectation | Invariant;

export type Action =
  // As Argo Rollouts' kubectl plugin does them.
  | 'promote'
  | 'promote fully'
  | 'abort'
  | 'retry'
  | 'pause'
  | 'resume'
  | 'restart'
  /** As `serin approve` and `serin override` do, for a member of `system:masters`. */
  | 'approve'
  | 'override'
  /** Ends the newest AnalysisRun. */
  | 'terminate'
  /** As `kubectl delete --cascade=orphan` does. A later `deploy` creates the Rollout again. */
  | 'delete leaving orphans'
  /** Empties the namespace, pods too, and puts its objects back as a backup tool does: without uids, owners or status. */
  | 'restore'
  | 'lose status'
  /** What analyses measure from now on. While `silent`, no call is answered. */
  | { metrics: Health }
  /** Sets `restartAt` this far ahead, in one write with the merge patch `and`. */
  | { restartIn: number; and?: object }
  /** Sets the image, in the workload if the Rollout refers to one, and creates the Rollout if there is none. `missing` cannot be pulled. */
  | { deploy: Version }
  /** Sets the content of the ConfigMap `settings`, and creates it if there is none. */
  | { configure: Version }
  /** Deletes the copy that has this content. */
  | { deleteCopy: Version }
  /** Runs `serin undo`. */
  | { undoTo: number }
  | { scale: number }
  /** Sets `serin.dev/canary` on the Deployment, or takes it off, in one write with any image. */
  | { annotate: string | null; deploy?: Version }
  /** Waits until the Deployment has its first pods, which no fact can tell before there is a Rollout. */
  | { awaitPods: Version }
  /** As `kubectl rollout undo` does, with the annotations of that ReplicaSet. */
  | { undo: Version }
  /** Merge patches of the spec, of either strategy and of the status. */
  | { edit: object }
  | { editCanary: object }
  | { editBlueGreen: object }
  | { editStatus: object }
  | { create: object }
  /** A merge patch of another object, which is named as `Kind/name`. */
  | { patch: string; with: object }
  /** Writes its status, as its own controller would. A function is given the object's generation. */
  | { patchStatus: string; with: object | ((generation: number) => object) }
  | { delete: string; dependents?: 'orphan' }
  /** Deletes its ReplicaSet, with the pods. */
  | { deleteRevision: Version }
  /** Puts an object back as it was first written, as a GitOps tool does. */
  | { sync: string }
  /** The same for each in turn, but as a forced server-side apply does: Serin's annotations stay. */
  | { apply: string[] }
  /** Gives the Rollout a ReplicaSet as another controller would have made it, under this hash. */
  | { inherit: Version; hash: string }
  /** Deletes its ReplicaSet, and gives the name to an empty one of another application, which has these labels. */
  | { usurp: Version; labels: Record<string, string> }
  /** From now on its new pods never become ready. */
  | { break: Version }
  /** This many of its ready pods fail their probes. */
  | { fail: Version; pods: number }
  /** The container exits once in this many of its ready pods. `Unknown` is what a reboot of their node leaves. */
  | { crash: Version; pods: number; reason?: ExitReason }
  /** From now on each of its pods crashes this long after it has become ready. */
  | { crashLoop: Version; after: number; reason?: ExitReason }
  /** Undoes all of these. */
  | { mend: Version }
  | Interference;

/** Between the controller and the embedded cluster. */
export type Interference = { refuseWritesTo: string[] } | { delayStatusResponses: number };

/**
 * A pattern lists only the facts that matter. The real cluster checks `after` only to 1.8 s of real time, and `within` not
 * at all.
 */
export type Expectation<F = Facts> =
  /** Comes true: no sooner than `after`, and no later than `within`, counted from the line before. */
  | { expect: Pattern<F>; after?: number; within?: number }
  /** Comes true, with every pod started or gone and the promise checker's own goal reached. */
  | { rests: Pattern<F> }
  /** Is true, and stays so. */
  | { stays: Pattern<F>; for: number; because: string };

/** Checked after every change from here on, up to the first that matches `until`. A `when` must come about. */
export type Invariant<F = Facts> = ({ always: Pattern<F> } | { never: Pattern<F> }) & {
  when?: Pattern<F>;
  until?: Pattern<F>;
};
