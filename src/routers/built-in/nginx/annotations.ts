// ingress-nginx's canary annotations: https://kubernetes.github.io/ingress-nginx/user-guide/nginx-configuration/annotations/#canary
import type { KubeObject, Labels } from '../../../api/objects.ts';
import { prefixPattern } from '../../managed-routes.ts';
import type { ManagedRoute, Routing, Split } from '../../router.ts';

const DEFAULT_PREFIX = 'nginx.ingress.kubernetes.io';
export const INGRESS_CLASS = 'kubernetes.io/ingress.class';
/** On a canary Ingress: the managed route that its canary-by-header annotations stand for. */
const HEADER_ROUTE = 'serin.dev/header-route';
/** On a canary Ingress: the other annotations that came from the Rollout, to be removed when they leave it. */
const MANAGED_ANNOTATIONS = 'serin.dev/managed-annotations';
/** ingress-nginx takes any smaller total as this. */
export const LEAST_TOTAL = 100;

export function prefixOf({ config }: Routing): string {
  return config.nginx?.annotationPrefix || DEFAULT_PREFIX;
}

/** The annotations that the Rollout asks for by name. */
export function customAnnotations(routing: Routing): Labels {
  const { additionalIngressAnnotations = {}, canaryIngressAnnotations } = routing.config.nginx ?? {};
  const prefixed = Object.entries(additionalIngressAnnotations).map(([key, value]) => [fullKey(routing, key), value]);
  return { ...Object.fromEntries(prefixed), ...canaryIngressAnnotations };
}

export function fullKey(routing: Routing, key: string): string {
  return key.startsWith(prefixOf(routing)) ? key : `${prefixOf(routing)}/${key}`;
}

export function readWeight(routing: Routing, canary: KubeObject | undefined): number {
  const setting = (name: string): string => canary?.metadata.annotations?.[`${prefixOf(routing)}/${name}`] ?? '';
  const count = (name: string): number => (/^\+?\d{1,15}$/.test(setting(name)) ? Number(setting(name)) : 0);
  // The spellings of true that Go accepts.
  if (!/^(1|t|T|true|True|TRUE)$/.test(setting('canary'))) return 0;
  const total = Math.max(LEAST_TOTAL, count('canary-weight-total'));
  return (Math.min(count('canary-weight'), total) * routing.total) / total;
}

export function readRoutes(routing: Routing, canary: KubeObject | undefined): string[] {
  const { [HEADER_ROUTE]: name, [`${prefixOf(routing)}/canary-by-header`]: header } =
    canary?.metadata.annotations ?? {};
  return name && header ? [name] : [];
}

/** What to set on a canary Ingress that has the annotations `present`, with undefined for what to remove. */
export function annotationChanges(
  routing: Routing,
  stable: KubeObject,
  present: Labels,
  { weight, routes }: Split,
): Record<string, string | undefined> {
  const canary = `${prefixOf(routing)}/canary`;
  const wanted = {
    ...customAnnotations(routing),
    ...headerAnnotations(`${canary}-by-header`, routes[0]),
    [canary]: 'true',
    [`${canary}-weight`]: String(weight),
    ...(routing.config.maxTrafficWeight !== undefined && { [`${canary}-weight-total`]: String(routing.total) }),
  };
  const isAlwaysOwned = (key: string): boolean => key === HEADER_ROUTE || key.startsWith(`${DEFAULT_PREFIX}/canary`);
  const recorded = present[MANAGED_ANNOTATIONS]?.split(',') ?? [];
  const owned = Object.keys(present).filter(
    (key) => isAlwaysOwned(key) || key.startsWith(canary) || recorded.includes(key),
  );
  const record = Object.keys(wanted).filter((key) => !isAlwaysOwned(key));
  return {
    ...Object.fromEntries(owned.map((key) => [key, undefined])),
    [INGRESS_CLASS]: stable.metadata.annotations?.[INGRESS_CLASS],
    ...wanted,
    [MANAGED_ANNOTATIONS]: record.sort().join(',') || undefined,
  };
}

function headerAnnotations(key: string, route: ManagedRoute | undefined): Labels {
  const match = route?.type === 'header' ? route.match?.[0] : undefined;
  if (!route || !match) return {};
  const { exact, prefix = '', regex } = match.headerValue;
  const test = exact ? { [`${key}-value`]: exact } : { [`${key}-pattern`]: regex || prefixPattern(prefix) };
  return { [HEADER_ROUTE]: route.name, [key]: match.headerName, ...test };
}
