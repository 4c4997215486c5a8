import { DEPLOYMENT, POD_DISRUPTION_BUDGET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import type { KubeObject, PodTemplate } from '../../src/api/objects.ts';
import type { BlueGreen, Canary, Rollout, TrafficRouting } from '../checker/manifest.ts';
import { CONDITIONS, EVENTS } from '../checker/notifications.ts';
import type { BackendNames } from '../checker/routes.ts';
import { BY_SUBSET, type RouterName, type Setup, strategyOf } from './case.ts';
import { analysisBy, TEMPLATES } from './random-checks.ts';
import {
  HEADER_ROUTE,
  type Manifest,
  MIRROR_ROUTE,
  manifest,
  NAME,
  NAMESPACE,
  routerObjects,
} from './router-objects.ts';

export const WORKLOAD = 'legacy';
/** What the policies that have a selector ask for. */
export const BOUND_LABELS = { tier: 'production' };
const FIXED_BACKENDS: BackendNames = { stable: 'stable', canary: 'canary' };
const SELECTOR = { matchLabels: { app: NAME } };

const IN_PLACE = {
  workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: NAME, mode: 'InPlace' },
  ...{ replicas: undefined, selector: undefined, template: undefined, minReadySeconds: undefined },
  ...{ revisionHistoryLimit: undefined, progressDeadlineSeconds: undefined },
};

export function neighboursIn({ neighbours = 0 }: Setup): string[] {
  return Array.from({ length: neighbours }, (_, index) => `neighbour-${index + 1}`);
}

/** Another team's Rollout, in a namespace of the same name. */
export function neighbourOf(name: string): Rollout {
  const strategy = { canary: { steps: [{ setWeight: 100 }, { pause: {} }] } };
  const { object } = manifest(ROLLOUT, name, { replicas: 1, selector: SELECTOR, template: templateOf(name), strategy });
  return { ...object, metadata: { name, namespace: name } } as Rollout;
}

export function templateOf(image: string, { config }: Pick<Setup, 'config'> = {}): PodTemplate {
  const reads = config && {
    envFrom: [{ configMapRef: { name: 'settings' } }],
    env: [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'token', key: 'value' } } }],
  };
  const volumes = config && { volumes: [{ name: 'extras', configMap: { name: 'extras', optional: true } }] };
  const spec = { containers: [{ name: NAME, image, ...reads }], ...volumes };
  return { metadata: { labels: { app: NAME, tier: 'plain' } }, spec };
}

export function imageOf(template: PodTemplate | undefined): string {
  return template?.spec?.containers?.[0]?.image ?? '';
}

/** The Rollout at its first template. */
export function rolloutOf(setup: Setup): Rollout {
  const { workload, rollbackWindow } = setup;
  const history = setup.checks?.historyLimit;
  const own = { selector: SELECTOR, template: templateOf('v1', setup) };
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: WORKLOAD, scaleDown: workload?.scaleDown };
  const spec: Rollout['spec'] = {
    replicas: workload?.sizesRollout ? undefined : setup.replicas,
    ...(workload ? { workloadRef } : own),
    strategy: strategyOf(setup) === 'blue-green' ? { blueGreen: blueGreenIn(setup) } : { canary: canaryIn(setup) },
    rollbackWindow: rollbackWindow === undefined ? undefined : { revisions: rollbackWindow },
    analysis:
      history === undefined ? undefined : { successfulRunHistoryLimit: history, unsuccessfulRunHistoryLimit: history },
    guard: setup.guard,
    config: setup.config,
    minReadySeconds: setup.minReadySeconds,
    revisionHistoryLimit: setup.revisionHistoryLimit,
    progressDeadlineSeconds: setup.progressDeadlineSeconds,
    progressDeadlineAbort: setup.progressDeadlineAbort,
  };
  const { object } = manifest(ROLLOUT, NAME, asJson(setup.inPlace ? { ...spec, ...IN_PLACE } : spec));
  if (setup.policies) object.metadata.labels = BOUND_LABELS;
  if (setup.kstatus) object.metadata.annotations = { 'serin.dev/status-format': 'kstatus' };
  return (setup.notifications ? subscribed(object) : object) as Rollout;
}

/** Its recipient is named after its namespace. */
function subscribed(rollout: KubeObject): KubeObject {
  const keys = Object.keys({ ...CONDITIONS, ...EVENTS }).map(
    (each) => `notifications.argoproj.io/subscribe.${each}.slack`,
  );
  const annotations = Object.fromEntries(keys.map((key) => [key, NAMESPACE]));
  return {
    ...rollout,
    metadata: { ...rollout.metadata, annotations: { ...rollout.metadata.annotations, ...annotations } },
  };
}

/** The objects that the Rollout refers to under either strategy, and its disruption budget. */
export function objectsOf(setup: Setup): Manifest[] {
  const { routers, blueGreen, workload, maxTrafficWeight = 100 } = setup;
  const backends = [
    hasServices(setup) && canaryBackends(setup),
    setup.fixedServices && FIXED_BACKENDS,
    blueGreen && blueGreenBackends(setup),
  ];
  const services = new Set(backends.flatMap((each) => (each ? [each.stable, each.canary] : [])));
  const deployment = { replicas: workload?.replicas, selector: SELECTOR, template: templateOf('v1', setup) };
  return [
    ...[...services].map((name) => manifest(SERVICE, name, { selector: { app: NAME }, ports: [{ port: 80 }] })),
    ...routers
      .flatMap(
        (router) => routerObjects(router, canaryBackends(setup, router), maxTrafficWeight).slice(1) as Manifest[],
      )
      .map((each) => (setup.stableRule && each.kind.kind === 'HTTPRoute' ? withStableRule(each) : each)),
    ...(workload ? [manifest(DEPLOYMENT, WORKLOAD, deployment)] : []),
    ...(setup.checks ? TEMPLATES : []),
    ...(setup.budget ? [budgetOf(NAME, 1)] : []),
  ];
}

function withStableRule({ kind, object }: Manifest): Manifest {
  const spec = object.spec as { rules: object[] };
  const matches = [{ path: { type: 'PathPrefix', value: '/admin' } }];
  const rule = { matches, backendRefs: [{ name: FIXED_BACKENDS.stable, port: 80 }] };
  return manifest(kind, object.metadata.name, { ...spec, rules: [...spec.rules, rule] });
}

export function budgetOf(name: string, maxUnavailable: number): Manifest {
  return manifest(POD_DISRUPTION_BUDGET, name, { selector: SELECTOR, maxUnavailable });
}

function hasServices({ routers, services }: Setup): boolean {
  return routers.length > 0 ? !routers.some((each) => BY_SUBSET.includes(each)) : services === true;
}

function canaryBackends({ pingPong, fixedServices }: Setup, router?: RouterName): BackendNames {
  return pingPong && !(fixedServices && router === 'istio-hosts') ? { stable: 'pong', canary: 'ping' } : FIXED_BACKENDS;
}

function blueGreenBackends({ sameServices }: Setup): BackendNames {
  return sameServices ? { stable: 'stable', canary: 'canary' } : { stable: 'active', canary: 'preview' };
}

function canaryIn(setup: Setup): Canary {
  const { pingPong, maxTrafficWeight, settleSeconds, additions, checks } = setup;
  const routers = setup.routeDropped ? setup.routers.slice(0, -1) : setup.routers;
  const { tuning, steps } = setup.routeDropped && routers.length === 0 ? withoutRouting(setup) : setup;
  const background = analysisBy(checks?.background);
  const canary: Canary = {
    ...tuning,
    steps: setup.badStep ? [{ setWeight: -1 }, ...steps] : steps,
    analysis: background && { ...background, startingStep: checks?.startingStep },
    stableMetadata: additions?.stable,
    canaryMetadata: additions?.canary,
    antiAffinity: additions?.antiAffinity,
  };
  if (pingPong) canary.pingPong = { pingService: 'ping', pongService: 'pong' };
  if (pingPong ? setup.fixedServices : hasServices(setup))
    Object.assign(canary, { stableService: FIXED_BACKENDS.stable, canaryService: FIXED_BACKENDS.canary });
  const managedRoutes = [{ name: HEADER_ROUTE }, { name: MIRROR_ROUTE }];
  const shared: TrafficRouting = { maxTrafficWeight, settleSeconds, managedRoutes };
  for (const router of routers) {
    const [config] = routerObjects(router, canaryBackends(setup, router), maxTrafficWeight ?? 100);
    const plugins = config.plugins && { plugins: { ...canary.trafficRouting?.plugins, ...config.plugins } };
    canary.trafficRouting = { ...shared, ...canary.trafficRouting, ...config, ...plugins };
  }
  return canary;
}

/** What a basic canary can keep of a routed one's settings. */
function withoutRouting({ tuning: { maxSurge, maxUnavailable }, steps }: Setup): Pick<Setup, 'tuning' | 'steps'> {
  const kept = steps.filter((step) => !(step.setHeaderRoute ?? step.setMirrorRoute ?? step.experiment));
  return { tuning: { maxSurge, maxUnavailable }, steps: kept };
}

function blueGreenIn(setup: Setup): BlueGreen {
  const { blueGreen, preview, additions, checks } = setup;
  const backends = blueGreenBackends(setup);
  return {
    ...blueGreen,
    activeService: setup.badStep ? undefined : backends.stable,
    previewService: preview ? backends.canary : undefined,
    prePromotionAnalysis: analysisBy(checks?.prePromotion),
    postPromotionAnalysis: analysisBy(checks?.postPromotion),
    activeMetadata: additions?.stable,
    previewMetadata: additions?.canary,
    antiAffinity: additions?.antiAffinity,
  };
}

/** Drops undefined fields, as the trip to an API server does. */
export function asJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

export function asBackedUp({ metadata: { name, namespace, labels, annotations }, ...rest }: KubeObject): KubeObject {
  return asJson({ ...rest, metadata: { name, namespace, labels, annotations }, status: undefined });
}
