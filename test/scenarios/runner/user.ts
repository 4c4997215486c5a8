// Carries out a script's actions, through the API alone.

import { hashLabelOf } from '../../../src/api/in-place/rollout.ts';
import { ANALYSIS_RUN, CONFIG_MAP, REPLICA_SET, type Ref, refTo } from '../../../src/api/kinds.ts';
import { COPY } from '../../../src/api/labels.ts';
import { diff, isRecord } from '../../../src/api/merge-patch.ts';
import { type ConfigObject, controlledBy, type KubeObject, type ReplicaSet } from '../../../src/api/objects.ts';
import type { Rollout } from '../../../src/api/rollout.ts';
import { approve, override } from '../../../src/operate/approval.ts';
import { undo } from '../../../src/operate/undo.ts';
import { kindOf } from '../../rig/api.ts';
import { backUp, isOwnedBy, liveIn } from './backup.ts';
import { imageOf } from './facts.ts';
import {
  annotationAt,
  atPace,
  configuredTemplateOf,
  isNamespaced,
  keyOf,
  manifestsOf,
  object,
  orphan,
  settingsAt,
  splitSpec,
  templateOf,
} from './manifests.ts';
import type { Action, Interference, Line, Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';

/** The merge patch of the spec that a line stands for, if it is one. */
export function editOf(line: Line, now: number, pace: number): object | undefined {
  if (line === 'pause' || line === 'resume') return { paused: line === 'pause' };
  if (line === 'restart') return editOf({ restartIn: 0 }, now, pace);
  if (typeof line === 'string') return undefined;
  if ('scale' in line) return { replicas: line.scale };
  if ('editCanary' in line) return { strategy: { canary: line.editCanary } };
  if ('editBlueGreen' in line) return { strategy: { blueGreen: line.editBlueGreen } };
  if (!('restartIn' in line)) return 'edit' in line ? line.edit : undefined;
  // Creation times are in whole seconds, so only the next one is later than every pod's.
  const seconds = Math.floor(now / 1000 + line.restartIn * pace) + 1;
  return { ...line.and, restartAt: new Date(seconds * 1000).toISOString().replace('.000', '') };
}

export class User {
  /** The resourceVersion of the latest write. */
  version = 0;
  readonly #stage: Stage;
  readonly #rollout: Rollout;
  readonly #deployment: KubeObject | undefined;
  /** Whether a deploy creates the Rollout. */
  readonly #writesRollout: boolean;
  /** As they are in Git, by `Kind/name`. */
  readonly #others: Map<string, KubeObject>;

  constructor(scenario: Scenario, stage: Stage) {
    const { rollout, deployment, others } = manifestsOf(scenario, stage);
    this.#deployment = deployment;
    this.#writesRollout = scenario.inPlace?.annotation === undefined && !scenario.inPlace?.unadopted;
    this.#stage = stage;
    this.#rollout = rollout;
    this.#others = new Map(others.map((object) => [keyOf(object), object]));
  }

  async createObjects(except: string[] = []): Promise<void> {
    for (const [key, object] of this.#others) if (!except.includes(key)) await this.#create(object);
    for (const object of this.#others.values()) await this.#awaitPods(object);
  }

  async act(action: Action): Promise<unknown> {
    const stage = this.#stage;
    const edit = editOf(action, stage.clock.now(), stage.pace);
    if (edit) return this.#edit(edit);
    if (action === 'promote') return this.#promote();
    if (action === 'promote fully') return this.#editStatus({ promoteFull: true });
    if (action === 'abort' || action === 'retry') return this.#editStatus({ abort: action === 'abort' });
    if (action === 'approve') return this.#wrote((await approve(stage.cluster, this.#ref(this.#rollout))).object);
    if (action === 'override')
      return this.#wrote((await override(stage.cluster, this.#ref(this.#rollout), 'Urgent')).object);
    if (action === 'terminate') return this.#terminate();
    if (action === 'delete leaving orphans') return this.#delete(await this.#get(this.#rollout), 'orphan');
    if (action === 'restore') return this.#restore();
    if (action === 'lose status') return this.#editStatus(null);
    if (typeof action === 'string') throw new Error(`There is no action ${action}`);
    if ('annotate' in action) return this.#annotate(action.annotate, action.deploy);
    if ('awaitPods' in action) return this.#awaitPods(this.#deployment as KubeObject, action.awaitPods);
    if ('undo' in action) return this.#undo(action.undo);
    if ('deploy' in action) return this.#deploy(action.deploy);
    if ('configure' in action) return this.#configure(action.configure);
    if ('deleteCopy' in action) return this.#deleteCopy(action.deleteCopy);
    if ('undoTo' in action) return this.#undoTo(action.undoTo);
    if ('editStatus' in action) return this.#editStatus(action.editStatus);
    if ('create' in action) return this.#create(action.create as KubeObject);
    if ('patch' in action) return this.#patch(this.#named(action.patch), action.with);
    if ('patchStatus' in action) return this.#patchStatus(this.#named(action.patchStatus), action.with);
    if ('delete' in action) return this.#delete(await this.#get(this.#named(action.delete)), action.dependents);
    if ('deleteRevision' in action) return this.#delete(await this.#revision(action.deleteRevision));
    if ('sync' in action) return this.#sync(this.#other(action.sync), { annotations: null });
    if ('apply' in action) return this.#apply(action.apply);
    if ('inherit' in action) return this.#inherit(action.inherit, action.hash);
    if ('usurp' in action) return this.#usurp(action.usurp, action.labels);
    if ('metrics' in action) return stage.metrics.set(action.metrics);
    if ('break' in action) return stage.breakPods(action.break);
    if ('fail' in action) return stage.failPods(action.fail, action.pods);
    if ('crash' in action) return stage.crashPods(action.crash, action.pods, action.reason);
    if ('crashLoop' in action) return stage.loopPods(action.crashLoop, action.after, action.reason);
    if ('mend' in action) return stage.mendPods(action.mend);
    return stage.interfere(action as Interference);
  }

  async #deploy(image: string): Promise<void> {
    const template = this.#others.has('ConfigMap/settings') ? configuredTemplateOf(image) : templateOf(image);
    if (this.#deployment) return this.#deployInPlace(this.#deployment, template);
    const { spec } = this.#rollout;
    const { kind, name } = spec.workloadRef ?? {};
    if (kind)
      await this.#patch(this.#named(`${kind}/${name}`), kind === 'PodTemplate' ? { template } : { spec: { template } });
    const own = kind ? {} : { template };
    if (!(await this.#get(this.#rollout))) await this.#create({ ...this.#rollout, spec: { ...own, ...spec } });
    else if (!kind) await this.#edit(own);
  }

  async #configure(version: string): Promise<void> {
    const settings = settingsAt(version);
    return (await this.#get(settings)) ? this.#patch(settings, { data: settings.data }) : this.#create(settings);
  }

  async #deleteCopy(version: string): Promise<void> {
    const { cluster, namespace } = this.#stage;
    const { items } = await cluster.list<ConfigObject>(CONFIG_MAP, { namespace, hasLabel: COPY });
    const copy = items.find(({ data }) => data?.version === version);
    if (!copy) throw new Error(`No copy has the content ${version}`);
    await this.#delete(copy);
  }

  async #undoTo(revision: number): Promise<void> {
    this.#wrote((await undo(this.#stage.cluster, this.#ref(this.#rollout), revision)).object);
  }

  async #deployInPlace(deployment: KubeObject, template: object): Promise<void> {
    if (await this.#get(deployment)) return this.#patch(deployment, { spec: { template } });
    await this.#create({ ...deployment, spec: { template, ...(deployment.spec as object) } });
    if (this.#writesRollout) await this.#create(this.#rollout);
  }

  #annotate(text: string | null, image: string | undefined): Promise<void> {
    const metadata = { annotations: { 'serin.dev/canary': annotationAt(text, this.#stage.pace) } };
    return this.#patch(this.#deployment as KubeObject, { metadata, spec: image && { template: templateOf(image) } });
  }

  async #undo(image: string): Promise<void> {
    const [deployment, { metadata }] = [await this.#get(this.#deployment as KubeObject), await this.#revision(image)];
    const copied = (annotations: object = {}) =>
      Object.fromEntries(Object.entries(annotations).filter(([key]) => !key.startsWith('deployment.kubernetes.io/')));
    const annotations = diff(copied(deployment.metadata.annotations), copied(metadata.annotations));
    await this.#patch(deployment, { metadata: { annotations }, spec: { template: templateOf(image) } });
  }

  async #promote(): Promise<void> {
    const { spec, status } = await this.#get(this.#rollout);
    const next = Math.min((status.currentStepIndex ?? 0) + 1, spec.strategy.canary?.steps?.length ?? 0);
    await this.#editStatus({
      pauseConditions: null,
      ...(spec.strategy.canary && !status.pauseConditions?.length && { currentStepIndex: next }),
    });
    if (spec.paused) await this.#edit({ paused: false });
  }

  async #terminate(): Promise<void> {
    const { items } = await this.#stage.cluster.list(ANALYSIS_RUN, { namespace: this.#stage.namespace });
    await this.#patch(items.at(-1) as KubeObject, { spec: { terminate: true } });
  }

  async #apply(keys: string[]): Promise<void> {
    for (const key of keys) await this.#sync(this.#other(key), {});
  }

  async #sync(object: KubeObject, metadata: object): Promise<void> {
    const live = await this.#get(object);
    if (!live) return this.#create(object);
    const { selector } = object.spec as { selector?: unknown };
    const added = Object.keys(live.spec.selector ?? {}).map((label) => [label, null]);
    const exact = isRecord(selector) && { selector: { ...Object.fromEntries(added), ...selector } };
    await this.#patch(object, { metadata, spec: { ...(object.spec as object), ...exact } });
  }

  async #inherit(image: string, hash: string): Promise<void> {
    const rollout = await this.#get(this.#rollout);
    const { metadata, ...rest } = orphan(image, hash, rollout.spec.replicas);
    await this.#create({ ...rest, metadata: { ...metadata, ownerReferences: [controlledBy(rollout)] } });
  }

  async #usurp(image: string, labels: Record<string, string>): Promise<void> {
    const old = await this.#revision(image);
    const { name } = old.metadata;
    const spec = { replicas: 0, selector: { matchLabels: labels }, template: templateOf('other', labels) };
    await this.#stage.delete(old);
    await this.#create({ ...object(REPLICA_SET, name, spec), metadata: { name, labels } });
  }

  async #revision(image: string): Promise<ReplicaSet> {
    const { cluster, namespace } = this.#stage;
    const { items } = await cluster.list<ReplicaSet>(REPLICA_SET, { namespace, hasLabel: hashLabelOf(this.#rollout) });
    const found = items.find((each) => imageOf(each) === image);
    if (!found) throw new Error(`No ReplicaSet runs ${image}`);
    return found;
  }

  /** Waits until the history shows it, so that the next line does not look at the time before. */
  async #delete(object: KubeObject, dependents?: 'orphan'): Promise<void> {
    const stage = this.#stage;
    await stage.delete(object, dependents);
    if (!isNamespaced(object)) return;
    const index = () =>
      stage.changes().findLastIndex(({ before, after }) => !after && before?.metadata.uid === object.metadata.uid);
    if (!(await stage.until(() => index() >= 0))) throw new Error(`${keyOf(object)} was not deleted`);
    const previous = stage.changes().findLast(({ after }, at) => after && at < index());
    this.version = Number(previous?.after?.metadata.resourceVersion);
  }

  async #restore(): Promise<void> {
    const stage = this.#stage;
    const rollout = await this.#get(this.#rollout);
    // Kubernetes makes these again by itself.
    const saved = liveIn(stage.changes()).filter(
      ({ kind, metadata }) => kind !== 'Event' && kind !== 'Pod' && metadata.name !== 'kube-root-ca.crt',
    );
    // In place the history has other labels than the objects.
    const objects = this.#deployment ? await Promise.all(saved.map((each) => this.#get(each))) : saved;
    const backup = backUp(objects, this.#deployment !== undefined);
    const owners = [...(this.#deployment ? [await this.#get(this.#deployment)] : []), rollout];
    for (const owner of owners) {
      if (await this.#get(owner)) await this.#delete(owner);
      await stage.until(() => !liveIn(stage.changes()).some(isOwnedBy(owner)));
    }
    for (const object of backup) {
      const live = await this.#get(object);
      if (live) await this.#delete(live);
    }
    for (const object of backup) await this.#create(object);
  }

  async #patchStatus(object: KubeObject, status: object): Promise<void> {
    const { generation } = (await this.#get(object)).metadata;
    await this.#patch(object, { status: typeof status === 'function' ? status(generation) : status }, 'status');
  }

  async #awaitPods(workload: KubeObject, image?: string): Promise<void> {
    const { replicas } = (workload.spec ?? {}) as { replicas?: number };
    const runsOnly = ({ metadata, spec, status }: any) =>
      spec.template.spec.containers[0].image === image &&
      status.observedGeneration === metadata.generation &&
      [status.replicas, status.updatedReplicas].every((pods) => pods === replicas);
    const isReady = ({ after }: any) =>
      after &&
      keyOf(after) === keyOf(workload) &&
      after.status?.readyReplicas === replicas &&
      (!image || runsOnly(after));
    const started = !replicas || (await this.#stage.until(() => this.#stage.changes().some(isReady)));
    if (!started) throw new Error(`The pods of ${keyOf(workload)} did not start`);
  }

  async #edit(edit: object): Promise<void> {
    const spec = atPace(edit, this.#stage.pace);
    if (!this.#deployment) return this.#patch(this.#rollout, { spec });
    const [ofDeployment, ofRollout] = splitSpec(spec);
    if (Object.keys(ofRollout).length > 0) await this.#patch(this.#rollout, { spec: ofRollout });
    if (Object.keys(ofDeployment).length > 0) await this.#patch(this.#deployment, { spec: ofDeployment });
  }

  #editStatus(status: object | null): Promise<void> {
    return this.#patch(this.#rollout, { status }, 'status');
  }

  async #create(object: KubeObject): Promise<void> {
    const metadata = { ...object.metadata, namespace: isNamespaced(object) ? this.#stage.namespace : undefined };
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
    return { ...refTo(kindOf(object), object), namespace: isNamespaced(object) ? this.#stage.namespace : '' };
  }

  /** Any object of a kind that the scenario has, also one that Serin made. */
  #named(key: string): KubeObject {
    if (key === keyOf(this.#rollout)) return this.#rollout;
    if (this.#deployment && key === keyOf(this.#deployment)) return this.#deployment;
    const [kind, name = ''] = key.split('/');
    const known = [...this.#others.values(), ...this.#stage.changes().flatMap(({ after }) => after ?? [])];
    const alike = known.find((object) => object.kind === kind) ?? this.#other(key);
    return { ...alike, metadata: { name } };
  }

  #other(key: string): KubeObject {
    const object = this.#others.get(key);
    if (!object) throw new Error(`The scenario has no ${key}, only ${[...this.#others.keys()].join(', ')}`);
    return object;
  }
}
