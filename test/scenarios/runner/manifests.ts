// The objects that a scenario stands for.

import {
  ANALYSIS_RUN,
  CLUSTER_ANALYSIS_TEMPLATE,
  CONFIG_MAP,
  DEPLOYMENT,
  EXPERIMENT,
  type Kind,
  NODE,
  POD,
  POD_TEMPLATE,
  REPLICA_SET,
  ROLLOUT,
  SERVICE,
} from '../../../src/api/kinds.ts';
import { POD_HASH, REVISION } from '../../../src/api/labels.ts';
import { isRecord } from '../../../src/api/merge-patch.ts';
import type { ConfigObject, KubeObject } from '../../../src/api/objects.ts';
import type { Rollout } from '../../../src/api/rollout.ts';
import { TRAFFIC_SPLIT } from '../../../src/routers/built-in/smi.ts';
import { pauseMs } from '../../checker/manifest.ts';
import { kindOf } from '../../rig/api.ts';
import { BY_SUBSET } from '../../simulation/case.ts';
import { NAME, NAMESPACE, routerObjects } from '../../simulation/router-objects.ts';
import { METRICS_URL } from './metrics.ts';
import type { Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';

const LABELS = { app: NAME };
const DEPLOYMENT_FIELDS = ['replicas', 'selector', 'template', 'minReadySeconds'];
/** A default can be shortened only by writing it out. */
const DEFAULT_DELAYS = { scaleDownDelaySeconds: 30, abortScaleDownDelaySeconds: 30 };

export const keyOf = ({ kind, metadata }: KubeObject) => `${kind}/${metadata.name}`;

export function object({ apiVersion, kind }: Omit<Kind, 'plural'>, name: string, spec: object): KubeObject {
  return { apiVersion, kind, metadata: { name }, spec };
}

export function templateOf(image: string, labels: object = LABELS) {
  return { metadata: { labels }, spec: { containers: [{ name: NAME, image }] } };
}

export function configuredTemplateOf(image: string) {
  const containers = [{ name: NAME, image, envFrom: [{ configMapRef: { name: 'settings' } }] }];
  return { metadata: { labels: LABELS }, spec: { containers } };
}

export function settingsAt(version: string): ConfigObject {
  const metadata = { name: 'settings', labels: { 'app.kubernetes.io/managed-by': 'Helm' } };
  return { apiVersion: CONFIG_MAP.apiVersion, kind: CONFIG_MAP.kind, metadata, data: { version } };
}

export const service = (name: string) =>
  object(SERVICE, name, { selector: LABELS, ports: [{ port: 80 }], clusterIP: 'None' });

type Place = Pick<Stage, 'namespace' | 'pace'> & Partial<Pick<Stage, 'metrics'>>;

export function manifestsOf(scenario: Scenario, place: Place) {
  const { replicas, labels, objects = [] } = scenario;
  const { strategy, others } = scenario.blueGreen ? blueGreenOf(scenario, place) : canaryOf(scenario, place);
  const spec = atPace({ replicas, selector: { matchLabels: LABELS }, strategy, ...scenario.spec }, place.pace);
  const own = { ...object(ROLLOUT, NAME, spec), metadata: { name: NAME, labels } };
  const { rollout, deployment } = scenario.inPlace
    ? inPlace(scenario, own, place)
    : { rollout: own, deployment: undefined };
  const paced = (objects as KubeObject[]).map((each) => (isTemplate(each) ? atPace(each, place.pace) : each));
  const settings = scenario.readsConfig ? [settingsAt('v1')] : [];
  const json = JSON.stringify({ rollout, deployment, others: [...settings, ...paced, ...others] });
  return JSON.parse(json.replaceAll(METRICS_URL, place.metrics?.url ?? '')) as {
    rollout: Rollout;
    deployment?: KubeObject;
    others: KubeObject[];
  };
}

function inPlace({ inPlace = {}, canary }: Scenario, own: KubeObject, { pace }: Place) {
  const [spec, rest] = splitSpec(own.spec as object);
  // A dynamic canary that sets no maxSurge has no cap, and in place it has the Deployment's.
  const strategy = canary?.dynamicStableScale ? { rollingUpdate: { maxSurge: '100%' } } : undefined;
  const annotations = {
    'serin.dev/canary': annotationAt(inPlace.annotation, pace),
    'meta.helm.sh/release-name': inPlace.helm && NAME,
  };
  const workloadRef = { apiVersion: DEPLOYMENT.apiVersion, kind: DEPLOYMENT.kind, name: NAME, mode: 'InPlace' };
  const deployment = object(DEPLOYMENT, NAME, { ...spec, strategy, ...atPace(inPlace.spec, pace) });
  return {
    rollout: { ...own, spec: { ...rest, workloadRef } },
    deployment: { ...deployment, metadata: { ...own.metadata, annotations } },
  };
}

/** The fields that are a Deployment's in place, and the others. */
export function splitSpec(spec: object): [object, object] {
  const part = (wanted: boolean) =>
    Object.fromEntries(Object.entries(spec).filter(([key]) => DEPLOYMENT_FIELDS.includes(key) === wanted));
  return [part(true), part(false)];
}

export function annotationAt<T extends string | null | undefined>(text: T, pace: number): T {
  return (text?.replace(/(\d+)s\b/g, (_, seconds) => `${Math.ceil(seconds * pace)}s`) ?? text) as T;
}

function blueGreenOf(scenario: Scenario, { pace }: Place) {
  const services = { activeService: 'active', previewService: 'preview' };
  const blueGreen = { ...services, ...(pace < 1 && DEFAULT_DELAYS), ...scenario.blueGreen };
  return { strategy: { blueGreen }, others: Object.values(services).map(service) };
}

function canaryOf(scenario: Scenario, { namespace, pace }: Place) {
  const { routers = [], services } = scenario;
  const canary: any = { ...scenario.canary };
  const others: KubeObject[] = [];
  const backends = canary.pingPong ? { stable: 'pong', canary: 'ping' } : { stable: 'stable', canary: 'canary' };

  if (services || (routers.length > 0 && !routers.some((each) => BY_SUBSET.includes(each)))) {
    if (!canary.pingPong) Object.assign(canary, { stableService: backends.stable, canaryService: backends.canary });
    others.push(service(backends.stable), service(backends.canary));
  }
  for (const router of routers) {
    const [config, ...manifests] = routerObjects(router, backends, canary.trafficRouting?.maxTrafficWeight ?? 100);
    const local = JSON.parse(JSON.stringify(config).replaceAll(`"${NAMESPACE}"`, `"${namespace}"`));
    canary.trafficRouting = { ...local, ...canary.trafficRouting };
    others.push(...manifests.map((manifest) => manifest.object));
  }
  const delays = pace < 1 && canary.trafficRouting && !canary.dynamicStableScale ? DEFAULT_DELAYS : {};
  return { strategy: { canary: { ...delays, ...canary } }, others };
}

export const isNamespaced = ({ kind }: KubeObject) => kind !== CLUSTER_ANALYSIS_TEMPLATE.kind && kind !== NODE.kind;
const isTemplate = ({ kind }: KubeObject) => kind.endsWith('AnalysisTemplate');

export const hasChecks = ({ objects = [] }: Scenario) => (objects as KubeObject[]).some(isTemplate);

/** The kinds whose changes make up a scenario's history, events aside. */
export function kindsOf(scenario: Scenario): Kind[] {
  const { rollout, others } = manifestsOf(scenario, { namespace: '', pace: 1 });
  const hasExperiment = scenario.canary?.steps?.some((step: any) => step.experiment);
  const kinds = [
    REPLICA_SET,
    ...(scenario.inPlace ? [DEPLOYMENT] : []),
    ...(scenario.watchPods ? [POD] : []),
    ...(hasChecks(scenario) || hasExperiment ? [ANALYSIS_RUN, EXPERIMENT, SERVICE] : []),
    ...(scenario.routers?.includes('smi') ? [TRAFFIC_SPLIT] : []),
    ...[rollout, ...others].filter(isNamespaced).map(kindOf),
  ];
  return [...new Map(kinds.map((each) => [each.kind, each])).values()];
}

/** Shortens every length of time in part of a spec, to whole seconds. */
export function atPace(value: any, pace: number, key = ''): any {
  if (pace === 1) return value;
  if (Array.isArray(value)) return value.map((item) => atPace(item, pace));
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, atPace(v, pace, k)]));
  if (key === 'duration' || key === 'interval') return `${Math.ceil((pauseMs({ duration: value }) / 1000) * pace)}s`;
  return key.endsWith('Seconds') && value ? Math.ceil(value * pace) : value;
}

/** As another controller leaves one: with no owner or digest, and with the defaults that an API server fills in. */
export function orphan(image: string, hash: string, replicas: number, podLabels = LABELS): KubeObject {
  const labels = { ...podLabels, [POD_HASH]: hash };
  const container = {
    name: NAME,
    image,
    imagePullPolicy: 'Always',
    resources: {},
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
  };
  const pod = {
    containers: [container],
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  };
  const template = { metadata: { labels, creationTimestamp: null }, spec: pod };
  const name = `${NAME}-${hash}`;
  return {
    ...object(REPLICA_SET, name, { replicas, selector: { matchLabels: labels }, template }),
    metadata: { name, labels, annotations: { [REVISION]: '7' } },
  };
}

/** Workloads named `legacy`, which run v1 under the Rollout's labels. */
const legacy = (kind: Kind) => (replicas: number) =>
  object(kind, 'legacy', { replicas, selector: { matchLabels: LABELS }, template: templateOf('v1') });
export const deployment = legacy(DEPLOYMENT);
export const replicaSet = legacy(REPLICA_SET);
export const podTemplate = {
  apiVersion: POD_TEMPLATE.apiVersion,
  kind: POD_TEMPLATE.kind,
  metadata: { name: 'legacy' },
  template: templateOf('v1'),
};
