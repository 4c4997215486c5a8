// The form of a scenario. All times are in seconds, as the embedded cluster plays them.
import type { CanaryStrategy, RolloutSpec } from '../../../src/api/rollout.ts';
import type { RouterName } from '../../simulation/case.ts';
import type { Facts, Version } from './facts.ts';
import type { Pattern } from './patterns.ts';

export interface Scenario {
  name: string;
  /** The one cluster that can play it, and why. */
  only?: { embedded: string } | { real: string };

  replicas: number;
  canary?: CanaryStrategy;
  /** The rest of the Rollout's spec. */
  spec?: RolloutSpec;
  /** Adds each one's settings to `trafficRouting`, and creates its objects and Services. */
  routers?: RouterName[];
  /** Gives a basic canary the Services `stable` and `canary`. */
  services?: true;
  /** Other objects to create first. */
  objects?: object[];
  /** Objects, as `Kind/name`, that are not created until a `sync`. */
  without?: string[];
  /** The script begins with no Rollout. Otherwise it begins with v1 at rest. */
  fresh?: true;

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
  /** Why requests fail here. Otherwise none may, in a routed scenario on the embedded cluster. */
  losesRequests?: string;

  script: Line[];
}

export type Line = Action | Expectation | Invariant;

export type Action =
  // As Argo Rollouts' kubectl plugin does them.
  | 'promote'
  | 'promote fully'
  | 'abort'
  | 'retry'
  | 'pause'
  | 'resume'
  /** Sets the image, and creates the Rollout if there is none. */
  | { deploy: Version }
  | { scale: number }
  /** Merge patches of the spec, of `spec.strategy.canary` and of the status. */
  | { edit: object }
  | { editCanary: object }
  | { editStatus: object }
  | { create: object }
  | { patch: string; with: object }
  | { delete: string }
  /** Puts an object back as it was first written, as a GitOps tool does. */
  | { sync: string }
  /** Gives the Rollout a ReplicaSet as another controller would have made it, under this hash. */
  | { inherit: Version; hash: string }
  /** Runs a Deployment whose pods have the Rollout's labels. */
  | { runDeployment: Version; replicas: number }
  /** From now on its new pods never become ready. */
  | { break: Version }
  /** This many of its ready pods fail their probes. */
  | { fail: Version; pods: number }
  /** Undoes both. */
  | { mend: Version }
  | Interference;

/** Between the controller and the embedded cluster. */
export type Interference = { refuseWritesTo: string[] } | { delayStatusResponses: number };

export type Expectation =
  /** Comes true: no sooner than `after`, and no later than `within`, counted from the line before. */
  | { expect: Pattern<Facts>; after?: number; within?: number }
  /** Comes true, with every pod started or gone and the promise checker's own goal reached. */
  | { rests: Pattern<Facts> }
  /** Is true, and stays so. */
  | { stays: Pattern<Facts>; for: number; because: string };

/** Checked after every change from here on, up to the first that matches `until`. A `when` must come about. */
export type Invariant = ({ always: Pattern<Facts> } | { never: Pattern<Facts> }) & {
  when?: Pattern<Facts>;
  until?: Pattern<Facts>;
};
