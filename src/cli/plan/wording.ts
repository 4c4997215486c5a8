import { durationMs } from '../../api/duration.ts';
import type { SetCanaryScale } from '../../api/rollout.ts';
import type { Forecast, Identity, Step } from '../../plan/report.ts';
import { counted, duration, printable } from '../text.ts';
import type { Paint } from './style.ts';

/** `shop/web  rollout.yaml:2` */
export function title({ name, namespace, source }: Identity, paint: Paint): string {
  const fullName = namespace ? `${namespace}/${name}` : name || '(no name)';
  return `${paint('bold', printable(fullName))}  ${paint('dim', printable(`${source.file}:${source.line}`))}`;
}

export function subtitle({ strategy, replicas, routers }: Forecast): string {
  if (strategy === 'blueGreen') return `${counted(replicas, 'replica')}, blue-green`;
  const traffic = routers.length > 0 ? `routed by ${routers.join(' and ')}` : 'no router, so traffic follows the pods';
  return `${counted(replicas, 'replica')}, ${traffic}`;
}

/** What to call the two revisions. */
export function sidesOf({ strategy }: Forecast): Record<'canary' | 'stable', string> {
  return strategy === 'blueGreen' ? { canary: 'new', stable: 'old' } : { canary: 'canary', stable: 'stable' };
}

export function describeStep(step: Step, { strategy }: Forecast): string {
  return strategy === 'blueGreen' && !step.pause ? printable(describeStage(step)) : describeCanaryStep(step);
}

function describeStage({ preview, switch: active }: Step): string {
  if (preview) return preview.service ? `preview on ${preview.service}` : 'start new pods';
  return active ? `switch ${active.service} to new pods` : 'scale-down delay';
}

function describeCanaryStep(step: Step): string {
  const { setWeight, pause, setCanaryScale, setHeaderRoute, setMirrorRoute } = step;
  if (setWeight !== undefined) return `setWeight ${setWeight}`;
  if (pause?.duration !== undefined) return `pause ${duration((durationMs(pause.duration) ?? 0) / 1000)}`;
  if (pause) return 'pause until promoted';
  if (setCanaryScale) return `setCanaryScale ${describeScale(setCanaryScale)}`;
  const route = setHeaderRoute ?? setMirrorRoute;
  const action = Object.keys(step).join(', ');
  return printable(route ? `${action} ${route.name}${route.match?.length ? '' : ' off'}` : action);
}

function describeScale({ replicas, weight, matchTrafficWeight, minReplicas }: SetCanaryScale): string {
  const size = matchTrafficWeight
    ? 'as traffic'
    : replicas === undefined
      ? `weight ${weight}`
      : counted(replicas, 'pod');
  return minReplicas === undefined ? size : `${size}, min ${minReplicas}`;
}
