// A StatefulSet or DaemonSet and its pods, read from the objects alone and by Kubernetes' own rules.
import { isDeepStrictEqual } from 'node:util';
import { pauseMs, type Step } from '../manifest.ts';

export const HASH = 'controller-revision-hash';
export const HIGHEST_PARTITION = 2 ** 31 - 1;

/** An ordinal or a node. */
export interface Slot {
  name: string;
  index: number;
  /** Its running pod. */
  pod: any;
  hash: string | undefined;
  isAvailable: boolean;
  node?: any;
}

export const isRunning = (pod: any): boolean => pod !== undefined && !pod.metadata.deletionTimestamp;

export const nodeOf = (pod: any): string =>
  pod.spec.nodeName ??
  pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms[0].matchFields[0]
    .values[0];

export const hasLabels = (object: any, labels: object = {}): boolean =>
  Object.entries(labels).every(([key, value]) => object.metadata.labels?.[key] === value);

const readyOf = (object: any) => object.status?.conditions?.find(({ type }) => type === 'Ready');

export class State {
  readonly rollout: any;
  readonly workload: any;
  readonly revisions: any[];
  readonly pods: any[];
  readonly slots: Slot[];
  readonly now: number;
  readonly #objects: readonly any[];

  /** `isVisited` says whether a node has ever had a pod. One that has just joined has lost nothing. */
  constructor(objects: readonly any[], name: string, now: number, isVisited: (node: string) => boolean) {
    this.#objects = objects;
    this.now = now;
    const named = (...kinds: string[]) => this.all(...kinds).find(({ metadata }) => metadata.name === name);
    this.rollout = named('Rollout');
    this.workload = named('StatefulSet', 'DaemonSet');
    const isOwn = (each: any) => this.workload && hasLabels(each, this.workload.spec.selector.matchLabels);
    this.revisions = this.all('ControllerRevision').filter(isOwn);
    this.pods = this.all('Pod').filter(isOwn);
    this.slots = !this.workload ? [] : this.isStatefulSet ? this.#ordinals() : this.#nodes(isVisited);
  }

  all(...kinds: string[]): any[] {
    return this.#objects.filter(({ kind }) => kinds.includes(kind));
  }

  get isStatefulSet(): boolean {
    return this.workload?.kind === 'StatefulSet';
  }

  get status(): any {
    return this.rollout?.status ?? {};
  }

  get isUpdating(): boolean {
    return this.status.currentPodHash !== this.status.stableRS && !this.status.abort;
  }

  get holds(): boolean {
    return this.rollout?.spec.workloadRef.onAbort === 'Hold';
  }

  /** The strategy in force. */
  get canary(): any {
    return JSON.parse(this.status.serin?.strategy ?? 'null')?.canary ?? this.rollout?.spec.strategy?.canary ?? {};
  }

  get steps(): Step[] {
    return this.canary.steps ?? [];
  }

  get step(): number {
    return this.status.currentStepIndex ?? this.steps.length;
  }

  get partition(): number {
    return this.workload.spec.updateStrategy.rollingUpdate?.partition ?? 0;
  }

  /** A DaemonSet's status may be behind its nodes either way. */
  get mostSlots(): number {
    const { desiredNumberScheduled = 0, numberMisscheduled = 0 } = this.workload.status ?? {};
    return Math.max(
      this.slots.length,
      desiredNumberScheduled + numberMisscheduled,
      this.isStatefulSet ? 0 : this.#fitting().length,
    );
  }

  get maxUnavailable(): number {
    const limit = this.canary.maxUnavailable ?? 1;
    return Math.max(
      1,
      typeof limit === 'number' ? limit : Math.floor((this.mostSlots * Number.parseInt(limit, 10)) / 100),
    );
  }

  hashOf(revision: any): string | undefined {
    return this.isStatefulSet ? revision?.metadata.name : revision?.metadata.labels[HASH];
  }

  revision(hash: string | undefined): any {
    return this.revisions.find((each) => this.hashOf(each) === hash);
  }

  /** Undefined until Kubernetes has recorded the template. */
  get templateHash(): string | undefined {
    const isSame = ({ data }: any) =>
      isDeepStrictEqual(data.spec.template, { ...this.workload.spec.template, $patch: 'replace' });
    return this.hashOf(this.revisions.findLast(isSame));
  }

  /** What Kubernetes would create the slot's next pod from. */
  next({ index }: Slot): string | undefined {
    const current =
      this.isStatefulSet && index < this.partition && this.revision(this.workload.status?.currentRevision);
    return current ? this.hashOf(current) : this.templateHash;
  }

  zoneOf({ node }: Slot): string {
    return node?.metadata.labels?.[this.canary.topologyKey ?? 'topology.kubernetes.io/zone'] ?? '';
  }

  isChosen({ node }: Slot, step = this.step): boolean {
    return (
      node && this.steps.slice(0, step + 1).some(({ nodeSelector }) => nodeSelector && hasLabels(node, nodeSelector))
    );
  }

  /** The fewest and the most pods that the steps up to this one give the candidate, chosen nodes aside. */
  sizeAt(step: number): { least: number; most: number } {
    const [few, many] = [this.slots.length, this.mostSlots];
    if (step >= this.steps.length) return { least: few, most: many };
    const last = this.steps.slice(0, step + 1).findLast((each) => each.setWeight !== undefined || each.setCanaryScale);
    const pinned = last?.setCanaryScale?.replicas;
    if (pinned !== undefined) return { least: Math.min(pinned, few - 1), most: pinned };
    const weight = last?.setWeight ?? last?.setCanaryScale?.weight ?? 0;
    const least = Math.floor((few * weight) / 100);
    return { least: weight > 0 && few > 1 ? Math.max(1, least) : least, most: Math.ceil((many * weight) / 100) };
  }

  pauseMsAt(step: number): number | undefined {
    const pause = this.steps[step]?.pause;
    return pause && pauseMs(pause);
  }

  #slot(name: string, index: number, pods: any[], node?: any): Slot {
    const [pod] = pods.filter(isRunning);
    const ready = pod && readyOf(pod);
    const { minReadySeconds = 0 } = this.workload.spec;
    const isAvailable =
      ready?.status === 'True' &&
      (!minReadySeconds || Date.parse(ready.lastTransitionTime) + minReadySeconds * 1000 <= this.now);
    return { name, index, pod, hash: pod?.metadata.labels[HASH], isAvailable, node };
  }

  #ordinals(): Slot[] {
    const { metadata, spec } = this.workload;
    return Array.from({ length: spec.replicas }, (_, index) => {
      const name = `${metadata.name}-${(spec.ordinals?.start ?? 0) + index}`;
      return this.#slot(
        name,
        index,
        this.pods.filter((pod) => pod.metadata.name === name),
      );
    });
  }

  #fitting(): any[] {
    return this.all('Node').filter((node) => hasLabels(node, this.workload.spec.template.spec.nodeSelector));
  }

  #nodes(isVisited: (node: string) => boolean): Slot[] {
    const byAge = this.pods.toSorted(
      (a, b) =>
        a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp) ||
        a.metadata.name.localeCompare(b.metadata.name),
    );
    return this.#fitting()
      .filter(({ metadata }) => isVisited(metadata.name))
      .map((node, index) =>
        this.#slot(
          node.metadata.name,
          index,
          byAge.filter((pod) => nodeOf(pod) === node.metadata.name),
          node,
        ),
      )
      .filter((slot) => this.#counts(slot));
  }

  #counts({ node, hash }: Slot): boolean {
    const { stableRS } = this.status;
    const [revision, ...awaited] = this.workload.metadata.annotations?.['serin.dev/awaited-nodes']?.split(' ') ?? [];
    if (awaited.includes(node.metadata.name) && (revision === stableRS || this.templateHash !== stableRS)) return true;
    const ready = readyOf(node);
    if (ready && ready.status !== 'True') return hash !== undefined && hash !== stableRS;
    const { tolerations = [] } = this.workload.spec.template.spec;
    const isClosed = node.spec?.taints?.some(
      ({ key }) => !key.startsWith('node.kubernetes.io/') && !tolerations.some((each) => each.key === key),
    );
    return !isClosed || (hash !== undefined && hash !== stableRS && [hash, stableRS].includes(this.templateHash));
  }
}
