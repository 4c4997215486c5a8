// Where a valid Experiment that has not ended stands: Pending, then Running, then closing, and then ended.
import { isOutcome, OUTCOMES, type Outcome } from '../../api/analysis.ts';
import { durationMs } from '../../api/duration.ts';
import type { ExperimentStatus } from '../../api/experiment.ts';
import { variablesOf } from '../../api/experiment-variables.ts';
import { CALLED_OFF } from '../../api/labels.ts';
import { nextOf, parseTime, timestamp, timestampInSeconds } from '../../api/time.ts';
import { quoted } from '../../api/words.ts';
import type { Write } from '../gate/gate.ts';
import { type AnalysisState, analysesOf, neverStarted } from './analyses.ts';
import { deadlineOf, type Group, templateStatusOf, withState } from './groups.ts';
import type { ExperimentSnapshot, RunEntry, TemplateStatus } from './snapshot.ts';

export interface ExperimentProgress {
  status: ExperimentStatus;
  /** The runs that are to go on. */
  wanted: RunEntry[];
  creations: Write[];
  wakeAt: number | undefined;
}

interface Standing {
  templates: TemplateStatus[];
  analyses: AnalysisState[];
  availableAt: number | undefined;
  /** When the duration is over. */
  endsAt: number | undefined;
}

interface Verdict {
  phase: Outcome;
  message?: string;
}

export function experimentProgress(snapshot: ExperimentSnapshot, groups: readonly Group[]): ExperimentProgress {
  const standing = standingOf(snapshot, groups);
  const { templates, analyses, availableAt, endsAt } = standing;
  const early = worst([...templates.flatMap(templateVerdict), ...analyses.flatMap(({ entry }) => runVerdict(entry))]);
  const cutShort = early ?? interruption(snapshot, standing);
  if (cutShort || snapshot.experiment.spec.terminate || isOver(snapshot, standing)) {
    return closing(snapshot, standing, cutShort);
  }
  const runs = analyses.map(({ entry }) => entry);
  const phase = availableAt === undefined ? 'Pending' : 'Running';
  return {
    status: statusOf(snapshot, standing, { phase, message: awaited(snapshot, standing) }, runs),
    wanted: runs,
    creations: analyses.flatMap(({ creation }) => creation ?? []),
    wakeAt: nextOf(snapshot.now, [endsAt, ...templates.map((each) => deadlineOf(snapshot, each))]),
  };
}

/** No template of an Experiment that has ended is still Progressing or Running. */
export function closed(template: TemplateStatus, now: number): TemplateStatus {
  if (isOutcome(template.status)) return template;
  if (template.status === 'Running') return withState(template, { status: 'Successful' }, now);
  return withState(template, { status: 'Failed', message: 'the Experiment ended before the pods were available' }, now);
}

function standingOf(snapshot: ExperimentSnapshot, groups: readonly Group[]): Standing {
  const { spec, status } = snapshot.experiment;
  const templates = groups.map((group) => templateStatusOf(snapshot, group));
  const starts = !spec.terminate && templates.every(isSound);
  const availableAt = parseTime(status?.availableAt) ?? (starts ? snapshot.now : undefined);
  if (availableAt === undefined) return { templates, analyses: [], availableAt, endsAt: undefined };
  const names = groups.map(({ template, pods }) => ({
    name: template.name,
    hash: pods.hash,
    replicaSet: pods.ref.name,
  }));
  const analyses = analysesOf(snapshot, variablesOf(spec, names, availableAt));
  const endsAt = spec.duration ? availableAt + (durationMs(spec.duration) ?? 0) : undefined;
  return { templates, analyses, availableAt, endsAt };
}

/** Only a person, by ending an Experiment whose pods are all there, leaves the verdict to its analyses. */
function interruption({ experiment }: ExperimentSnapshot, { templates, availableAt }: Standing): Verdict | undefined {
  if (!experiment.spec.terminate) return undefined;
  if (experiment.metadata.annotations?.[CALLED_OFF] !== undefined) {
    return { phase: 'Inconclusive', message: 'Called off by its Rollout' };
  }
  if (availableAt !== undefined && templates.every(isSound)) return undefined;
  return { phase: 'Inconclusive', message: 'Terminated while its pods were not all available' };
}

/** Time alone is not enough: pods that have been lost must come back, or miss their deadline. */
function isOver({ now }: ExperimentSnapshot, { templates, analyses, availableAt, endsAt }: Standing): boolean {
  const required = analyses.filter(({ isRequired }) => isRequired);
  if (availableAt === undefined || !templates.every(isSound)) return false;
  if (!required.every(({ entry }) => isOutcome(entry.phase))) return false;
  const wasClosing = templates.every(({ status }) => status === 'Successful');
  return wasClosing || (endsAt === undefined ? required.length > 0 : now >= endsAt);
}

/** The runs that are left are terminated. Without a verdict yet, the Experiment is Running until they give theirs. */
function closing(snapshot: ExperimentSnapshot, standing: Standing, given: Verdict | undefined): ExperimentProgress {
  const runs = standing.analyses.map(({ entry, creation }) => (creation ? neverStarted(entry) : entry));
  const open = runs.find(({ phase }) => !isOutcome(phase));
  const otherwise = open
    ? { phase: 'Running', message: `Waiting for the verdict of analysis ${quoted(open.name)}` }
    : { phase: 'Successful' };
  const templates = standing.templates.map((each) => closed(each, snapshot.now));
  const status = statusOf(
    snapshot,
    { ...standing, templates },
    given ?? worst(runs.flatMap(runVerdict)) ?? otherwise,
    runs,
  );
  return { status, wanted: [], creations: [], wakeAt: undefined };
}

function statusOf(
  { experiment }: ExperimentSnapshot,
  { templates, availableAt }: Standing,
  { phase, message }: Pick<ExperimentStatus, 'phase' | 'message'>,
  runs: RunEntry[],
): ExperimentStatus {
  return {
    phase,
    message,
    availableAt: availableAt === undefined ? undefined : (experiment.status?.availableAt ?? timestamp(availableAt)),
    templateStatuses: templates,
    analysisRuns: runs.length > 0 ? runs : undefined,
  };
}

function awaited({ now }: ExperimentSnapshot, { templates, analyses, endsAt }: Standing): string {
  const late = templates.find((each) => !isSound(each));
  if (late) return `Template ${quoted(late.name)}: ${late.message}`;
  if (endsAt !== undefined && now < endsAt) return `Running until ${timestampInSeconds(endsAt)}`;
  const open = analyses.find(({ entry, isRequired }) => isRequired && !isOutcome(entry.phase));
  return open ? `Waiting for analysis ${quoted(open.entry.name)} to end` : 'Running until it is terminated';
}

function isSound({ status }: TemplateStatus): boolean {
  return status === 'Running' || status === 'Successful';
}

function templateVerdict({ name, status, message }: TemplateStatus): Verdict[] {
  return status === 'Failed' || status === 'Error'
    ? [{ phase: status, message: `Template ${quoted(name)}: ${message}` }]
    : [];
}

function runVerdict({ name, phase, message = phase }: RunEntry): Verdict[] {
  return isOutcome(phase) && phase !== 'Successful' ? [{ phase, message: `Analysis ${quoted(name)}: ${message}` }] : [];
}

function worst(verdicts: readonly Verdict[]): Verdict | undefined {
  return verdicts.toSorted((a, b) => OUTCOMES.indexOf(b.phase) - OUTCOMES.indexOf(a.phase))[0];
}
