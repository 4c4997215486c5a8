// A case is plain data and decides a run entirely, so it can be printed, shrunk and run again.
import type { Canary, Step } from '../checker/manifest.ts';

export const ROUTERS = ['gateway', 'istio-hosts', 'istio-subsets', 'nginx', 'alb', 'traefik'] as const;
export type RouterName = (typeof ROUTERS)[number];

/** The canary's settings, but for those that name other objects. */
export type Tuning = Omit<Canary, 'steps' | 'trafficRouting' | 'stableService' | 'canaryService' | 'pingPong'>;

export interface Setup {
  replicas: number;
  steps: Step[];
  tuning: Tuning;
  /** None for a basic canary. */
  routers: RouterName[];
  /** Whether a basic canary has Services. */
  services?: boolean;
  pingPong?: boolean;
  /** Whether the routers that can confirm a change do. */
  confirms?: boolean;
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
}

export type Action =
  | { type: 'update' | 'return-to-stable' | 'rollback' | 'pause' | 'resume' }
  | { type: 'promote' | 'promote-full' | 'abort' | 'retry' }
  | { type: 'scale'; replicas: number }
  | { type: 'edit-steps'; steps: Step[] }
  | { type: 'edit-tuning'; tuning: Tuning }
  | { type: 'invalid-edit'; forMs: number };

/** `routers` stands for every kind of the routers' objects. */
export type Kinds = 'Rollout' | 'ReplicaSet' | 'Service' | 'routers' | 'all';
export type Side = 'stable' | 'current';

export type RequestFault = 'conflict' | 'throttle' | 'server-error' | 'lost-response';

export type Fault =
  | { type: 'crash' | 'two-leaders'; forMs: number }
  | { type: 'stale-cache' | 'slow-write'; kinds: Kinds; byMs: number; forMs: number }
  | { type: 'dropped-watch' | 'expired-watch' | RequestFault; kinds: Kinds; forMs: number }
  | { type: 'clock-jump'; byMs: number }
  | { type: 'slow-pods' | 'router-lag'; byMs: number; forMs: number }
  | { type: 'flapping-pods'; side: Side; percent: number; forMs: number }
  | { type: 'pod-death'; side: Side; percent: number }
  | { type: 'never-start'; side: Side | 'next'; running: boolean }
  | { type: 'sync'; kinds: 'Service' | 'routers' | 'all'; replace: boolean }
  | { type: 'missing-object'; kinds: 'Service' | 'routers'; forMs: number };

/** It happens `afterMs` after the one before, or right after Serin's `afterWrites`th write if that is sooner. */
export type Happening = (Action | Fault) & { afterMs: number; afterWrites?: number };

export interface Case {
  setup: Setup;
  history: Happening[];
}

export function strategyOf({ routers, tuning }: Setup): 'basic' | 'routed' | 'dynamic' | 'capped' {
  if (routers.length === 0) return 'basic';
  if (!tuning.dynamicStableScale) return 'routed';
  return tuning.maxSurge === undefined ? 'dynamic' : 'capped';
}
