// The workload: what each Rollout of a fleet looks like, and what is to happen to it.
import { type Ref, ROLLOUT } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';

export interface Fleet {
  kind: 'basic' | 'routed';
  rollouts: number;
  namespaces: number;
  /** Of the Rollouts that are neither updated nor aborted. */
  replicasAtRest: number;
  /** How many each Rollout has beside its stable's. */
  oldReplicaSets: number;
}

export type Role = 'updated' | 'aborted' | 'resting';

export interface App {
  name: string;
  namespace: string;
  role: Role;
}

export const REPLICAS = 4;
export const OLD_REVISIONS = 9;
export const POD_START_MS = 300;
export const ANALYSIS = { templates: [{ templateName: 'success-rate', clusterScope: true }] };
const VARIABLES = 20;
const PAUSE = { pause: { duration: '1s' } };

/** Of every hundred, ten are updated and one is aborted. Each role is spread over the namespaces. */
export function appsOf({ rollouts, namespaces }: Fleet): App[] {
  const updated = Math.ceil(rollouts / 10);
  const busy = updated + Math.ceil(rollouts / 100);
  return Array.from({ length: rollouts }, (_, index) => ({
    name: `app-${String(index).padStart(5, '0')}`,
    namespace: `team-${index % namespaces}`,
    role: index < updated ? 'updated' : index < busy ? 'aborted' : 'resting',
  }));
}

/** The name of everything that belongs to an app begins with the app's. */
export function appNameIn(objectName: string): string | undefined {
  return /^app-\d+/.exec(objectName)?.[0];
}

export function refOf({ namespace, name }: App): Ref {
  return { kind: ROLLOUT, namespace, name };
}

export function templateOf({ name, role }: App, revision: number): object {
  const env = Array.from({ length: VARIABLES }, (_, index) => ({
    name: `SETTING_${index}`,
    value: `value-${index}-of-${name}`,
  }));
  const container = { name: 'web', image: `registry.example/${name}:${revision}`, env };
  return { metadata: { labels: { app: name, role } }, spec: { containers: [container] } };
}

export function rolloutOf(app: App, revision: number, spec: object): KubeObject {
  const selector = { matchLabels: { app: app.name } };
  return object(app, ROLLOUT.apiVersion, 'Rollout', app.name, {
    selector,
    template: templateOf(app, revision),
    ...spec,
  });
}

export function specOf({ kind, replicasAtRest }: Fleet, { name, role }: App): object {
  const routed = kind === 'routed';
  const analysis = routed ? [{ analysis: ANALYSIS }] : [];
  const steps =
    role === 'aborted'
      ? [{ setWeight: 50 }, { pause: {} }]
      : [{ setWeight: 25 }, PAUSE, ...analysis, { setWeight: 50 }, PAUSE];
  const routing = {
    stableService: `${name}-stable`,
    canaryService: `${name}-canary`,
    trafficRouting: { nginx: { stableIngress: name } },
    // The shortest that both allow: at 0 an aborted canary is never scaled down.
    scaleDownDelaySeconds: 1,
    abortScaleDownDelaySeconds: 1,
  };
  const replicas = role === 'resting' ? replicasAtRest : REPLICAS;
  return { replicas, strategy: { canary: { steps, ...(routed && routing) } } };
}

/** The Services and the Ingress of a routed Rollout. */
export function routeOf(app: App): KubeObject[] {
  const { name } = app;
  const service = (backend: string): KubeObject =>
    object(app, 'v1', 'Service', `${name}-${backend}`, { selector: { app: name }, ports: [{ port: 80 }] });
  const backend = { service: { name: `${name}-stable`, port: { number: 80 } } };
  const rules = [{ host: `${name}.example`, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
  const ingress = object(app, 'networking.k8s.io/v1', 'Ingress', name, { ingressClassName: 'nginx', rules });
  return [service('stable'), service('canary'), ingress];
}

function object({ namespace, role }: App, apiVersion: string, kind: string, name: string, spec: object): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace, labels: { role } }, spec } as KubeObject;
}
