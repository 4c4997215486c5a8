import { durationMs } from '../../api/duration.ts';
import type { CanaryStep, SetCanaryScale } from '../../api/rollout.ts';
import type { Forecast, Identity } from '../../plan/report.ts';
import { counted, duration, printable } from '../text.ts';
import type { Paint } from './style.ts';

/** `shop/web  rollout.yaml:2` */
export function title({ name, namespace, source }: Identity, paint: Paint): string {
  const fullName = namespace ? `${namespace}/${name}` : name || '(no name)';
  return `${paint('bold', printable(fullName))}  ${paint('dim', printable(`${source.file}:${source.line}`))}`;
}

export function subtitle({ replicas, routers }: Forecast): string {
  const traffic = routers.length > 0 ? `routed by ${routers.join(' and ')}` : 'no router, so traffic follows the pods';
  return `${counted(replicas, 'replica')}, ${traffic}`;
}

export function describeStep(step: CanaryStep): string {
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
