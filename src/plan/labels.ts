// What a plan's steps are called. A web page uses this too, so it imports nothing of Node's.
import { durationMs } from '../api/duration.ts';
import type { SetCanaryScale } from '../api/rollout.ts';
import { counted, duration } from '../api/words.ts';
import type { Forecast, Step } from './report.ts';

type Strategy = Forecast['strategy'];

/** What to call the two revisions. */
export function sidesOf(strategy: Strategy): Record<'canary' | 'stable', string> {
  return strategy === 'blueGreen' ? { canary: 'new', stable: 'old' } : { canary: 'canary', stable: 'stable' };
}

export function describeStep(step: Step, strategy: Strategy): string {
  return strategy === 'blueGreen' && !step.pause && !step.analysis ? describeStage(step) : describeCanaryStep(step);
}

function describeStage({ preview, switch: active }: Step): string {
  if (preview) return preview.service ? `preview on ${preview.service}` : 'start new pods';
  return active ? `switch ${active.service} to new pods` : 'scale-down delay';
}

function describeCanaryStep(step: Step): string {
  const { setWeight, pause, setCanaryScale, setHeaderRoute, setMirrorRoute, analysis, experiment } = step;
  if (setWeight !== undefined) return `setWeight ${setWeight}`;
  if (pause?.duration !== undefined) return `pause ${duration((durationMs(pause.duration) ?? 0) / 1000)}`;
  if (pause) return 'pause until promoted';
  if (setCanaryScale) return `setCanaryScale ${describeScale(setCanaryScale)}`;
  if (analysis) return `analysis ${describeTemplates(analysis.templates)}`;
  if (step.nodeSelector)
    return `nodeSelector ${Object.entries(step.nodeSelector)
      .map((label) => label.join('='))
      .join(',')}`;
  if (step.plugin) return `plugin ${step.plugin.name}`;
  if (experiment?.duration) return `experiment ${duration((durationMs(experiment.duration) ?? 0) / 1000)}`;
  const route = setHeaderRoute ?? setMirrorRoute;
  const action = Object.keys(step).join(', ');
  return route ? `${action} ${route.name}${route.match?.length ? '' : ' off'}` : action;
}

function describeTemplates([first, ...others]: { templateName?: string | undefined }[] = []): string {
  return `${first?.templateName ?? ''}${others.length > 0 ? ` +${others.length}` : ''}`;
}

export function describeScale({ replicas, weight, matchTrafficWeight, minReplicas }: SetCanaryScale): string {
  const size = matchTrafficWeight
    ? 'as traffic'
    : replicas === undefined
      ? `weight ${weight}`
      : counted(replicas, 'pod');
  return minReplicas === undefined ? size : `${size}, min ${minReplicas}`;
}
