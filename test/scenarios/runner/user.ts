// Carries out a script's actions, through the API alone.
import { REPLICA_SET, type Ref, refTo } from '../../../src/api/kinds.ts';
import { isRecord } from '../../../src/api/merge-patch.ts';
import type { KubeObject } from '../../../src/api/objects.ts';
import { kindOf } from '../../rig/api.ts';
import { atPace, deployment, inheritedReplicaSet, keyOf, manifestsOf, templateOf } from './manifests.ts';
import type { Action, Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';

export class User {
  /** The resourceVersion of the latest write. */
  version = 0;
  readonly #stage: Stage;
  readonly #rollout: KubeObject;
  /** As they are in Git, by `Kind/name`. */
  readonly #others: Map<string, KubeObject>;

  constructor(scenario: Scenario, stage: Stage) {
    const { rollout, others } = manifestsOf(scenario, stage);
    this.#stage = stage;
    this.#rollout = rollout;
    this.#others = new Map(others.map((object) => [keyOf(object), object]));
  }

  async createObjects(except: string[] = []): Promise<void> {
    for (const [key, object] of this.#others) if (!except.includes(key)) await this.#create(object);
  }

  async act(action: Action): Promise<unknown> {
    const stage = this.#stage;
    if (action === 'promote') return this.#promote();
    if (action === 'promote fully') return this.#editStatus({ promoteFull: true });
    if (action === 'abort' || action === 'retry') return this.#editStatus({ abort: action === 'abort' });
    if (action === 'pause' || action === 'resume') return this.#edit({ paused: action === 'pause' });
    if ('deploy' in action) return this.#deploy(action.deploy);
    if ('scale' in action) return this.#edit({ replicas: action.scale });
    if ('edit' in action) return this.#edit(action.edit);
    if ('editCanary' in action) return this.#edit({ strategy: { canary: action.editCanary } });
    if ('editStatus' in action) return this.#editStatus(action.editStatus);
    if ('create' in action) return this.#create(action.create as KubeObject);
    if ('patch' in action) return this.#patch(this.#named(action.patch), action.with);
    if ('delete' in action) return stage.cluster.delete(this.#ref(this.#named(action.delete)));
    if ('sync' in action) return this.#sync(this.#other(action.sync));
    if ('inherit' in action) return this.#inherit(action.inherit, action.hash);
    if ('runDeployment' in action) return this.#runDeployment(action.runDeployment, action.replicas);
    if ('break' in action) return stage.breakPods(action.break);
    if ('fail' in action) return stage.failPods(action.fail, action.pods);
    if ('mend' in action) return stage.mendPods(action.mend);
    return stage.interfere(action);
  }

  async #deploy(image: string): Promise<void> {
    const template = templateOf(image);
    if (await this.#get(this.#rollout)) return this.#edit({ template });
    await this.#create({ ...this.#rollout, spec: { template, ...(this.#rollout.spec as object) } });
  }

  async #promote(): Promise<void> {
    const { spec, status } = await this.#get(this.#rollout);
    const next = Math.min((status.currentStepIndex ?? 0) + 1, spec.strategy.canary.steps?.length ?? 0);
    await this.#editStatus({
      pauseConditions: null,
      ...(!status.pauseConditions?.length && { currentStepIndex: next }),
    });
    if (spec.paused) await this.#edit({ paused: false });
  }

  async #sync(object: KubeObject): Promise<void> {
    const live = await this.#get(object);
    if (!live) return this.#create(object);
    const { selector } = object.spec as { selector?: unknown };
    const added = Object.keys(live.spec.selector ?? {}).map((label) => [label, null]);
    const exact = isRecord(selector) && { selector: { ...Object.fromEntries(added), ...selector } };
    await this.#patch(object, { metadata: { annotations: null }, spec: { ...(object.spec as object), ...exact } });
  }

  async #inherit(image: string, hash: string): Promise<void> {
    await this.#create(inheritedReplicaSet(await this.#get(this.#rollout), image, hash));
  }

  async #runDeployment(image: string, replicas: number): Promise<void> {
    await this.#create(deployment(image, replicas));
    const isReady = ({ after }: any) => after?.kind === REPLICA_SET.kind && after.status?.readyReplicas === replicas;
    const started = await this.#stage.until(() => this.#stage.changes().some(isReady));
    if (!started) throw new Error("The Deployment's pods did not start");
  }

  #edit(spec: object): Promise<void> {
    return this.#patch(this.#rollout, { spec: atPace(spec, this.#stage.pace) });
  }

  #editStatus(status: object): Promise<void> {
    return this.#patch(this.#rollout, { status }, 'status');
  }

  async #create(object: KubeObject): Promise<void> {
    const metadata = { ...object.metadata, namespace: this.#stage.namespace };
    this.#wrote(await this.#stage.cluster.create(kindOf(object), { ...object, metadata }));
  }

  async #patch(object: KubeObject, patch: any, subresource?: 'status'): Promise<void> {
    const before = await this.#get(object);
    const after = await this.#stage.cluster.patch(this.#ref(object), patch, subresource);
    // A patch that changes nothing answers with someone else's write.
    if (after.metadata.resourceVersion !== before.metadata.resourceVersion) this.#wrote(after);
  }

  #wrote(object: KubeObject): void {
    this.#stage.byUser(object);
    this.version = Number(object.metadata.resourceVersion);
  }

  #get(object: KubeObject): Promise<any> {
    return this.#stage.cluster.get(this.#ref(object));
  }

  #ref(object: KubeObject): Ref {
    return { ...refTo(kindOf(object), object), namespace: this.#stage.namespace };
  }

  /** Any object of a kind that the scenario has, also one that Serin made. */
  #named(key: string): KubeObject {
    const [kind, name = ''] = key.split('/');
    const alike = [...this.#others.values()].find((object) => object.kind === kind) ?? this.#other(key);
    return { ...alike, metadata: { name } };
  }

  #other(key: string): KubeObject {
    const object = this.#others.get(key);
    if (!object) throw new Error(`The scenario has no ${key}, only ${[...this.#others.keys()].join(', ')}`);
    return object;
  }
}
