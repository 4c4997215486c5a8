// Carries out the actions on a StatefulSet or DaemonSet, its pods and its nodes, by way of the usual ones.

import { CONTROLLER_REVISION, POD } from '../../../../src/api/kinds.ts';
import { applyPatch } from '../../../../src/api/merge-patch.ts';
import type { KubeObject } from '../../../../src/api/objects.ts';
import { keyOf, manifestsOf } from '../../runner/manifests.ts';
import type { Action as UsualAction } from '../../runner/scenario.ts';
import type { Stage } from '../../runner/stage.ts';
import { User as UsualUser } from '../../runner/user.ts';
import { nodeName, nodeOf, patchOf, setupOf, workloadOf } from './manifests.ts';
import { isLive, placeOf } from './pod-facts.ts';
import type { Action, Place, Scenario, WorkloadChange } from './scenario.ts';

/** A tool that applies the workload's whole manifest, in place of a patch. It gives the object that it wrote. */
export type Apply = (manifest: KubeObject) => Promise<KubeObject>;

export class User {
  readonly #scenario: Scenario;
  readonly #stage: Stage;
  readonly #usual: UsualUser;
  readonly #apply: Apply | undefined;
  /** The workload as it is in Git. */
  #manifest: KubeObject | undefined;
  #exists = false;
  #applied = 0;

  constructor(scenario: Scenario, stage: Stage, apply?: Apply) {
    this.#apply = apply;
    this.#scenario = scenario;
    this.#stage = stage;
    this.#usual = new UsualUser(setupOf(scenario), stage);
  }

  get version(): number {
    return Math.max(this.#usual.version, this.#applied);
  }

  async createObjects(): Promise<void> {
    await this.#usual.createObjects();
    for (const name of this.#scenario.nodes ?? []) await this.#addNode(name);
  }

  async act(action: Action): Promise<unknown> {
    const [stage, usual] = [this.#stage, this.#usual];
    if (action === 'kill the controller') return stage.killController();
    if (action === 'start the controller') return stage.startController();
    if (action === 'delete the policies') return stage.setPolicies(false);
    if (action === 'apply the policies') return stage.setPolicies(true);
    if (action === 'delete the workload leaving orphans') return this.#orphan();
    if (action === 'create the Rollout')
      return usual.act({ create: manifestsOf(setupOf(this.#scenario), stage).rollout });
    if (typeof action === 'string') return usual.act(action);
    if (['deploy', 'scale', 'annotate', 'workload'].some((key) => key in action))
      return this.#change(action as WorkloadChange);
    if ('deletePod' in action) return usual.act({ delete: keyOf(await this.#podAt(action.deletePod)) });
    if ('failPod' in action) return stage.failPod(await this.#podAt(action.failPod));
    if ('deleteRevision' in action) return this.#deleteRevision(action.deleteRevision);
    if ('addNode' in action) return this.#addNode(action.addNode);
    if ('deleteNode' in action) return this.#deleteNode(action.deleteNode);
    if ('labelNode' in action)
      return usual.act({ patch: this.#node(action.labelNode), with: { metadata: { labels: action.with } } });
    if ('taintNode' in action)
      return usual.act({
        patch: this.#node(action.taintNode),
        with: { spec: { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] } },
      });
    if ('loseNode' in action) return this.#loseNode(action.loseNode);
    return usual.act(action as UsualAction);
  }

  async #change(change: WorkloadChange): Promise<unknown> {
    const [scenario, stage, exists] = [this.#scenario, this.#stage, this.#exists];
    const patch = patchOf(change, stage);
    const manifest = applyPatch(this.#manifest ?? workloadOf(scenario, stage), patch) as KubeObject;
    this.#manifest = manifest;
    this.#exists = true;
    if (!this.#apply) return this.#usual.act(exists ? { patch: keyOf(manifest), with: patch } : { create: manifest });
    const written = await this.#apply(manifest);
    this.#applied = Number(written.metadata.resourceVersion);
    return stage.byUser(written);
  }

  #orphan(): Promise<unknown> {
    this.#exists = false;
    return this.#usual.act({ delete: keyOf(this.#manifest as KubeObject), dependents: 'orphan' });
  }

  /** The API server taints a new node, and no node controller runs here to take the taint off. */
  async #addNode(name: string): Promise<void> {
    const stage = this.#stage;
    await this.#usual.act({ create: nodeOf(this.#scenario, name, stage) });
    await stage.until(() => stage.changes().some(({ after }) => after && keyOf(after) === this.#node(name)));
    if (!stage.virtual) await this.#usual.act({ patch: this.#node(name), with: { spec: { taints: null } } });
  }

  /** Kubernetes takes most of a minute to collect the pod of a node that has gone. */
  async #deleteNode(name: string): Promise<void> {
    const pod = await this.#findPod(name);
    await this.#usual.act({ delete: this.#node(name) });
    if (pod && !this.#stage.virtual) await this.#usual.act({ delete: keyOf(pod) });
  }

  async #loseNode(name: string): Promise<void> {
    await this.#usual.act({
      patchStatus: this.#node(name),
      with: { conditions: [{ type: 'Ready', status: 'Unknown' }] },
    });
    this.#stage.failPod(await this.#podAt(name));
  }

  async #deleteRevision(image: string): Promise<void> {
    const { cluster, namespace } = this.#stage;
    const { items } = await cluster.list<any>(CONTROLLER_REVISION, { namespace });
    const revision = items.find(({ data }) => data.spec.template.spec.containers[0].image === image);
    if (!revision) throw new Error(`No ControllerRevision has the image ${image}`);
    await this.#usual.act({ delete: keyOf(revision) });
  }

  async #findPod(place: Place): Promise<KubeObject | undefined> {
    const { cluster, namespace } = this.#stage;
    const { items } = await cluster.list(POD, { namespace });
    return items.find((each) => isLive(each) && placeOf(each) === String(place));
  }

  async #podAt(place: Place): Promise<KubeObject> {
    const pod = await this.#findPod(place);
    if (!pod) throw new Error(`There is no pod at ${place}`);
    return pod;
  }

  #node(name: string): string {
    return `Node/${nodeName(name, this.#stage)}`;
  }
}
