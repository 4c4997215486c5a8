// One pass over an Experiment: its status, and the writes that are safe once that is saved.

import { isOutcome } from '../../api/analysis.ts';
import type { ExperimentStatus } from '../../api/experiment.ts';
import { ANALYSIS_RUN, REPLICA_SET, SERVICE } from '../../api/kinds.ts';
import { EXPERIMENT_NAME } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import { nextOf } from '../../api/time.ts';
import { UnusableObject } from '../../routers/router.ts';
import type { RolloutEvent, Write } from '../decision.ts';
import { keepPods, releasePods, releaseTime } from '../gate/experiment-pods.ts';
import { adoption } from '../rollout/adoption.ts';
import { followed, neverStarted, terminations } from './analyses.ts';
import { checkExperiment } from './check.ts';
import { closed, courseOf } from './course.ts';
import { countsOf, groupsOf, madeFor } from './groups.ts';
import { endedAt, eventsOf, withConditions } from './report.ts';
import type { Trial } from './trial.ts';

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

export function decideExperiment(trial: Trial): ExperimentDecision {
  const before = trial.experiment.status ?? {};
  try {
    const plan = planOf(trial, before);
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

function planOf(trial: Trial, before: ExperimentStatus): Plan {
  const claims = adoptions(trial);
  if (claims.length > 0) return { status: before, writes: claims, wakeAt: undefined };
  if (isOutcome(before.phase)) return aftermath(trial, before);
  const { spec } = trial.experiment;
  const problems = isRecord(spec) ? problemsOf(spec) : checkExperiment(spec);
  if (problems.length > 0) {
    const message = problems.map(describeProblem).join('\n');
    return aftermath(trial, { ...before, phase: 'Error', message }, message);
  }
  const groups = groupsOf(trial);
  const { status, wanted, creations, wakeAt } = courseOf(trial, groups);
  if (isOutcome(status.phase)) return aftermath(trial, status);
  const writes = [...keepPods(trial, groups), ...creations, ...terminations(trial, wanted)];
  return { status: withConditions(trial, status), writes, wakeAt };
}

/** A restore from a backup brings its pods, Services and analyses back without their owner. */
function adoptions(trial: Trial): Write[] {
  const { metadata, status } = trial.experiment;
  const isOwn = (orphan: KubeObject): boolean =>
    orphan.metadata.annotations?.[EXPERIMENT_NAME] === metadata.name ||
    (orphan.kind === ANALYSIS_RUN.kind &&
      status?.analysisRuns?.some(({ analysisRun }) => analysisRun === orphan.metadata.name) === true);
  return [REPLICA_SET, SERVICE, ANALYSIS_RUN].filter(trial.canRead).flatMap((kind) =>
    trial
      .ownedBy(kind, undefined)
      .filter((orphan) => !orphan.metadata.deletionTimestamp && isOwn(orphan))
      .map((orphan) => adoption(kind, orphan, trial.experiment)),
  );
}

/** The phase is final. The spec may be invalid, so this goes by the status and by what the Experiment owns. */
function aftermath(trial: Trial, ended: ExperimentStatus, invalid?: string): Plan {
  const { experiment, replicaSets, now } = trial;
  const services = trial.ownedBy(SERVICE, experiment);
  const templateStatuses = ended.templateStatuses?.map((each) => ({
    ...closed(each, now),
    ...countsOf(madeFor(each.name, replicaSets)),
    serviceName: madeFor(each.name, services)?.metadata.name,
  }));
  const analysisRuns = ended.analysisRuns?.map((each) => followed(trial, each) ?? neverStarted(each));
  const status = withConditions(trial, { ...ended, templateStatuses, analysisRuns }, invalid);
  const releaseAt = releaseTime(trial, endedAt(status) ?? now);
  const writes = [...terminations(trial, []), ...releasePods(trial, releaseAt)];
  return { status, writes, wakeAt: nextOf(now, [releaseAt]) };
}
