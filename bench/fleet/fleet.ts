// The workload: what each Rollout of a fleet looks like, and what is to happen to it.
import { DEPLOYMENT, type Ref, ROLLOUT } from '../../src/api/kinds.ts';
import { CANARY } from '../../src/api/labels.ts';
import type { KubeObject } from '../../src/api/objects.ts';

export const FLEET_KINDS = ['basic', 'routed', 'in-place'] as const;

export interface Fleet {
  kind: (typeof FLEET_KINDS)[number];
  rollouts: number;
  namespaces: number;
  /** Of the Rollouts that are neither updated nor aborted. */
  replicasAtRest: number;
  /** How many each Rollout has beside its stable's. */
  oldReplicaSets: number;
}

/** One that is `aborted` is so during the updates, and one that is `waiting` while no controller runs. */
export const ROLES = ['updated', 'aborted', 'waiting', 'resting'] as const;
export type Role = (typeof ROLES)[number];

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
/** More would only wait for the request budget, and a round would take longer than ten minutes. */
const MOST_UPDATED = 100;
const WAITING = 3;

/** A tenth are updated, and a tenth as many aborted. Each role is spread over the namespaces. */
export function appsOf({ rollouts, namespaces }: Fleet): App[] {
  const updated = Math.min(Math.ceil(rollouts / 10), MOST_UPDATED);
  const busy = updated + Math.ceil(updated / 10);
  // A controller that starts works through the namespaces in order, so these are early, half way and late.
  const waiting = Array.from({ length: WAITING }, (_, nth) => {
    const namespace = Math.floor(((nth + 0.5) * namespaces) / WAITING);
    return (Math.ceil(busy / namespaces) + nth) * namespaces + namespace;
  });
  const roleOf = (index: number): Role =>
    index < updated ? 'updated' : index < busy ? 'aborted' : waiting.includes(index) ? 'waiting' : 'resting';
  return Array.from({ length: rollouts }, (_, index) => appAt(index, index % namespaces, roleOf(index)));
}

/** All names have one length, so that an app's stored bytes can be copied for another. */
export function appAt(index: number, namespace: number, role: Role): App {
  const [name, team] = [String(index).padStart(5, '0'), String(namespace).padStart(4, '0')];
  return { name: `app-${name}`, namespace: `team-${team}`, role };
}

/** The name of everything that belongs to an app begins with the app's. */
export function appNameIn(objectName: string): string | undefined {
  return /^app-\d+/.exec(objectName)?.[0];
}

/** Whether it is paused in an update when the fleet is saved. */
export function isPaused({ role }: App): boolean {
  return role === 'aborted' || role === 'waiting';
}

export function restingRevisionOf({ oldReplicaSets }: Fleet): number {
  return oldReplicaSets + 1;
}

export function refOf({ namespace, name }: App): Ref {
  return { kind: ROLLOUT, namespace, name };
}

/** The object that has the pod template. */
export function workloadRefOf({ kind }: Fleet, app: App): Ref {
  return { ...refOf(app), kind: kind === 'in-place' ? DEPLOYMENT : ROLLOUT };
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
  return object(app, ROLLOUT.apiVersion, ROLLOUT.kind, app.name, { ...podsOf(app, revision), ...spec });
}

/** The app's Rollout or Deployment. With `isQuick`, it has no step to wait for. */
export function workloadOf(fleet: Fleet, app: App, revision: number, isQuick: boolean): KubeObject {
  const replicas = app.role === 'resting' ? fleet.replicasAtRest : REPLICAS;
  if (fleet.kind !== 'in-place')
    return rolloutOf(app, revision, { replicas, strategy: { canary: canaryOf(fleet, app, isQuick) } });
  const steps = isQuick ? '50% 0s' : isPaused(app) ? '50% manual' : '25% 1s, 50% 1s';
  const spec = { replicas, ...podsOf(app, revision) };
  const deployment = object(app, DEPLOYMENT.apiVersion, DEPLOYMENT.kind, app.name, spec);
  return { ...deployment, metadata: { ...deployment.metadata, annotations: { [CANARY]: steps } } };
}

function podsOf(app: App, revision: number): object {
  return { selector: { matchLabels: { app: app.name } }, template: templateOf(app, revision) };
}

function canaryOf({ kind }: Fleet, app: App, isQuick: boolean): object {
  const { name } = app;
  const routed = kind === 'routed';
  const analysis = routed ? [{ analysis: ANALYSIS }] : [];
  const steps = isPaused(app)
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
  return { ...(!isQuick && { steps }), ...(routed && routing) };
}

/** The Services and the Ingress of a routed Rollout. The Services are headless, so their copies need no addresses. */
export function routeOf(app: App): KubeObject[] {
  const { name } = app;
  const spec = { clusterIP: 'None', selector: { app: name }, ports: [{ port: 80 }] };
  const service = (backend: string): KubeObject => object(app, 'v1', 'Service', `${name}-${backend}`, spec);
  const backend = { service: { name: `${name}-stable`, port: { number: 80 } } };
  const rules = [{ host: `${name}.example`, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
  const ingress = object(app, 'networking.k8s.io/v1', 'Ingress', name, { ingressClassName: 'nginx', rules });
  return [service('stable'), service('canary'), ingress];
}

function object({ namespace, role }: App, apiVersion: string, kind: string, name: string, spec: object): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace, labels: { role } }, spec } as KubeObject;
}
