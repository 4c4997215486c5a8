// The objects that a scenario stands for.
import { type Kind, REPLICA_SET, ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import { POD_HASH, REVISION } from '../../../src/api/labels.ts';
import { isRecord } from '../../../src/api/merge-patch.ts';
import { controlledBy, type KubeObject } from '../../../src/api/objects.ts';
import { pauseMs } from '../../checker/manifest.ts';
import { kindOf } from '../../rig/api.ts';
import { NAME, NAMESPACE, routerObjects } from '../../simulation/router-objects.ts';
import type { Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';

const LABELS = { app: NAME };
const DEFAULT_DELAYS = { scaleDownDelaySeconds: 30, abortScaleDownDelaySeconds: 30 };

export const keyOf = ({ kind, metadata }: KubeObject) => `${kind}/${metadata.name}`;

export function object({ apiVersion, kind }: Omit<Kind, 'plural'>, name: string, spec: object): KubeObject {
  return { apiVersion, kind, metadata: { name }, spec };
}

export function templateOf(image: string, labels: object = LABELS) {
  return { metadata: { labels }, spec: { containers: [{ name: NAME, image }] } };
}

export function manifestsOf(scenario: Scenario, { namespace, pace }: Pick<Stage, 'namespace' | 'pace'>) {
  const { replicas, routers = [], services, objects = [] } = scenario;
  const canary: any = { ...scenario.canary };
  const others = [...objects] as KubeObject[];
  const lanes = canary.pingPong ? { stable: 'pong', canary: 'ping' } : { stable: 'stable', canary: 'canary' };

  if (services || (routers.length > 0 && !routers.includes('istio-subsets'))) {
    if (!canary.pingPong) Object.assign(canary, { stableService: lanes.stable, canaryService: lanes.canary });
    const spec = { selector: LABELS, ports: [{ port: 80 }], clusterIP: 'None' };
    others.push(object(SERVICE, lanes.stable, spec), object(SERVICE, lanes.canary, spec));
  }
  for (const router of routers) {
    const [config, ...manifests] = routerObjects(router, lanes, canary.trafficRouting?.maxTrafficWeight ?? 100);
    const local = JSON.parse(JSON.stringify(config).replaceAll(`"${NAMESPACE}"`, `"${namespace}"`));
    canary.trafficRouting = { ...local, ...canary.trafficRouting };
    others.push(...manifests.map((manifest) => manifest.object));
  }
  // A default can be shortened only by writing it out.
  const delays = pace < 1 && routers.length > 0 && !canary.dynamicStableScale ? DEFAULT_DELAYS : {};
  const strategy = { canary: { ...delays, ...canary } };
  const spec = { replicas, selector: { matchLabels: LABELS }, strategy, ...scenario.spec };
  return { rollout: object(ROLLOUT, NAME, atPace(spec, pace)), others };
}

/** The kinds of the objects that a scenario starts with. */
export function kindsOf(scenario: Scenario): Kind[] {
  const { rollout, others } = manifestsOf(scenario, { namespace: '', pace: 1 });
  return [...new Map([rollout, ...others].map((each) => [each.kind, kindOf(each)])).values()];
}

/** Shortens every length of time in part of a spec, to whole seconds. */
export function atPace(value: any, pace: number, key = ''): any {
  if (pace === 1) return value;
  if (Array.isArray(value)) return value.map((item) => atPace(item, pace));
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, atPace(v, pace, k)]));
  if (key === 'duration') return `${Math.ceil((pauseMs({ duration: value }) / 1000) * pace)}s`;
  return key.endsWith('Seconds') && value ? Math.ceil(value * pace) : value;
}

/** With no digest, and with the defaults that an API server fills in. */
export function inheritedReplicaSet(rollout: any, image: string, hash: string): KubeObject {
  const labels = { ...LABELS, [POD_HASH]: hash };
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
    ...object(REPLICA_SET, name, { replicas: rollout.spec.replicas, selector: { matchLabels: labels }, template }),
    metadata: { name, labels, annotations: { [REVISION]: '7' }, ownerReferences: [controlledBy(rollout)] },
  };
}

export function deployment(image: string, replicas: number): KubeObject {
  const spec = { replicas, selector: { matchLabels: LABELS }, template: templateOf(image) };
  return object({ apiVersion: 'apps/v1', kind: 'Deployment' }, 'legacy', spec);
}
