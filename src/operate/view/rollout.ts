// A Rollout as people see it. It is plain data, and holds times rather than ages, so it changes only when the objects do.

import type { AnalysisRun } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { ANALYSIS_RUN, EXPERIMENT } from '../../api/kinds.ts';
import { POD_HASH, REVISION } from '../../api/labels.ts';
import type { KubeObject, ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { RecordedCommand } from '../../api/schema/policy-record.ts';
import { isLeftToKubernetes } from '../../status/in-place.ts';
import { ownedBy, type RolloutObjects, workloadIn } from '../state/objects.ts';
import { isControllerRevision, type Kept, revisionsIn } from '../state/revisions.ts';
import { type AnalysisRunView, analysisRunView, type ExperimentView, experimentView } from './analysis.ts';
import { controllerRevisionView, type ZoneView, zoneViews } from './placement.ts';
import { type ReplicaSetView, replicaSetView } from './pods.ts';
import { type StepView, stepViews } from './steps.ts';
import { type RolloutSummary, summaryOf } from './summary.ts';
import { type TrafficView, trafficView } from './traffic.ts';

export type Role = 'stable' | 'canary' | 'active' | 'preview' | 'ping' | 'pong';

export interface RevisionView {
  number: number;
  roles: Role[];
  /** Whether it is the one that the template describes. */
  current: boolean;
  /** The percentage of requests that reaches it. */
  share: number;
  replicaSet: ReplicaSetView;
  /** Oldest first. */
  analysisRuns: AnalysisRunView[];
  experiments: ExperimentView[];
}

export interface RolloutView extends RolloutSummary {
  /** The percentage of requests that reaches the current revision, to set beside `setWeight`. */
  actualWeight: number;
  steps: StepView[];
  traffic: TrafficView;
  /** Newest first. */
  revisions: RevisionView[];
  /** In a DaemonSet whose nodes have zones and may be read. */
  zones: ZoneView[] | undefined;
  /** The promotes, aborts, retries, approvals and overrides on record, oldest first. */
  commands: RecordedCommand[];
  /** The kinds that are left out because the reader may not see them. */
  denied: readonly string[];
}

export function rolloutView(objects: RolloutObjects): RolloutView {
  const rollout = objects.subject;
  const revisions = revisionsIn(objects)
    .map((revision) => revisionView(objects, revision))
    .sort((a, b) => b.number - a.number);
  const replicaSets = revisions.map(({ replicaSet }) => replicaSet);
  const traffic = trafficView(objects, replicaSets);
  return {
    ...summaryOf(rollout, workloadIn(objects), objects.originals),
    actualWeight: traffic.shares[rollout.status?.currentPodHash ?? ''] ?? 0,
    steps: stepViews(rollout),
    traffic,
    revisions: revisions.map((revision) => ({ ...revision, share: traffic.shares[revision.replicaSet.hash] ?? 0 })),
    zones: zoneViews(replicaSets, rollout.status?.currentPodHash),
    commands: commandsOf(rollout),
    denied: objects.denied.toSorted(),
  };
}

export function commandsOf({ status }: Rollout): RecordedCommand[] {
  return status?.serin?.commands ?? [];
}

function revisionView(objects: RolloutObjects, revision: Kept): Omit<RevisionView, 'share'> {
  const rollout = objects.subject;
  const { number, hash } = revision;
  // A revision that comes back gets a new number, so the hash is the better tie.
  const belongs = (object: KubeObject): boolean => {
    const label = object.metadata.labels?.[POD_HASH];
    return label ? label === hash : Number(object.metadata.annotations?.[REVISION]) === number;
  };
  return {
    number,
    roles: rolesOf(rollout, hash),
    current: hash === rollout.status?.currentPodHash,
    replicaSet: isControllerRevision(revision)
      ? controllerRevisionView(objects, revision)
      : replicaSetView(objects, revision.object as ReplicaSet),
    analysisRuns: ownedBy<AnalysisRun>(objects, ANALYSIS_RUN, rollout).filter(belongs).map(analysisRunView),
    experiments: ownedBy<Experiment>(objects, EXPERIMENT, rollout)
      .filter(belongs)
      .map((experiment) => experimentView(objects, experiment)),
  };
}

export function rolesOf(rollout: Rollout, hash: string): Role[] {
  // The status has the roles from before Kubernetes took over.
  if (isLeftToKubernetes(rollout)) return [];
  const { spec, status = {} } = rollout;
  const { canary, blueGreen } = spec.strategy ?? {};
  const stable = hash === status.stableRS;
  const candidate = hash === status.currentPodHash && !stable;
  const active = hash === status.blueGreen?.activeSelector;
  const pong = (status.canary?.stablePingPong === 'pong') === stable;
  const sided = canary?.pingPong !== undefined && (stable || candidate);
  const has: Record<Role, boolean> = {
    stable,
    canary: candidate && !blueGreen,
    active: active && blueGreen !== undefined,
    preview: candidate && !active && blueGreen !== undefined,
    ping: sided && !pong,
    pong: sided && pong,
  };
  return (Object.keys(has) as Role[]).filter((role) => has[role]);
}
