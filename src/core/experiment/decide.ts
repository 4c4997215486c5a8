// One pass over an Experiment: its status, and the writes that are safe once that is saved.

import { isOutcome } from '../../api/analysis.ts';
import type { RolloutEvent } from '../../api/changes.ts';
import { checkExperiment } from '../../api/checks/experiment.ts';
import type { ExperimentStatus } from '../../api/experiment.ts';
import { ANALYSIS_RUN, SERVICE } from '../../api/kinds.ts';
import { EXPERIMENT_NAME } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import { nextOf } from '../../api/time.ts';
import { UnusableObject } from '../../routers/router.ts';
import type { PodGroup } from '../../workloads/workload.ts';
import type { Write } from '../gate/gate.ts';
import { adoption } from '../planner/adoption.ts';
import { followed, neverStarted, terminations } from './analyses.ts';
import { countsOf, groupsOf, madeFor } from './groups.ts';
import { keepPods, releasePods, releaseTime } from './pods.ts';
import { closed, experimentProgress } from './progress.ts';
import { endedAt, eventsOf, withConditions } from './report.ts';
import type { ExperimentSnapshot } from './snapshot.ts';

export interface ExperimentDecision {
  /** Saved before any other write. */
  status: ExperimentStatus;
  /** One for each change of phase, of the Experiment or a part of it. They follow a saved status. */
  events: RolloutEvent[];
  /** None relies on another. */
  writes: Write[];
  wakeAt: number | undefined;
}

type Plan = Omit<ExperimentDecision, 'events'>;

const problemsOf = memoise((spec: object) => checkExperiment(spec));

export function decideExperiment(snapshot: ExperimentSnapshot): ExperimentDecision {
  const before = snapshot.experiment.status ?? {};
  try {
    const plan = planOf(snapshot, before);
    return { ...plan, events: eventsOf(before, plan.status) };
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    // A kind that cannot be read says nothing of the pods, so the Experiment waits.
    const status = isOutcome(before.phase)
      ? before
      : { ...before, phase: before.phase || 'Pending', message: error.message };
    return { status, events: [], writes: [], wakeAt: undefined };
  }
}

function planOf(snapshot: ExperimentSnapshot, before: ExperimentStatus): Plan {
  const claims = adoptions(snapshot);
  if (claims.length > 0) return { status: before, writes: claims, wakeAt: undefined };
  if (isOutcome(before.phase)) return afterEnd(snapshot, before);
  const { spec } = snapshot.experiment;
  const problems = isRecord(spec) ? problemsOf(spec) : checkExperiment(spec);
  if (problems.length > 0) {
    const message = problems.map(describeProblem).join('\n');
    return afterEnd(snapshot, { ...before, phase: 'Error', message }, message);
  }
  const groups = groupsOf(snapshot);
  const { status, wanted, creations, wakeAt } = experimentProgress(snapshot, groups);
  if (isOutcome(status.phase)) return afterEnd(snapshot, status);
  const writes = [...keepPods(snapshot, groups), ...creations, ...terminations(snapshot, wanted)];
  return { status: withConditions(snapshot, status), writes, wakeAt };
}

/** A restore from a backup brings its pods, Services and analyses back without their owner. */
function adoptions(snapshot: ExperimentSnapshot): Write[] {
  const { metadata, status } = snapshot.experiment;
  const isOwn = (orphan: KubeObject): boolean =>
    orphan.metadata.annotations?.[EXPERIMENT_NAME] === metadata.name ||
    (orphan.kind === ANALYSIS_RUN.kind &&
      status?.analysisRuns?.some(({ analysisRun }) => analysisRun === orphan.metadata.name) === true);
  return [snapshot.workload.kind, SERVICE, ANALYSIS_RUN].filter(snapshot.canRead).flatMap((kind) =>
    snapshot
      .ownedBy(kind, undefined)
      .filter((orphan) => !orphan.metadata.deletionTimestamp && isOwn(orphan))
      .map((orphan) => adoption(kind, orphan, snapshot.experiment)),
  );
}

/** The phase is final. The spec may be invalid, so this goes by the status and by what the Experiment owns. */
function afterEnd(snapshot: ExperimentSnapshot, ended: ExperimentStatus, invalid?: string): Plan {
  const { experiment, workload, children, now } = snapshot;
  const services = snapshot.ownedBy(SERVICE, experiment);
  const podsOf = (object: KubeObject | undefined): PodGroup | undefined => object && workload.revisionOf(object);
  const templateStatuses = ended.templateStatuses?.map((each) => ({
    ...closed(each, now),
    ...countsOf(podsOf(madeFor(each.name, children))),
    serviceName: madeFor(each.name, services)?.metadata.name,
  }));
  const analysisRuns = ended.analysisRuns?.map((each) => followed(snapshot, each) ?? neverStarted(each));
  const status = withConditions(snapshot, { ...ended, templateStatuses, analysisRuns }, invalid);
  const releaseAt = releaseTime(snapshot, endedAt(status) ?? now);
  const writes = [...terminations(snapshot, []), ...releasePods(snapshot, releaseAt)];
  return { status, writes, wakeAt: nextOf(now, [releaseAt]) };
}
