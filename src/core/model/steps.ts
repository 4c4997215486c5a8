import type { CanaryStep, CanaryStrategy, SetCanaryScale } from '../../api/rollout.ts';
import { formatSelector } from '../../api/selector.ts';
import type { ManagedRoute } from '../../routers/router.ts';
import type { Sizing } from './pod-split.ts';

/** What the steps up to and including one have left in force. */
export interface Settings extends Sizing {
  routes: ManagedRoute[];
}

export function totalWeight(canary: CanaryStrategy): number {
  return canary.trafficRouting?.maxTrafficWeight ?? 100;
}

export function settingsAt(canary: CanaryStrategy, index: number): Settings {
  const steps = canary.steps ?? [];
  const total = totalWeight(canary);
  if (index >= steps.length) return { traffic: { weight: total, total }, floor: 0, routes: [] };

  const passed = steps.slice(0, index + 1);
  const weighed = passed.findLastIndex((step) => step.setWeight !== undefined);
  const scaled = passed.findLastIndex((step) => step.setCanaryScale !== undefined);
  const scale = passed[scaled]?.setCanaryScale ?? {};
  const routed = canary.trafficRouting !== undefined;
  return {
    traffic: { weight: passed[weighed]?.setWeight ?? 0, total },
    // Without a router the pods are the traffic, so a later weight ends a pin.
    pin: routed || scaled >= weighed ? pinOf(scale, total) : undefined,
    floor: Math.max(scale.minReplicas ?? 0, routed ? (canary.minPodsPerReplicaSet ?? 0) : 0),
    routes: (canary.trafficRouting?.managedRoutes ?? []).flatMap(({ name }) => routeNamed(name, passed)),
  };
}

function pinOf({ replicas, weight, matchTrafficWeight }: SetCanaryScale, total: number): Sizing['pin'] {
  if (matchTrafficWeight) return undefined;
  if (replicas !== undefined) return { replicas };
  return weight === undefined ? undefined : { weight, total };
}

/** The last step that names a route decides it, and one without a match removes it. */
function routeNamed(name: string, steps: readonly CanaryStep[]): ManagedRoute[] {
  const step = steps.findLast(({ setHeaderRoute, setMirrorRoute }) =>
    [setHeaderRoute?.name, setMirrorRoute?.name].includes(name),
  );
  const route: ManagedRoute =
    step?.setHeaderRoute?.name === name
      ? { ...step.setHeaderRoute, type: 'header', name }
      : { ...step?.setMirrorRoute, type: 'mirror', name };
  return route.match?.length ? [route] : [];
}

/** `setWeight: 20`, `pause: 1h`, `setCanaryScale` */
export function describeStep(step: CanaryStep): string {
  if (step.pause) return step.pause.duration === undefined ? 'pause' : `pause: ${step.pause.duration}`;
  if (step.nodeSelector) return `nodeSelector: ${formatSelector({ matchLabels: step.nodeSelector })}`;
  if (step.plugin) return `plugin: ${step.plugin.name}`;
  return step.setWeight === undefined ? Object.keys(step).join(', ') : `setWeight: ${step.setWeight}`;
}
