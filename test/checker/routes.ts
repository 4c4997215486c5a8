// Reads each router's objects as its data plane would.
import type { KubeObject } from '../../src/api/objects.ts';
import type { TrafficRouting } from './manifest.ts';

/** The two backends that lead to the Rollout's pods, each named by its Service or its Istio subset. */
export interface BackendNames {
  stable: string;
  canary: string;
}

/** One rule that divides live requests between the stable and canary backends. */
export interface Split {
  stable: number;
  canary: number;
  /** The weight of all other backends, and of each. */
  others: number;
  backends: BackendRef[];
}

export interface Routes {
  splits: Split[];
  /** The backends that get a header route or a mirror, once for each. */
  taps: (keyof BackendNames)[];
}

interface BackendRef {
  name: string | undefined;
  weight: number;
}

interface Rule {
  backends: BackendRef[];
  byHeader?: boolean;
  mirrors?: (string | undefined)[];
}

export const ROUTER_KINDS: ReadonlySet<string> = new Set([
  'HTTPRoute',
  'GRPCRoute',
  'TCPRoute',
  'TLSRoute',
  'VirtualService',
  'Ingress',
  'TraefikService',
  'TrafficSplit',
  'Mapping',
  'ApisixRoute',
  'Route',
  'HTTPProxy',
  'ServiceSplitter',
]);

export function readRoutes(object: KubeObject, config: TrafficRouting, names: BackendNames): Routes {
  const routes: Routes = { splits: [], taps: [] };
  for (const { backends, byHeader, mirrors = [] } of rulesOf(object, config, names)) {
    const listed = backends.map(({ name }) => name);
    const tapped = byHeader ? [...listed, ...mirrors] : mirrors;
    if (tapped.includes(names.canary)) routes.taps.push('canary');
    else if (tapped.includes(names.stable)) routes.taps.push('stable');
    if (byHeader || !listed.includes(names.stable) || !listed.includes(names.canary)) continue;
    const split = { stable: 0, canary: 0, others: 0, backends };
    for (const { name, weight } of backends) {
      split[name === names.stable ? 'stable' : name === names.canary ? 'canary' : 'others'] += weight;
    }
    routes.splits.push(split);
  }
  return routes;
}

/** Whether a rule sends its requests to the stable backend whatever the weights are, beside one that divides them. */
export function leadsOnlyToStable(object: KubeObject, config: TrafficRouting, names: BackendNames): boolean {
  // A VirtualService's other routes count too.
  const everyRoute = { ...config.istio, virtualService: { name: object.metadata.name } };
  const isManaged = ({ byHeader, mirrors }: Rule): boolean =>
    (byHeader === true && config.managedRoutes !== undefined) || (mirrors?.includes(names.canary) ?? false);
  const isStableOnly = (rule: Rule): boolean => {
    const listed = rule.backends.map(({ name }) => name);
    return !isManaged(rule) && listed.includes(names.stable) && !listed.includes(names.canary);
  };
  return (
    rulesOf(object, { ...config, istio: everyRoute }, names).some(isStableOnly) &&
    readRoutes(object, config, names).splits.length > 0
  );
}

/** With a selector, or with no names, any route may be meant. */
function namesGatewayRoute({ plugins = {} }: TrafficRouting, { metadata }: KubeObject): boolean {
  const settings = plugins['argoproj-labs/gatewayAPI'];
  if (!settings) return false;
  const named = Object.entries(settings).filter(([key]) => /^(http|grpc|tcp|tls)Route/.test(key));
  const names = named.flatMap(([, value]) => value).map((each) => (typeof each === 'string' ? each : each?.name));
  return names.length === 0 || names.includes(undefined) || names.includes(metadata.name);
}

function rulesOf(object: KubeObject, config: TrafficRouting, names: BackendNames): Rule[] {
  switch (object.kind) {
    case 'HTTPRoute':
    case 'GRPCRoute':
    case 'TCPRoute':
    case 'TLSRoute':
      return namesGatewayRoute(config, object) ? gatewayRules(object) : [];
    case 'VirtualService':
      return istioRules(object, config);
    case 'Ingress':
      return [...nginxRules(object, config, names), ...albRules(object, config)];
    case 'TraefikService':
      return config.traefik?.weightedTraefikServiceName === object.metadata.name ? traefikRules(object) : [];
    case 'TrafficSplit':
      return config.smi ? smiRules(object) : [];
    case 'Mapping':
      return config.ambassador ? mappingRules(object, names) : [];
    case 'ApisixRoute':
      return config.apisix ? apisixRules(object).filter(({ byHeader }) => byHeader || !isApart(object, config)) : [];
    case 'Route':
      return config.plugins?.['argoproj-labs/openshift'] ? openshiftRules(object, names) : [];
    case 'HTTPProxy':
      return config.plugins?.['argoproj-labs/contour'] ? contourRules(object) : [];
    case 'ServiceSplitter':
      return consulOf(config)?.serviceName === object.metadata.name ? consulRules(object) : [];
    default:
      return [];
  }
}

interface NamedBackend {
  name: string;
  weight?: number;
}

function withDefaultWeight(backends: NamedBackend[] = []): BackendRef[] {
  return backends.map(({ name, weight = 1 }) => ({ name, weight }));
}

interface GatewayRule {
  backendRefs?: NamedBackend[];
  matches?: { headers?: unknown[] }[];
  filters?: { requestMirror?: { backendRef: { name: string } } }[];
}

function gatewayRules({ spec }: KubeObject): Rule[] {
  return ((spec as { rules?: GatewayRule[] }).rules ?? []).map(({ backendRefs, matches, filters }) => ({
    backends: withDefaultWeight(backendRefs),
    byHeader: backendRefs?.length === 1 && matches?.some(({ headers }) => headers?.length),
    mirrors: filters?.map(({ requestMirror }) => requestMirror?.backendRef.name),
  }));
}

function traefikRules({ spec }: KubeObject): Rule[] {
  return [{ backends: withDefaultWeight((spec as { weighted?: { services?: NamedBackend[] } }).weighted?.services) }];
}

interface Destination {
  host: string;
  subset?: string;
}

interface IstioRoute {
  name?: string;
  route?: { destination: Destination; weight?: number }[];
  mirror?: Destination;
}

function istioRules({ metadata, spec }: KubeObject, { istio, managedRoutes = [] }: TrafficRouting): Rule[] {
  const listed = [istio?.virtualService, ...(istio?.virtualServices ?? [])];
  const ref = listed.find((each) => each?.name === metadata.name || each?.name.startsWith(`${metadata.name}.`));
  if (!ref) return [];
  const { http = [], tls = [], tcp = [] } = spec as Partial<Record<'http' | 'tls' | 'tcp', IstioRoute[]>>;
  const isManaged = (name?: string): boolean => managedRoutes.some((managed) => managed.name === name);
  const nameOf = ({ host, subset }: Destination): string | undefined =>
    (istio?.destinationRule && subset) || host.split('.')[0];
  const owned = http.filter(({ name }) => !ref.routes?.length || ref.routes.includes(name ?? '') || isManaged(name));
  return [...owned, ...tls, ...tcp].map(({ name, route = [], mirror }) => ({
    backends: route.map(({ destination, weight = 0 }) => ({ name: nameOf(destination), weight })),
    byHeader: isManaged(name) && !mirror,
    mirrors: mirror && [nameOf(mirror)],
  }));
}

interface IngressSpec {
  rules?: { http?: { paths?: { backend: { service?: { name: string } } }[] } }[];
}

function nginxRules({ metadata, spec }: KubeObject, { nginx }: TrafficRouting, names: BackendNames): Rule[] {
  const prefix = nginx?.annotationPrefix ?? 'nginx.ingress.kubernetes.io';
  const read = (name: string): string | undefined => metadata.annotations?.[`${prefix}/${name}`];
  if (!nginx || read('canary') !== 'true') return [];
  const paths = ((spec as IngressSpec).rules ?? []).flatMap(({ http }) => http?.paths ?? []);
  const name = paths[0]?.backend.service?.name;
  const weight = Number(read('canary-weight') ?? 0);
  const rest = Number(read('canary-weight-total') ?? 100) - weight;
  const canary = { name, weight };
  const split = { backends: [canary, { name: name === names.stable ? names.canary : names.stable, weight: rest }] };
  // A header that the manifest sets for good is the user's own route, not a step's.
  const header = read('canary-by-header');
  const byHeader = header !== undefined && header !== nginx.additionalIngressAnnotations?.['canary-by-header'];
  return byHeader ? [split, { backends: [canary], byHeader }] : [split];
}

interface AlbAction {
  ForwardConfig?: { TargetGroups?: { ServiceName?: string; Weight?: number }[] };
}

function albRules({ metadata }: KubeObject, { alb, managedRoutes = [] }: TrafficRouting): Rule[] {
  if (!alb) return [];
  const prefix = `${alb.annotationPrefix ?? 'alb.ingress.kubernetes.io'}/actions.`;
  const actions = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(prefix));
  return actions.map(([key, json]) => {
    const groups = (JSON.parse(json) as AlbAction).ForwardConfig?.TargetGroups ?? [];
    return {
      backends: groups.map(({ ServiceName, Weight = 0 }) => ({ name: ServiceName, weight: Weight })),
      byHeader: managedRoutes.some(({ name }) => key === prefix + name),
    };
  });
}

function smiRules({ spec }: KubeObject): Rule[] {
  const { backends } = spec as { backends: { service: string; weight: number | string }[] };
  return [{ backends: backends.map(({ service, weight }) => ({ name: service, weight: Number(weight) })) }];
}

/** The stable Mapping has no weight, and takes what the canary's leaves. Two without one halve the requests. */
function mappingRules({ spec }: KubeObject, { stable, canary }: BackendNames): Rule[] {
  const { service, weight = 50 } = spec as { service: string; weight?: number };
  if (service.split('//').at(-1)?.split(/[.:]/)[0] !== canary) return [];
  const rest = { name: stable, weight: 100 - weight };
  return [{ backends: [{ name: canary, weight }, rest] }];
}

interface ApisixRule {
  match: { exprs?: { subject: { scope: string }; op?: string; value?: string }[] };
  backends?: { serviceName: string; weight?: number }[];
}

/** It can hold header routes, but is not where the Rollout's traffic is divided. */
export function isApart({ kind, metadata }: KubeObject, config: TrafficRouting): boolean {
  return kind === 'ApisixRoute' && metadata.name !== config.apisix?.route?.name;
}

/** A pattern that asks for a word's boundary and against it takes no requests. */
function canMatch({ match: { exprs = [] } }: ApisixRule): boolean {
  return !exprs.some(({ op, value }) => op === 'RegexMatch' && value === '\\b\\B');
}

function apisixRules({ spec }: KubeObject): Rule[] {
  return (spec as { http: ApisixRule[] }).http.filter(canMatch).map(({ match, backends = [] }) => ({
    backends: backends.map(({ serviceName, weight = 100 }) => ({ name: serviceName, weight })),
    byHeader: backends.length === 1 && match.exprs?.some(({ subject }) => subject.scope === 'Header'),
  }));
}

/** A Route need not list the canary until that has weight. */
function openshiftRules({ spec }: KubeObject, { canary }: BackendNames): Rule[] {
  const { to, alternateBackends = [] } = spec as { to: NamedBackend; alternateBackends?: NamedBackend[] };
  const listed = [to, ...alternateBackends].map(({ name, weight = 100 }) => ({ name, weight }));
  return [{ backends: [...listed, { name: canary, weight: 0 }] }];
}

/** Services of which none has a weight share the requests evenly. */
function contourRules({ spec }: KubeObject): Rule[] {
  const { routes = [] } = spec as { routes?: { services?: (NamedBackend & { mirror?: boolean })[] }[] };
  return routes.map(({ services = [] }) => {
    const serving = services.filter(({ mirror }) => !mirror);
    const isEven = serving.every(({ weight }) => !weight);
    return { backends: serving.map(({ name, weight = 0 }) => ({ name, weight: isEven ? 1 : weight })) };
  });
}

export function consulOf(
  config: TrafficRouting | undefined,
): { serviceName: string; stableSubsetName: string; canarySubsetName: string } | undefined {
  return config?.plugins?.['hashicorp/consul'] as ReturnType<typeof consulOf>;
}

function consulRules({ spec }: KubeObject): Rule[] {
  const { splits = [] } = spec as { splits?: { serviceSubset?: string; weight?: number }[] };
  return [{ backends: splits.map(({ serviceSubset, weight = 0 }) => ({ name: serviceSubset, weight })) }];
}

interface RouteStatus {
  conditions?: { type: string; status?: string; observedGeneration?: number }[];
  parents?: { conditions?: { type: string; status?: string; observedGeneration?: number }[] }[];
}

/** The newest generation that every gateway says it has taken. Undefined where the router does not say. */
export function confirmedGeneration({ status }: KubeObject): number | undefined {
  const valid = (status as RouteStatus | undefined)?.conditions?.find(({ type }) => type === 'Valid');
  if (valid) return valid.status === 'False' ? 0 : valid.observedGeneration;
  const generations = ((status as RouteStatus | undefined)?.parents ?? []).flatMap(({ conditions }) => {
    const accepted = conditions?.find(({ type }) => type === 'Accepted');
    // A gateway that rejects a route may be running any earlier version of it.
    return accepted?.status === 'False' ? 0 : (accepted?.observedGeneration ?? []);
  });
  return generations.length > 0 ? Math.min(...generations) : undefined;
}
