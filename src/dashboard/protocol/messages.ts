// What the server and the page say to each other under /api/v1. Fields may be added, but never changed.

import type { Threshold } from '../../core/analysis/thresholds.ts';
import type { HistoryEntry } from '../../operate/history.ts';
import type { RolloutView } from '../../operate/view/rollout.ts';
import type { Action, RolloutSummary } from '../../operate/view/summary.ts';
import type { WayBack } from '../../operate/way-back.ts';
import type { Explanation } from '../../operate/why/finding.ts';

/** In place of a namespace. None can have this name. */
export const ALL = '_';

/** How often a stream sends a `time` event. */
export const HEARTBEAT_MS = 2000;

export const NEEDS_SIGN_IN =
  'Nobody signs in to this dashboard, so it takes no approval or override. Use the command line, or start it with --auth.';

export type SignInMethod = 'none' | 'token' | 'oidc';
export type SignInFailure = 'expired' | 'failed' | 'unknown-to-cluster';
export type Release = 'good' | 'bad' | 'crashing' | 'unpullable';
/** The commands that count only under a person's name. */
export type Grant = 'approve' | 'override';
export type Command = Action | Grant | 'setImage' | 'undoFull';
export type FreezeCommand = 'freeze' | 'unfreeze';

export interface Session {
  signIn: SignInMethod;
  /** Null until the visitor has signed in. */
  visit: Visit | null;
}

export interface Visit {
  user: string | null;
  /** Its name in the kubeconfig, if there is one. */
  cluster: string | null;
  readOnly: boolean;
  demo: boolean;
  /** The one to open with. Null for all. */
  namespace: string | null;
  /** The kubeconfig's, to offer to someone who may not list them all. */
  usualNamespace: string;
}

export interface Row extends Omit<RolloutSummary, 'actions' | 'place' | 'createdAt'> {
  /** It is held for an approval that the visitor can give. */
  awaitsVisitor?: true;
}

/** A freeze that `serin freeze` or the dashboard has made. */
export interface NamespaceFreeze {
  /** NAMESPACE/NAME of its RolloutPolicy. */
  policy: string;
  /** Null if it is of every namespace. */
  namespace: string | null;
  reason: string;
  until: string | undefined;
  /** An unfreeze that is given it ends no other freeze. */
  place: string;
}

export interface Detail {
  view: RolloutView;
  why: Explanation;
  history: HistoryEntry[];
  plots: Plot[];
  /** The names of the policies for which the visitor's approval or override would count now. */
  grants: Record<Grant, string[]>;
  containers: { name: string; image: string }[];
  /** By a revision's hash, what a rollback to it would do. */
  waysBack: Record<string, WayBack>;
  /** A sentence for each hold that a retry, a rollback or a new image would meet. */
  holdsAhead: string[];
}

/** What can be drawn of one metric of one AnalysisRun. */
export interface Plot {
  run: string;
  metric: string;
  thresholds: Threshold[];
  /** For each of the metric's measurements, the numbers in it. A comparison has two percentages of bad requests. */
  values: number[][];
}

export interface Outcome {
  changed: boolean;
  note?: string | undefined;
}

export interface Problem {
  /** As HTTP's. 502 stands for any failure to reach the cluster. */
  status: number;
  error: string;
}

/** Each is the data of one server-sent event. */
export type StreamEvent =
  /** The list's first has every row. `removed` holds NAMESPACE/NAME. Each has all the freezes. */
  | { type: 'rows'; rows: Row[]; removed: string[]; freezes: NamespaceFreeze[] }
  | { type: 'detail'; detail: Detail }
  /** The stream is alive. Countdowns follow this clock, as a browser's may be wrong. `stale`: the cluster does not answer. */
  | { type: 'time'; now: number; stale?: true | undefined }
  /** The stream's last. */
  | ({ type: 'problem' } & Problem);
