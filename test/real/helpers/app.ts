import { DEPLOYMENT, REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import { POD, type Rig, waitFor } from '../../rig/index.ts';
import { ROUTES, type Route } from './routes.ts';

export interface AppOptions {
  replicas: number;
  /** Each is followed by an indefinite pause. */
  weights: number[];
  /** Without one, a basic canary. */
  route?: Route;
  canary?: object;
  /** Replaces these fields of the Rollout's spec. */
  spec?: object;
  settleSeconds?: number;
  /** How long a deleted pod keeps serving. Default: not at all. */
  preStopSeconds?: number;
  /** The pods are those of a Deployment `web`, which the Rollout releases in place. */
  inPlace?: boolean;
}

const WAIT = { timeoutMs: 120_000, intervalMs: 400 };

/** A Rollout named `web` in a namespace of its own, driven as Argo Rollouts' kubectl plugin drives one. */
export class App {
  readonly namespace: string;
  readonly host: string;
  readonly options: AppOptions;
  readonly #rig: Rig;
  /** The kind of the object that has the pod template. */
  #templateIn = ROLLOUT;

  /** Creates it with the image `v1`, and does not wait. */
  static async create(rig: Rig, options: AppOptions): Promise<App> {
    const app = await App.withoutRollout(rig, options);
    await app.createRollout();
    return app;
  }

  /** Creates only its namespace and its Services. */
  static async withoutRollout(rig: Rig, options: AppOptions): Promise<App> {
    const app = await App.unapplied(rig, options);
    await rig.cluster.apply(app.namespace, service('stable'), service('canary'));
    return app;
  }

  /** Creates only its namespace, for a tool to apply its `manifests` to. */
  static async unapplied(rig: Rig, options: AppOptions): Promise<App> {
    return new App(rig, await rig.namespace(), options);
  }

  /** Creates it and its route, and waits until `v1` is running. */
  static async deploy(rig: Rig, options: AppOptions): Promise<App> {
    const app = await App.create(rig, options);
    await app.createRoute();
    await app.restsOn('v1');
    return app;
  }

  private constructor(rig: Rig, namespace: string, options: AppOptions) {
    this.#rig = rig;
    this.namespace = namespace;
    this.host = `${namespace}.test`;
    this.options = options;
    if (options.inPlace) this.#templateIn = DEPLOYMENT;
  }

  get ref() {
    return { kind: ROLLOUT, namespace: this.namespace, name: 'web' };
  }

  /** The object that has `spec.replicas`. */
  get scaled() {
    return { ...this.ref, kind: this.options.inPlace ? DEPLOYMENT : ROLLOUT };
  }

  async replicas(): Promise<number> {
    return (await this.#rig.cluster.get<any>(this.scaled)).spec.replicas;
  }

  createRollout() {
    const rollout = this.#manifest();
    return this.#rig.cluster.apply(this.namespace, ...(this.options.inPlace ? inPlace(rollout) : [rollout]));
  }

  manifests(image: string): any[] {
    const { route } = this.options;
    return [
      service('stable'),
      service('canary'),
      this.#manifest(image),
      ...(route ? ROUTES[route].objects(this.host) : []),
    ];
  }

  async createRoute() {
    const { route } = this.options;
    if (route) await this.#rig.cluster.apply(this.namespace, ...ROUTES[route].objects(this.host));
  }

  rollout(): Promise<any> {
    return this.#rig.cluster.get(this.ref);
  }

  async pods(): Promise<any[]> {
    return (await this.#rig.cluster.list(POD, { namespace: this.namespace })).items;
  }

  /** The number of pods of each image, counting those that are shutting down. */
  async podCounts() {
    const counts: Record<string, number> = {};
    for (const { spec } of (await this.pods()).filter(({ spec }) => spec.restartPolicy === 'Always'))
      counts[spec.containers[0].image] = (counts[spec.containers[0].image] ?? 0) + 1;
    return counts;
  }

  update(image: string) {
    return this.#rig.cluster.patch(
      { ...this.ref, kind: this.#templateIn },
      { spec: { template: this.template(image) } },
    );
  }

  /** Moves the template, which has this image, to a Deployment with no pods, and has the Rollout refer to that. */
  async referToDeployment(image: string) {
    const { apiVersion, kind } = DEPLOYMENT;
    const spec = { replicas: 0, selector: { matchLabels: { app: 'web' } }, template: this.template(image) };
    await this.#rig.cluster.apply(this.namespace, { apiVersion, kind, metadata: { name: 'web' }, spec });
    await this.#rig.cluster.patch(this.ref, {
      spec: { template: null, workloadRef: { apiVersion, kind, name: 'web' } },
    });
    this.#templateIn = DEPLOYMENT;
    await this.restsOn(image);
  }

  promote() {
    return this.#patchStatus({ pauseConditions: null });
  }

  promoteFull() {
    return this.#patchStatus({ promoteFull: true });
  }

  abort() {
    return this.#patchStatus({ abort: true });
  }

  retry() {
    return this.#patchStatus({ abort: false });
  }

  /** Waits for the pause that follows this weight. */
  pausesAt(weight: number) {
    const step = 2 * this.options.weights.indexOf(weight) + 1;
    return this.until(
      `the pause at ${weight}%`,
      ({ status }) => status.phase === 'Paused' && status.currentStepIndex === step && status.pauseConditions?.length,
    );
  }

  /** Waits until it has this phase, and all of its pods and no others run this image. */
  restsOn(image: string, phase = 'Healthy') {
    return this.until(`${phase} on ${image} alone`, async ({ status }) => {
      const counts = status.phase === phase ? await this.podCounts() : {};
      return Object.keys(counts).length === 1 && counts[image] === (await this.replicas());
    });
  }

  /** Only a status that reflects the current spec is checked. */
  until(what: string, check: (rollout: any) => unknown) {
    const holds = async () => {
      const workload = this.options.inPlace && (await this.#rig.cluster.get(this.scaled));
      const rollout = await this.rollout();
      if (workload && rollout.status?.workloadObservedGeneration !== String(workload.metadata.generation)) return false;
      return String(rollout.status?.observedGeneration) === String(rollout.metadata.generation) && check(rollout);
    };
    return waitFor(async () => `${what}\n${await this.describe()}`, holds, { ...WAIT, signal: this.#rig.crashed });
  }

  /** For the message of a failure. */
  async describe() {
    const { conditions, ...status } = (await this.rollout()).status ?? {};
    const { items } = await this.#rig.cluster.list<any>(REPLICA_SET, { namespace: this.namespace });
    const sizes = items.map(({ spec }) => `${spec.template.spec.containers[0].image}=${spec.replicas}`);
    const writes = this.#rig
      .writes(this.namespace)
      .filter(({ resource }) => !/^(events|rollouts)/.test(resource))
      .map(({ at, verb, resource, name, code }) => `  ${at} ${verb} ${resource} ${name} ${code}`);
    return [`${this.namespace}: sizes ${sizes}, status ${JSON.stringify(status)}`, ...writes.slice(-30)].join('\n');
  }

  #patchStatus(status: object) {
    return this.#rig.cluster.patch(this.ref, { status }, 'status');
  }

  #manifest(image = 'v1') {
    const { replicas, weights, route, canary, settleSeconds } = this.options;
    const steps = weights.flatMap((setWeight) => [{ setWeight }, { pause: {} }]);
    const trafficRouting = route && { ...ROUTES[route].trafficRouting(this.namespace), settleSeconds };
    const strategy = { canary: { stableService: 'stable', canaryService: 'canary', trafficRouting, steps, ...canary } };
    const spec = {
      replicas,
      selector: { matchLabels: { app: 'web' } },
      template: this.template(image),
      strategy,
      ...this.options.spec,
    };
    return { apiVersion: ROLLOUT.apiVersion, kind: ROLLOUT.kind, metadata: { name: 'web' }, spec };
  }

  template(image: string) {
    const { preStopSeconds: seconds } = this.options;
    const lifecycle = seconds ? { preStop: { sleep: { seconds } } } : undefined;
    const resources = { requests: { cpu: '1', memory: '100Mi' } };
    return {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image, resources, lifecycle }] },
    };
  }
}

/** Divides a Rollout into a Deployment and the Rollout that releases it. */
function inPlace({ spec: { replicas, selector, template, ...rest }, ...rollout }: any) {
  const { apiVersion, kind } = DEPLOYMENT;
  return [
    { apiVersion, kind, metadata: rollout.metadata, spec: { replicas, selector, template } },
    { ...rollout, spec: { ...rest, workloadRef: { apiVersion, kind, name: 'web', mode: 'InPlace' } } },
  ];
}

function service(name: string) {
  const spec = { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec };
}
