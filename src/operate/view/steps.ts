import { durationMs } from '../../api/duration.ts';
import type { CanaryStep, Rollout } from '../../api/rollout.ts';
import { formatSelector } from '../../api/selector.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { stepsOf } from '../../core/model/strategy.ts';
import { describeScale } from '../../plan/labels.ts';
import { isAborted, isUpdating, stepOf } from '../../status/update.ts';

export interface StepView {
  /** The step's field, such as `setWeight`. Blue-green has `preview`, `analysis`, `pause` and `switch`. */
  type: string;
  /** `setWeight 20`, `pause 10m`, `analysis success-rate` */
  label: string;
  /** All are pending after an abort, since a retry starts from the first. */
  state: 'done' | 'current' | 'pending';
  /** Of the pause under way. Only a timed one has an end. */
  startedAt?: string | undefined;
  endsAt?: string | undefined;
}

type Stage = Pick<StepView, 'type' | 'label'> & { duration?: string | number | undefined };
type Analysis = NonNullable<CanaryStep['analysis']>;

export function stepViews(rollout: Rollout): StepView[] {
  const { stages, index } = rollout.spec.strategy?.blueGreen ? blueGreenStages(rollout) : canaryStages(rollout);
  const reached = isAborted(rollout) ? -1 : index;
  return stages.map(({ type, label, duration }, i) => {
    if (i !== reached) return { type, label, state: i < reached ? 'done' : 'pending' };
    return { type, label, state: 'current', ...(type === 'pause' && countdown(rollout, duration)) };
  });
}

function countdown({ status }: Rollout, duration: Stage['duration']): Pick<StepView, 'startedAt' | 'endsAt'> {
  const startedAt = status?.pauseConditions?.[0]?.startTime;
  const start = parseTime(startedAt);
  const length = duration === undefined ? undefined : durationMs(duration);
  return { startedAt, endsAt: start === undefined || length === undefined ? undefined : timestamp(start + length) };
}

function canaryStages(rollout: Rollout): { stages: Stage[]; index: number } {
  const index = rollout.status?.currentPodHash ? (stepOf(rollout)?.index ?? 0) : -1;
  return { stages: stepsOf(rollout).map(stageOf), index };
}

function blueGreenStages(rollout: Rollout): { stages: Stage[]; index: number } {
  const { activeService, previewService, prePromotionAnalysis, postPromotionAnalysis } =
    rollout.spec.strategy?.blueGreen ?? {};
  const { blueGreen = {}, currentPodHash, pauseConditions } = rollout.status ?? {};
  const pause = stepsOf(rollout).find((step) => step.pause);
  const switched = blueGreen.activeSelector === currentPodHash;
  const before = blueGreen.prePromotionAnalysisRunStatus?.status;
  const paused = pauseConditions?.some(({ reason }) => reason === 'BlueGreenPause') === true;
  const cleared = blueGreen.scaleUpPreviewCheckPoint === true && !paused && (!before || before === 'Successful');
  const all: [Stage | undefined, begun: boolean][] = [
    [{ type: 'preview', label: previewService ? `preview on ${previewService}` : 'start new pods' }, true],
    [prePromotionAnalysis && stageOf({ analysis: prePromotionAnalysis }), before !== undefined],
    [pause && stageOf(pause), paused && (!before || before === 'Successful')],
    [{ type: 'switch', label: `switch ${activeService}` }, switched || cleared],
    [postPromotionAnalysis && stageOf({ analysis: postPromotionAnalysis }), switched],
  ];
  const present = all.filter((entry): entry is [Stage, boolean] => entry[0] !== undefined);
  const settled = rollout.status?.stableRS ? present.length : 0;
  return {
    stages: present.map(([stage]) => stage),
    index: isUpdating(rollout) ? present.findLastIndex(([, begun]) => begun) : settled,
  };
}

function stageOf(step: CanaryStep): Stage {
  const type = Object.keys(step)[0] ?? 'empty';
  return { type, label: `${type} ${detailOf(step)}`.trim(), duration: step.pause?.duration };
}

function detailOf(step: CanaryStep): string {
  const { setWeight, pause, setCanaryScale, analysis, experiment, plugin } = step;
  if (pause) return String(pause.duration ?? 'until promoted').replace(/^\d+$/, '$&s');
  if (setCanaryScale) return describeScale(setCanaryScale);
  if (step.nodeSelector) return formatSelector({ matchLabels: step.nodeSelector });
  if (analysis) return templatesOf(analysis);
  if (experiment) return experiment.templates.map(({ name }) => name).join(', ');
  const route = step.setHeaderRoute ?? step.setMirrorRoute;
  if (route) return `${route.name}${route.match?.length ? '' : ' off'}`;
  return String(setWeight ?? plugin?.name ?? '');
}

function templatesOf({ templates = [] }: Analysis): string {
  return templates.map(({ templateName }) => templateName).join(', ');
}
