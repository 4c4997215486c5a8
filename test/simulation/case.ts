// A case is plain data and decides a run entirely, so it can be printed, shrunk and run again.
import type { Rate } from '../../src/runtime/scheduler/tokens.ts';
import type { BlueGreen, Canary, Config, Guard, PodMetadata, Step } from '../checker/manifest.ts';

export const ROUTERS = [
  'gateway',
  'istio-hosts',
  'istio-subsets',
  'nginx',
  'alb',
  'traefik',
  'smi',
  'ambassador',
  'apisix',
  'openshift',
  'contour',
  'consul',
] as const;
export type RouterName = (typeof ROUTERS)[number];

/** These select pods by themselves, so the Rollout has no Services. */
export const BY_SUBSET: readonly RouterName[] = ['istio-subsets', 'consul'];

/** The canary's settings, but for those that name other objects. */
export type Tuning = Omit<Canary, 'steps' | 'trafficRouting' | 'stableService' | 'canaryService' | 'pingPong'>;

/** Blue-green's settings, but for those that name other objects. */
export type BlueGreenTuning = Omit<BlueGreen, 'activeService' | 'previewService'>;

/** What either strategy adds to its pods. */
export interface Additions {
  stable?: PodMetadata;
  canary?: PodMetadata;
  antiAffinity?: object;
}

/** The analyses that are not steps, each by the name of its template. Each strategy takes its own. */
export interface Checks {
  background?: string;
  startingStep?: number;
  prePromotion?: string;
  postPromotion?: string;
  historyLimit?: number;
}

export interface Sharding {
  count: number;
  processes: number;
}

export interface Setup {
  replicas: number;
  steps: Step[];
  tuning: Tuning;
  /** None for a basic canary. */
  routers: RouterName[];
  /** Whether a basic canary has Services. */
  services?: boolean;
  pingPong?: boolean;
  /** With `pingPong`, Istio uses a stable and a canary Service, and any other router ping and pong. */
  fixedServices?: boolean;
  /** Whether the routers that can confirm a change do. */
  confirms?: boolean;
  /** The Rollout is blue-green, with these settings. With `canaryFirst`, only from a change of strategy on. */
  blueGreen?: BlueGreenTuning;
  canaryFirst?: boolean;
  preview?: boolean;
  /** Blue-green names the canary's Services, not two of its own. */
  sameServices?: boolean;
  /** The Deployment that the Rollout takes over from. With `sizesRollout`, the Rollout names no `replicas`. */
  workload?: { replicas: number; scaleDown?: string; sizesRollout?: boolean };
  /** The pods are a Deployment's, which has the Rollout's name. */
  inPlace?: {
    /** Serin makes the Rollout, from `serin.dev/canary`. */
    annotated?: boolean;
    /** With `annotated`, a policy's `strategy` has the steps in place of the annotation. */
    byPolicy?: boolean;
    /** That policy has been deleted for now. */
    withdrawn?: boolean;
    /** That annotation has a fault for now. */
    malformed?: boolean;
    helm?: boolean;
    /** The Deployment serves before Serin meets it. */
    late?: boolean;
    /** People pause the Deployment, and not the Rollout. */
    pausesDeployment?: boolean;
    /** People go back by `kubectl rollout undo`. */
    undoes?: boolean;
  };
  /** The pods are a StatefulSet's, or a DaemonSet's on `replicas` nodes. */
  podOwner?: {
    kind: 'StatefulSet' | 'DaemonSet';
    annotated?: boolean;
    holds?: boolean;
    parallel?: boolean;
    firstOrdinal?: number;
    /** Nodes are in three zones, which this leaves out of account. */
    ignoresZones?: boolean;
    shutdownMs?: number;
  };
  rollbackWindow?: number;
  guard?: Guard;
  /** The template names two ConfigMaps, of which one is optional, and a Secret. These are `spec.config`. */
  config?: Config;
  additions?: Additions;
  checks?: Checks;
  /** Some steps are a plugin's. */
  plugins?: boolean;
  /** A disruption budget lets one pod go at a time. */
  budget?: boolean;
  maxTrafficWeight?: number;
  settleSeconds?: number;
  progressDeadlineSeconds?: number;
  progressDeadlineAbort?: boolean;
  minReadySeconds?: number;
  revisionHistoryLimit?: number;
  podStartMs?: number;
  /** How long a write's response, and a watch event, take at the best of times. */
  responseMs?: number;
  watchMs?: number;
  /** The history begins during the first deploy, not after it. */
  coldStart?: boolean;
  /** A Rollout that comes to rest paused or aborted is then driven on until it is promoted. */
  finish?: boolean;
  shards?: Sharding;
  /** Each process's request budget. */
  rate?: Rate;
  /** How many other Rollouts share the controller. */
  neighbours?: number;
  /** How many other namespaces have a Rollout of the same name. */
  namesakes?: number;
  /** How many Rollouts the namespace that misbehaves has. */
  crowd?: number;
  /** The Rollout and its namesakes subscribe to a scripted receiver. */
  notifications?: boolean;
  /** Its annotation asks for the kstatus format. */
  kstatus?: boolean;
  /** The HTTPRoute has a second rule, which leads only to the stable Service. */
  stableRule?: boolean;
  /** The Rollout has the label that some policies select, and RolloutPolicies come and go. */
  policies?: boolean;
  /** The last router has been taken out of the spec. */
  routeDropped?: boolean;
  /** The strategy has a fault for now. */
  badStep?: boolean;
}

/** Updates, aborts or fully promotes the Rollout of the same name in another namespace. */
export interface NamesakeAction {
  type: 'update-namesake' | 'abort-namesake' | 'promote-namesake';
  nth: number;
}

/** A Rollout that is deleted is created again so long after it has gone, unless Serin makes it. */
export interface InPlaceAction {
  type: 'delete-rollout' | 'malformed-annotation';
  forMs: number;
}

/** `nth` picks one of the template's objects. With `back`, an edit returns to an earlier content. */
export type ConfigAction =
  /** A ConfigMap or Secret gets new content. */
  | { type: 'edit-config'; nth: number; back?: boolean }
  /** It gets another label, and keeps its content. */
  | { type: 'relabel-config'; nth: number }
  /** Snapshots are switched on or off, for a kind or for one object. */
  | { type: 'switch-config'; config: Config }
  /** An earlier revision's template and copies are brought back, as by `serin undo`. */
  | { type: 'undo'; skip: number };

/** A ConfigMap or Secret is deleted and comes back later, or one of Serin's copies is deleted. */
export type ConfigFault = ({ type: 'missing-config'; nth: number } & Span) | { type: 'deleted-copy'; nth: number };

export type Action =
  | ConfigAction
  | InPlaceAction
  | NamesakeAction
  /**
   * `update` applies a new template and `return-to-stable` the stable's. `pause` and `resume` set `spec.paused`.
   * `change-strategy` swaps canary and blue-green, and `orphan` removes the ReplicaSets' owner references.
   */
  | { type: 'update' | 'return-to-stable' | 'pause' | 'resume' | 'change-strategy' | 'orphan' }
  /** Applies an earlier template other than the stable's. */
  | { type: 'rollback'; skip?: number }
  /** Sets `spec.restartAt`. */
  | { type: 'restart'; inMs: number; blockedMs?: number }
  | { type: 'edit-blue-green'; blueGreen: BlueGreenTuning }
  | { type: 'edit-guard'; guard: Guard }
  | { type: 'edit-additions'; additions: Additions }
  /** The patches of Argo Rollouts' kubectl plugin. `terminate` ends the running AnalysisRun and Experiment. */
  | { type: 'promote' | 'promote-full' | 'abort' | 'retry' | 'terminate' }
  | { type: 'scale'; replicas: number }
  | { type: 'edit-steps'; steps: Step[] }
  | { type: 'edit-tuning'; tuning: Tuning }
  /**
   * - `skip-step` sends the patch of Argo CD's skip-current-step.
   * - `update-and-abort` aborts before the controller has seen the new template.
   * - `drop-route` takes a router out of the spec.
   * - `update-neighbours` updates all the other Rollouts, and aborts the last.
   */
  | { type: 'skip-step' | 'update-and-abort' | 'drop-route' | 'update-neighbours' }
  /** Reads the Rollout, and sends a command later. Serin's own command must then not act on a later revision. */
  | { type: 'late-command'; command: Command; by: 'plugin' | 'serin'; byMs: number }
  /** Makes a part of the spec invalid for a while. */
  | ({ type: 'invalid-edit'; part?: 'number' | 'step' | 'template' } & Span);

export type Command = 'promote' | 'promote-full' | 'abort' | 'retry';

/** One that `stays` is mended only in the calm, after Serin has been judged on what it did meanwhile. */
export interface Span {
  forMs: number;
  stays?: boolean;
}

/** `routers` stands for every kind of the routers' objects. */
export type Kinds =
  | 'Rollout'
  | 'ReplicaSet'
  | 'Service'
  | 'Pod'
  | 'Deployment'
  | 'StatefulSet'
  | 'DaemonSet'
  | 'ControllerRevision'
  | 'Node'
  | 'PodDisruptionBudget'
  | 'AnalysisRun'
  | 'Experiment'
  | 'AnalysisTemplate'
  | 'RolloutPolicy'
  | 'Lease'
  | 'ConfigMap'
  | 'Secret'
  | 'routers'
  | 'all';
export type Side = 'stable' | 'current' | 'experiment';

/** Writes get 409, or requests get 429 or 500. With `lost-response` a write lands, but its request times out. */
export type RequestFault = 'conflict' | 'throttle' | 'server-error' | 'lost-response';

/**
 * Another namespace, the crowd, updates all its Rollouts and misbehaves. Its ReplicaSets' writes time out or get 403, or
 * its Rollouts are aborted and retried four times a second, or it starts hundreds of measurements that get no answer.
 */
export interface CrowdFault {
  type: 'crowd-timeouts' | 'crowd-forbidden' | 'crowd-commands' | 'crowd-metrics';
  forMs: number;
}

type Sides = 'stable' | 'current' | 'both';

/** `next` is the image of the next update. A crash loop without `endsMs` goes on into the calm. */
export type PodFault =
  /** This share of the ready pods exit once. */
  | { type: 'pod-crash'; side: Sides; percent: number; reason: 'Error' | 'OOMKilled' }
  /** Containers are lost with their node, or exit while they are starting. Neither counts as a crash. */
  | { type: 'reboot' | 'startup-crash'; side: Sides; percent: number }
  /** The pods of an image exit this long after each time that they get ready, with the kubelet's back-off. */
  | { type: 'crash-loop'; side: Sides | 'next'; runMs: number; reason: 'Error' | 'OOMKilled'; endsMs?: number }
  | { type: 'unpullable'; side: 'next' };

export type Fault =
  | PodFault
  | CrowdFault
  | ConfigFault
  /**
   * - `crash` kills the controller, and a new one starts later. A write that it had sent still lands.
   * - `two-leaders` starts a second controller while the first goes on for a while.
   * - `policy-gap` takes the admission policies away.
   */
  | { type: 'crash' | 'two-leaders' | 'policy-gap'; forMs: number }
  /** A watch lags, or a write lands long after it was sent. */
  | { type: 'stale-cache' | 'slow-write'; kinds: Kinds; byMs: number; forMs: number }
  /** Either kind of watch goes silent, and then fails: a dropped one with a lost connection, an expired one with 410. */
  | { type: 'dropped-watch' | 'expired-watch' | RequestFault; kinds: Kinds; forMs: number }
  /** The controller's time of day jumps forward or back. Its timers do not. */
  | { type: 'clock-jump'; byMs: number }
  /** Pods start late, or a gateway or load balancer confirms a change late. */
  | { type: 'slow-pods' | 'router-lag'; byMs: number; forMs: number }
  /** Pods fail their probes for a while. */
  | { type: 'flapping-pods'; side: Side; percent: number; forMs: number }
  | { type: 'pod-death'; side: Side; percent: number }
  /** New pods of an image never get ready. With `running`, its running ones fail too. */
  | { type: 'never-start'; side: Side | 'next'; running: boolean }
  /** A GitOps sync overwrites Services, routes or the workload's `replicas`. With `replace`, their annotations go too. */
  | { type: 'sync'; kinds: 'Service' | 'Deployment' | 'routers' | 'all'; replace: boolean }
  /** An object is deleted, and comes back later. */
  | ({ type: 'missing-object'; kinds: 'Service' | 'routers' | 'AnalysisTemplate' | 'Deployment'; nth?: number } & Span)
  /** A Service's selector has a label that no pod has, or a route names other backends. */
  | ({ type: 'stray-label' | 'renamed-backends'; nth: number } & Span)
  | { type: 'deleted-replica-set'; side: Side }
  /** A router's object that Serin made is deleted, the Rollout's status is wiped, or a snapshot of etcd is taken. */
  | { type: 'deleted-own-route' | 'lost-status' | 'etcd-snapshot' }
  /**
   * etcd goes back to the snapshot, and the pods go on running. A restarted API server breaks its watches, while a running
   * one lets them skip what was undone. With `overtaken`, other writes take etcd's version past its old value.
   */
  | { type: 'etcd-restore'; apiServer: 'restarted' | 'running'; overtaken?: boolean }
  /**
   * - `restore` creates every object again as a backup tool does, without uids, owners or status.
   * - `orphaning` deletes the Rollout without what it owns, and creates it again later.
   * - `silent-metrics` leaves calls for measurements unanswered.
   * - `capping-webhook` keeps a ReplicaSet from growing, and `stripping-webhook` removes a Service's new hash.
   */
  | { type: 'restore' | 'orphaning' | 'silent-metrics' | 'capping-webhook' | 'stripping-webhook'; forMs: number }
  /** The receiver is that of notifications. */
  | { type: 'bad-receiver'; trouble: 'down' | 'hangs' | 'loses-replies' | 'refuses'; forMs: number }
  | { type: 'bad-plugin'; trouble: 'fails' | 'throws' | 'hangs'; forMs: number }
  | { type: 'bad-metrics'; trouble: 'bad' | 'unclear' | 'down'; forMs: number };

/** These come only in a run with shards. The holder is that of the Rollout's shard. */
export type ShardFault =
  /** The holder dies, stops cleanly, is paused, or can reach everything but the Leases. Or one more process runs. */
  | { type: 'killed-holder' | 'stopped-holder' | 'frozen-holder' | 'cut-off-holder' | 'extra-process'; forMs: number }
  /** A rolling update changes the number of shards, also to or from none. */
  | { type: 'reshard'; count: number; forMs: number };

/** What only happens to a StatefulSet or DaemonSet. */
export type PodOwnerHappening =
  /** An apply that states an update strategy, perhaps with a new image. With `replace`, Serin's annotations go too. */
  | { type: 'state-strategy'; as: 'default' | 'stated' | 'surge'; withUpdate: boolean; replace: boolean }
  | { type: 'join-node' | 'leave-node'; nth: number }
  | { type: 'node-down' | 'node-taint'; nth: number; forMs: number }
  /** A disruption budget allows no eviction, or the workload is deleted without its pods and created again over them. */
  | { type: 'spent-budget' | 'orphaned-pods'; forMs: number }
  /** A new template that fits only the nodes of two zones. */
  | { type: 'narrow-update' | 'hand-back' };

/** A freeze begins `inMs` after its policy is applied, or on a schedule at the next whole minute after that. */
export interface PolicyPlan {
  freeze?: {
    how: 'one-off' | 'scheduled' | 'emergency';
    inMs: number;
    forMs: number;
    twice?: boolean;
    zoned?: boolean;
  };
  approval?: { group: 'release' | 'security'; count: number; aboveWeight?: number };
  override?: boolean;
  selects?: 'label' | 'other-label' | 'other-namespace';
  flaw?: 'count' | 'schedule' | 'selector';
}

/** `nth` 0 and 1 are policies of the Rollout's namespace, and 2 is one of the controller's. */
export type PolicyHappening =
  | ({ type: 'apply-policy'; nth: number } & PolicyPlan)
  | { type: 'delete-policy'; nth: number }
  /** `patch` makes none of the checks that `serin` does, and `stale` is such a patch for an earlier candidate. */
  | { type: 'approve' | 'override'; user: string; by: 'serin' | 'patch' | 'stale' }
  | { type: 'signed-command'; command: Command; user: string }
  /** Dozens of requests come in a few seconds, or the label that a policy selects is taken off or put back. */
  | { type: 'many-commands' | 'relabel' }
  /** The Rollout is deleted with its ReplicaSets and created again, or the policy with its steps is deleted for a while. */
  | { type: 'recreate-rollout' | 'withdraw-strategy'; forMs: number }
  /** Policies cannot be watched or listed, or the admission policy that verifies names is not in force. */
  | ({ type: 'unlisted-policies' | 'unverified-names' } & Span);

/** It happens `afterMs` after the one before, or right after Serin's `afterWrites`th write if that is sooner. */
export type Happening = (Action | Fault | ShardFault | PodOwnerHappening | PolicyHappening) & {
  afterMs: number;
  afterWrites?: number;
};

export interface Case {
  setup: Setup;
  history: Happening[];
}

export function strategyOf(setup: Setup): 'basic' | 'routed' | 'dynamic' | 'capped' | 'blue-green' {
  const { routers, tuning } = setup;
  if (setup.blueGreen && !setup.canaryFirst) return 'blue-green';
  if (routers.length === 0) return 'basic';
  if (!tuning.dynamicStableScale) return 'routed';
  return tuning.maxSurge === undefined ? 'dynamic' : 'capped';
}
