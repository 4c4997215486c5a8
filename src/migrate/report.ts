// What `serin migrate --check -o json` prints. Fields may be added, and none changes.

export interface MigrationReport {
  rollouts: RolloutReport[];
  /** The unfinished AnalysisRuns and Experiments, and the notification settings, that Serin cannot run. */
  others: OtherReport[];
  /** The Secrets in the controller's namespace that must have a label before metrics in other namespaces can use them. */
  profiles: ProfileReport[];
}

export interface ProfileReport {
  secret: string;
  /** As `kubectl label` takes it. */
  label: string;
  /** The templates and unfinished runs that name it, such as `AnalysisTemplate shop/errors`. */
  usedBy: string[];
}

export interface RolloutReport {
  namespace: string;
  name: string;
  /** The controller needs this `--instance-id`. */
  instanceId?: string | undefined;
  /** The Deployment that it releases in place, which Argo Rollouts cannot do. */
  deployment?: string | undefined;
  /** The same for a workload of any kind. */
  workload?: { kind: string; name: string } | undefined;
  /**
   * - `keeps`: no pod or request would move.
   * - `moves`: some would.
   * - `cannot-run`: see `problems`.
   * - `not-checked`: it takes snapshots of configuration, which Argo Rollouts cannot do, and which this check does not read.
   */
  outcome: 'keeps' | 'moves' | 'cannot-run' | 'not-checked';
  problems: string[];
  /** In the order in which Serin would send them. */
  writes: PlannedWrite[];
  before: Standing;
  after: Standing;
  /** Present if the Rollout sets a `maxSurge` that Argo Rollouts ignores and Serin keeps to. */
  newCap?: { maxSurge: number | string; mostPods: number } | undefined;
}

export interface Standing {
  phase?: string | undefined;
  revision?: string | undefined;
  step?: number | undefined;
}

export interface PlannedWrite {
  verb: 'create' | 'patch' | 'delete' | 'evict';
  kind: string;
  namespace: string;
  name: string;
  /** What a patch changes, such as `spec.replicas`. */
  fields: string[];
  /** It changes pods, traffic or an analysis, and not only Serin's records. */
  moves: boolean;
  /** That of the event which would follow it. */
  message?: string | undefined;
}

export interface OtherReport {
  kind: string;
  namespace: string;
  name: string;
  problems: string[];
}
