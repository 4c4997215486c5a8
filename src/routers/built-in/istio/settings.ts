import type { Kind, Ref } from '../../../api/kinds.ts';
import type { TrafficRouting } from '../../../api/rollout.ts';
import { localRef } from '../../objects.ts';
import type { BackendName, Routing } from '../../router.ts';

// Every release of Istio serves this version, and it is the one that Argo Rollouts uses.
const API_VERSION = 'networking.istio.io/v1alpha3';
export const VIRTUAL_SERVICE: Kind = { apiVersion: API_VERSION, kind: 'VirtualService', plural: 'virtualservices' };
export const DESTINATION_RULE: Kind = { apiVersion: API_VERSION, kind: 'DestinationRule', plural: 'destinationrules' };

/** A VirtualService, and which of its routes to weight. */
export type Target = NonNullable<NonNullable<TrafficRouting['istio']>['virtualService']>;

export interface Subsets {
  ref: Ref;
  names: Record<BackendName, string>;
}

export function targetsOf({ config }: Routing): Target[] {
  const { virtualService, virtualServices = [] } = config.istio ?? {};
  return virtualService ? [virtualService] : virtualServices;
}

/** A namespace has no dots, so in `name.namespace` it is what follows the last. */
export function targetRef(routing: Routing, target: Target): Ref {
  const name = target.name.replace(/\.cluster\.local$/, '');
  const dot = name.lastIndexOf('.');
  if (dot < 0) return localRef(routing, VIRTUAL_SERVICE, name);
  return { kind: VIRTUAL_SERVICE, namespace: name.slice(dot + 1), name: name.slice(0, dot) };
}

export function subsetsOf(routing: Routing): Subsets | undefined {
  const rule = routing.config.istio?.destinationRule;
  if (!rule) return undefined;
  const names = { stable: rule.stableSubsetName, canary: rule.canarySubsetName };
  return { ref: localRef(routing, DESTINATION_RULE, rule.name), names };
}
