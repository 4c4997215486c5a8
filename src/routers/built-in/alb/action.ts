// The forward action in an Ingress's annotation:
// https://kubernetes-sigs.github.io/aws-load-balancer-controller/latest/guide/ingress/annotations/#actions
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Ref } from '../../../api/kinds.ts';
import { isRecord } from '../../../api/merge-patch.ts';
import type { KubeObject } from '../../../api/objects.ts';
import { jsonAnnotation } from '../../objects.ts';
import type { BackendName, Routing } from '../../router.ts';
import { BACKENDS, findExperimentService, type Shares, scaled, servicesOf, stableWeight } from '../../weights.ts';

/** The port by which an Ingress's backend names an action in place of a Service. */
export const USE_ANNOTATION = 'use-annotation';

/** An object whose keys may be in any case, as the load balancer controller allows. Unknown keys are kept. */
function anyCase<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  const respell = (key: string): string =>
    Object.keys(shape).find((each) => each.toLowerCase() === key.toLowerCase()) ?? key;
  const normalise = (value: unknown): unknown => {
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, each]) => (each === null ? [] : [[respell(key), each]])),
    );
  };
  return z.preprocess(normalise, z.looseObject(shape)) as z.ZodType<z.infer<z.ZodObject<Shape>>>;
}

const targetGroup = anyCase({
  ServiceName: z.string().optional(),
  ServicePort: z.union([z.string(), z.int()]).optional(),
  Weight: z.int().min(0).optional(),
});

const forwardConfig = anyCase({
  TargetGroups: z.array(targetGroup),
  TargetGroupStickinessConfig: anyCase({
    Enabled: z.boolean().optional(),
    DurationSeconds: z.int().optional(),
  }).optional(),
});

const action = anyCase({ Type: z.string(), ForwardConfig: forwardConfig.optional() });

export type TargetGroup = z.infer<typeof targetGroup>;
export type Forward = z.infer<typeof forwardConfig>;

/** The backend that the Ingress's rules name. */
export function actionName(routing: Routing): string {
  return routing.config.alb?.rootService || servicesOf(routing).stable;
}

export function prefixOf({ config }: Routing): string {
  return config.alb?.annotationPrefix || 'alb.ingress.kubernetes.io';
}

export function annotationKey(routing: Routing, type: 'actions' | 'conditions' | 'transforms', name: string): string {
  return `${prefixOf(routing)}/${type}.${name}`;
}

/** With no target groups where there is no action yet, or it does not forward. */
export function readForward(routing: Routing, ref: Ref, ingress: KubeObject, name = actionName(routing)): Forward {
  const found = jsonAnnotation(ref, ingress, annotationKey(routing, 'actions', name), action);
  return (found?.Type === 'forward' && found.ForwardConfig) || { TargetGroups: [] };
}

export function backendGroups(routing: Routing, { TargetGroups }: Forward, backend: BackendName): TargetGroup[] {
  return TargetGroups.filter(({ ServiceName }) => ServiceName === routing.services[backend]);
}

export function experimentGroups(routing: Routing, { TargetGroups }: Forward): TargetGroup[] {
  const isStableOrCanary = (name: string): boolean => BACKENDS.some((backend) => routing.services[backend] === name);
  return TargetGroups.filter(({ ServiceName }) =>
    findExperimentService(routing, (name) => name === ServiceName && !isStableOrCanary(name)),
  );
}

export function readShares(routing: Routing, forward: Forward): Shares {
  // Only a lone target group may leave its weight out, and it then gets everything.
  const sum = (backend: BackendName): number =>
    backendGroups(routing, forward, backend).reduce((all, { Weight = 1 }) => all + Weight, 0);
  const experiments = experimentGroups(routing, forward).map(({ ServiceName = '', Weight = 1 }): [string, number] => [
    ServiceName,
    Weight,
  ]);
  return scaled(routing.total, sum('stable'), sum('canary'), experiments);
}

/** The action for these shares, or undefined if `present` already is that in any spelling or order. */
export function weightedAction(routing: Routing, present: Forward, shares: Shares): string | undefined {
  const { stable, canary } = servicesOf(routing);
  const own = [
    ...BACKENDS.flatMap((backend) => backendGroups(routing, present, backend)),
    ...experimentGroups(routing, present),
  ];
  const others = present.TargetGroups.filter((group) => !own.includes(group));
  // An action that leads to none of the Rollout's backends is a placeholder, and a group at weight 0 is a leftover.
  const kept = own.length > 0 ? others.filter(({ Weight }) => Weight) : [];
  const groups = [
    groupFor(routing, canary, shares.weight),
    ...kept,
    ...Object.entries(shares.arms ?? {}).map(([service, weight]) => groupFor(routing, service, weight)),
    groupFor(routing, stable, stableWeight(shares, routing.total)),
  ];
  const isPresent = (group: TargetGroup): boolean =>
    present.TargetGroups.some(
      (each) =>
        each === group ||
        (each.ServiceName === group.ServiceName &&
          each.Weight === group.Weight &&
          String(each.ServicePort) === group.ServicePort),
    );
  const sameGroups = groups.length === present.TargetGroups.length && groups.every(isPresent);
  const sticky = present.TargetGroupStickinessConfig?.Enabled ? present.TargetGroupStickinessConfig : undefined;
  return sameGroups && isDeepStrictEqual(sticky, stickiness(routing)) ? undefined : forwardTo(routing, groups);
}

export function groupFor(routing: Routing, service: string, weight: number): TargetGroup {
  return { ServiceName: service, ServicePort: String(routing.config.alb?.servicePort), Weight: weight };
}

export function forwardTo(routing: Routing, groups: TargetGroup[]): string {
  const config: Forward = { TargetGroups: groups, TargetGroupStickinessConfig: stickiness(routing) };
  return JSON.stringify({ Type: 'forward', ForwardConfig: config });
}

function stickiness({ config }: Routing): Forward['TargetGroupStickinessConfig'] {
  const sticky = config.alb?.stickinessConfig;
  return sticky?.enabled ? { Enabled: true, DurationSeconds: sticky.durationSeconds } : undefined;
}
