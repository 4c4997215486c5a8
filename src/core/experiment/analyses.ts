// An Experiment's AnalysisRuns. A run's name is saved in the status before the run is created, and only that run counts.

import { type AnalysisRun, isOutcome } from '../../api/analysis.ts';
import { normalEvent, patchOf } from '../../api/changes.ts';
import type { Variables } from '../../api/experiment-variables.ts';
import { ANALYSIS_RUN, describeRef, refTo } from '../../api/kinds.ts';
import { INSTANCE_ID } from '../../api/labels.ts';
import { controlledBy } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import { bookkeeping, type Write } from '../gate/gate.ts';
import { childName } from './names.ts';
import { type Analysis, type Result, specsOf } from './run-spec.ts';
import { type ExperimentSnapshot, isOwn, type RunEntry, refBeside } from './snapshot.ts';

export interface AnalysisState {
  entry: RunEntry;
  isRequired: boolean;
  /** Present while the run does not exist, and can be made. */
  creation?: Write;
}

export function analysesOf(snapshot: ExperimentSnapshot, variables: Variables): AnalysisState[] {
  const specFor = specsOf(snapshot, variables);
  const { spec, status } = snapshot.experiment;
  return (spec.analyses ?? []).map((analysis) => {
    const previous = status?.analysisRuns?.find(({ name }) => name === analysis.name);
    const entry = previous && followed(snapshot, previous);
    const isRequired = analysis.requiredForCompletion === true;
    return { isRequired, ...(entry ? { entry } : start(snapshot, analysis, specFor(analysis))) };
  });
}

/** The entry as its run now stands. Undefined if the run has yet to be created. */
export function followed(snapshot: ExperimentSnapshot, entry: RunEntry): RunEntry | undefined {
  if (isOutcome(entry.phase)) return entry;
  const ref = refBeside(snapshot, ANALYSIS_RUN, entry.analysisRun);
  const run = entry.analysisRun ? (snapshot.get(ref) as AnalysisRun | undefined) : undefined;
  if (run && isOwn(snapshot, run))
    return { ...entry, phase: run.status?.phase || 'Pending', message: run.status?.message };
  if (entry.phase !== 'Running') return undefined;
  return { ...entry, phase: 'Error', message: `${describeRef(ref)} was deleted before it ended; retry the Experiment` };
}

export function neverStarted(entry: RunEntry): RunEntry {
  return { ...entry, phase: 'Inconclusive', message: 'the Experiment ended before this analysis started' };
}

/** Ends the Experiment's runs that are not wanted, among them any from before a retry. */
export function terminations(snapshot: ExperimentSnapshot, wanted: readonly RunEntry[]): Write[] {
  const runs = snapshot.canRead(ANALYSIS_RUN)
    ? (snapshot.ownedBy(ANALYSIS_RUN, snapshot.experiment) as AnalysisRun[])
    : [];
  return runs
    .filter(({ spec, status }) => !isOutcome(status?.phase) && !spec.terminate)
    .filter(({ metadata }) => !wanted.some(({ analysisRun }) => analysisRun === metadata.name))
    .map((run) => {
      const event = normalEvent('AnalysisRunTerminating', `Terminating AnalysisRun ${run.metadata.name}`);
      return bookkeeping(patchOf(refTo(ANALYSIS_RUN, run), run, { spec: { terminate: true } }, event));
    });
}

function start(snapshot: ExperimentSnapshot, analysis: Analysis, result: Result): Omit<AnalysisState, 'isRequired'> {
  const { experiment } = snapshot;
  const ref = refBeside(snapshot, ANALYSIS_RUN, freeName(snapshot, analysis));
  const entry = { name: analysis.name, analysisRun: ref.name };
  if ('problem' in result) return { entry: { ...entry, phase: 'Error', message: describeProblem(result.problem) } };
  const failure = snapshot.failureOf(ref);
  if (failure?.isFinal) return { entry: { ...entry, phase: 'Error', message: failure.message } };

  const { labels, annotations } = experiment.spec.analysisRunMetadata ?? {};
  const instance = experiment.metadata.labels?.[INSTANCE_ID];
  const object: AnalysisRun = {
    apiVersion: ANALYSIS_RUN.apiVersion,
    kind: ANALYSIS_RUN.kind,
    metadata: {
      name: ref.name,
      namespace: ref.namespace,
      labels: { ...labels, ...(instance && { [INSTANCE_ID]: instance }) },
      annotations,
      ownerReferences: [controlledBy(experiment)],
    },
    spec: result.spec,
  };
  return {
    entry: { ...entry, phase: 'Pending', message: failure?.message },
    creation: bookkeeping({ verb: 'create', ref, object }),
  };
}

/** After a retry the earlier run is still there, and the next is `NAME.1`. */
function freeName(snapshot: ExperimentSnapshot, analysis: Analysis): string {
  const { metadata, status } = snapshot.experiment;
  const isFree = (name: string): boolean => !snapshot.get(refBeside(snapshot, ANALYSIS_RUN, name));
  const recorded = status?.analysisRuns?.find(({ name }) => name === analysis.name)?.analysisRun;
  if (recorded && isFree(recorded)) return recorded;
  const stem = childName(metadata.name, analysis.name);
  let name = stem;
  for (let serial = 1; !isFree(name); serial++) name = `${stem}.${serial}`;
  return name;
}
