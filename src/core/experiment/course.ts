// Where a valid Experiment that has not ended stands: Pending, then Running, then closing, and then ended.
import { isOutcome, OUTCOMES, type Outcome } from '../../api/analysis.ts';
import { quoted } from '../../api/checks/problems.ts';
import { durationMs } from '../../api/duration.ts';
import type { ExperimentStatus } from '../../api/experiment.ts';
import { CALLED_OFF } from '../../api/labels.ts';
import { nextOf, parseTime, timestamp, timestampInSeconds } from '../../api/time.ts';
import type { Write } from '../decision.ts';
import { type Inquiry, inquiriesOf, neverStarted } from './analyses.ts';
import { deadlineOf, type Group, templateStatusOf, withState } from './groups.ts';
import type { RunEntry, TemplateStatus, Trial } from './trial.ts';
import { variablesOf } from './variables.ts';

export interface Course {
  status: ExperimentStatus;
  /** The runs that are to go on. */
  wanted: RunEntry[];
  creations: Write[];
  wakeAt: number | undefined;
}

interface Standing {
  templates: TemplateStatus[];
  inquiries: Inquiry[];
  availableAt: number | undefined;
  /** When the duration is over. */
  endsAt: number | undefined;
}

interface Verdict {
  phase: Outcome;
  message?: string;
}

export function courseOf(trial: Trial, groups: readonly Group[]): Course {
  const standing = standingOf(trial, groups);
  const { templates, inquiries, availableAt, endsAt } = standing;
  const early = worst([...templates.flatMap(templateVerdict), ...inquiries.flatMap(({ entry }) => runVerdict(entry))]);
  const cutShort = early ?? interruption(trial, standing);
  if (cutShort || trial.experiment.spec.terminate || hasRunItsCourse(trial, standing)) {
    return closing(trial, standing, cutShort);
  }
  const runs = inquiries.map(({ entry }) => entry);
  const phase = availableAt === undefined ? 'Pending' : 'Running';
  return {
    status: statusOf(trial, standing, { phase, message: awaited(trial, standing) }, runs),
    wanted: runs,
    creations: inquiries.flatMap(({ creation }) => creation ?? []),
    wakeAt: nextOf(trial.now, [endsAt, ...templates.map((each) => deadlineOf(trial, each))]),
  };
}

/** No template of an Experiment that has ended is still Progressing or Running. */
export function closed(template: TemplateStatus, now: number): TemplateStatus {
  if (isOutcome(template.status)) return template;
  if (template.status === 'Running') return withState(template, { status: 'Successful' }, now);
  return withState(template, { status: 'Failed', message: 'the Experiment ended before the pods were available' }, now);
}

function standingOf(trial: Trial, groups: readonly Group[]): Standing {
  const { spec, status } = trial.experiment;
  const templates = groups.map((group) => templateStatusOf(trial, group));
  const starts = !spec.terminate && templates.every(isSound);
  const availableAt = parseTime(status?.availableAt) ?? (starts ? trial.now : undefined);
  if (availableAt === undefined) return { templates, inquiries: [], availableAt, endsAt: undefined };
  const arms = groups.map(({ template, hash, pods }) => ({ name: template.name, hash, replicaSet: pods.ref.name }));
  const inquiries = inquiriesOf(trial, variablesOf(spec, arms, availableAt));
  const endsAt = spec.duration ? availableAt + (durationMs(spec.duration) ?? 0) : undefined;
  return { templates, inquiries, availableAt, endsAt };
}

/** Only a person, by ending an Experiment whose pods are all there, leaves the verdict to its analyses. */
function interruption({ experiment }: Trial, { templates, availableAt }: Standing): Verdict | undefined {
  if (!experiment.spec.terminate) return undefined;
  if (experiment.metadata.annotations?.[CALLED_OFF] !== undefined) {
    return { phase: 'Inconclusive', message: 'Called off by its Rollout' };
  }
  if (availableAt !== undefined && templates.every(isSound)) return undefined;
  return { phase: 'Inconclusive', message: 'Terminated while its pods were not all available' };
}

/** Time alone is not enough: pods that have been lost must come back, or miss their deadline. */
function hasRunItsCourse({ now }: Trial, { templates, inquiries, availableAt, endsAt }: Standing): boolean {
  const required = inquiries.filter(({ isRequired }) => isRequired);
  if (availableAt === undefined || !templates.every(isSound)) return false;
  if (!required.every(({ entry }) => isOutcome(entry.phase))) return false;
  const wasClosing = templates.every(({ status }) => status === 'Successful');
  return wasClosing || (endsAt === undefined ? required.length > 0 : now >= endsAt);
}

/** The runs that are left are terminated. Without a verdict yet, the Experiment is Running until they give theirs. */
function closing(trial: Trial, standing: Standing, given: Verdict | undefined): Course {
  const runs = standing.inquiries.map(({ entry, creation }) => (creation ? neverStarted(entry) : entry));
  const open = runs.find(({ phase }) => !isOutcome(phase));
  const otherwise = open
    ? { phase: 'Running', message: `Waiting for the verdict of analysis ${quoted(open.name)}` }
    : { phase: 'Successful' };
  const templates = standing.templates.map((each) => closed(each, trial.now));
  const status = statusOf(
    trial,
    { ...standing, templates },
    given ?? worst(runs.flatMap(runVerdict)) ?? otherwise,
    runs,
  );
  return { status, wanted: [], creations: [], wakeAt: undefined };
}

function statusOf(
  { experiment }: Trial,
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

function awaited({ now }: Trial, { templates, inquiries, endsAt }: Standing): string {
  const late = templates.find((each) => !isSound(each));
  if (late) return `Template ${quoted(late.name)}: ${late.message}`;
  if (endsAt !== undefined && now < endsAt) return `Running until ${timestampInSeconds(endsAt)}`;
  const open = inquiries.find(({ entry, isRequired }) => isRequired && !isOutcome(entry.phase));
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
