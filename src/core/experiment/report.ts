// An Experiment's conditions and events. Their types and reasons are Argo Rollouts', which other tools read.
import { isOutcome } from '../../api/analysis.ts';
import { normalEvent, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import type { ExperimentStatus } from '../../api/experiment.ts';
import type { RolloutCondition } from '../../api/rollout.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { quoted } from '../../api/words.ts';
import { conditionOf, dated, type Finding } from '../model/conditions.ts';
import type { ExperimentSnapshot } from './snapshot.ts';

/** When the Experiment ended, once that is on record. */
export function endedAt({ phase, conditions }: ExperimentStatus): number | undefined {
  const completed = conditionOf(conditions as RolloutCondition[] | undefined, 'Completed');
  return isOutcome(phase) && completed?.status === 'True' ? parseTime(completed.lastUpdateTime) : undefined;
}

/** `invalid` is what is wrong with the spec, if that is what ends the Experiment in this pass. */
export function withConditions(
  snapshot: ExperimentSnapshot,
  status: ExperimentStatus,
  invalid?: string,
): ExperimentStatus {
  const { experiment, now } = snapshot;
  if (endedAt(status) !== undefined) return status;
  const findings = isOutcome(status.phase) ? endFindings(status, now) : [progressFinding(status)];
  if (invalid) findings.push({ type: 'InvalidSpec', status: 'True', reason: 'InvalidSpec', message: invalid });
  const previous = experiment.status?.conditions as RolloutCondition[] | undefined;
  return { ...status, conditions: dated(previous, findings, now) };
}

function progressFinding({ templateStatuses = [] }: ExperimentStatus): Finding {
  const [reason, message] = templateStatuses.some(({ status }) => status === 'Progressing')
    ? ['ReplicaSetUpdated', 'Some pods are not available yet']
    : ['NewReplicaSetAvailable', 'All pods are available'];
  return { type: 'Progressing', status: 'True', reason, message };
}

function endFindings({ phase }: ExperimentStatus, now: number): Finding[] {
  const reason = phase === 'Successful' ? 'ExperimentCompleted' : `Experiment${phase}`;
  const message = `The Experiment ended as ${phase}`;
  return [
    { type: 'Progressing', status: 'False', reason, message },
    { type: 'Completed', status: 'True', reason, message, lastUpdateTime: timestamp(now) },
  ];
}

/** One for each template and analysis that has changed its phase, and then for the Experiment. */
export function eventsOf(before: ExperimentStatus, after: ExperimentStatus): RolloutEvent[] {
  const templates = (after.templateStatuses ?? []).flatMap(({ name, status, message }) => {
    const from = before.templateStatuses?.find((each) => each.name === name)?.status;
    return transition('Template', `Template ${quoted(name)}`, from, status, message);
  });
  const runs = (after.analysisRuns ?? []).flatMap(({ name, phase, message }) => {
    const from = before.analysisRuns?.find((each) => each.name === name)?.phase;
    return transition('AnalysisRun', `Analysis ${quoted(name)}`, from, phase, message);
  });
  return [...templates, ...runs, ...transition('Experiment', 'Experiment', before.phase, after.phase, after.message)];
}

function transition(kind: string, subject: string, from?: string, to?: string, why?: string): RolloutEvent[] {
  if (from === to) return [];
  const event = isOutcome(to) && to !== 'Successful' ? warningEvent : normalEvent;
  return [event(`${kind}${to}`, `${subject} is ${to}${why ? `: ${why}` : ''}`)];
}
